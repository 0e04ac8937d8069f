//! The ref updates at the start of a push, and the report that refuses them.

use std::collections::HashSet;

use gix_packetline::PacketLineRef;
use gix_packetline::decode::{Stream, streaming};

use crate::invalid::{Invalid, ensure};
use crate::request::{Body, Request};

pub const MAX_COMMAND_BYTES: usize = 256 << 10;
pub const REPORT_TYPE: &str = "application/x-git-receive-pack-result";
const MAX_REF_BYTES: usize = 1024;
const MAX_MESSAGE_CHARACTERS: usize = 500;
/// What fits in a packet of the smaller side band.
const BAND_BYTES: usize = 995;
const FLUSH: &[u8] = b"0000";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Update {
    pub name: String,
    pub old: String,
    pub new: String,
}

impl Update {
    pub fn is_deletion(&self) -> bool {
        self.new.bytes().all(|digit| digit == b'0')
    }

    pub fn is_creation(&self) -> bool {
        self.old.bytes().all(|digit| digit == b'0')
    }

    pub fn path(&self) -> crate::Path {
        crate::Path::literal(&self.name)
    }

    fn parse(line: &[u8]) -> Option<Self> {
        let mut words = str::from_utf8(line).ok()?.splitn(3, ' ');
        let (old, new, name) = (words.next()?, words.next()?, words.next()?);
        let is_valid = is_object_id(old.as_bytes()) && is_object_id(new.as_bytes()) && old.len() == new.len();
        (is_valid && is_ref_name(name)).then(|| Self { name: name.into(), old: old.into(), new: new.into() })
    }
}

/// No updates means the bare `0000`, with which git tries the connection before a large push.
pub fn read_push(request: &Request, body: Body) -> Result<Vec<Update>, Invalid> {
    request.ensure_unencoded()?;
    let mut rest = &body.start[..body.start.len().min(MAX_COMMAND_BYTES)];
    let is_all = body.is_whole && rest.len() == body.start.len();
    let mut updates = Vec::new();
    loop {
        let (command, capabilities) = match next_packet(&mut rest)? {
            Some(PacketLineRef::Flush) => break,
            Some(PacketLineRef::Data(line)) => divide(line),
            Some(_) => return Err(Invalid("the push has a packet that isn't a ref update")),
            None if is_all => return Err(Invalid("the push ends before its ref updates do")),
            None => return Err(Invalid("the push's ref updates are over 256 KiB. Push fewer refs at a time")),
        };
        ensure(command != b"push-cert", "a signed push isn't lent")?;
        ensure(!offers(capabilities, b"push-options"), "push options aren't lent")?;
        ensure(capabilities.is_empty() || updates.is_empty(), "the push gives its capabilities twice")?;
        if !command.strip_prefix(b"shallow ").is_some_and(is_object_id) {
            updates.push(Update::parse(command).ok_or(Invalid("the push has a line that isn't a ref update"))?);
        }
    }
    let names: HashSet<&str> = updates.iter().map(|update| update.name.as_str()).collect();
    ensure(names.len() == updates.len(), "the push names a ref twice")?;
    ensure(!updates.is_empty() || body.start == FLUSH && is_all, "the push has no ref updates")?;
    ensure(b"PACK".starts_with(&rest[..rest.len().min(4)]), "what follows the push's ref updates isn't a pack")?;
    Ok(updates)
}

/// Git hides the body of a 403 to a push, and prints this. `None` when no ref can be made out.
pub fn refusal_report(mut body_start: &[u8], message: &str) -> Option<Vec<u8>> {
    let message: String = message.replace(char::is_control, " ").chars().take(MAX_MESSAGE_CHARACTERS).collect();
    let (mut refusals, mut has_bands) = (Vec::new(), false);
    // A push certificate holds its updates as lines of the same form.
    while let Ok(Some(PacketLineRef::Data(line))) = next_packet(&mut body_start) {
        let (command, capabilities) = divide(line);
        has_bands |= offers(capabilities, b"side-band");
        if let Some(update) = Update::parse(command) {
            refusals.extend(packet(format!("ng {} {message}\n", update.name).as_bytes()));
        }
    }
    let report = [&packet(b"unpack ok\n"), &refusals, FLUSH].concat();
    let banded = || report.chunks(BAND_BYTES).flat_map(|piece| packet(&[&[1], piece].concat())).chain(*b"0000");
    (!refusals.is_empty()).then(|| if has_bands { banded().collect() } else { report.clone() })
}

/// As `git check-ref-format` has it, under `refs/`.
pub(crate) fn is_ref_name(name: &str) -> bool {
    let is_part = |part: &str| !part.is_empty() && !part.starts_with('.') && !part.ends_with(".lock");
    name.starts_with("refs/")
        && name.len() <= MAX_REF_BYTES
        && name.split('/').all(is_part)
        && !name.contains(|character: char| character.is_control() || " ~^:?*[\\".contains(character))
        && !(name.contains("..") || name.contains("@{") || name.ends_with('.'))
}

fn next_packet<'a>(rest: &mut &'a [u8]) -> Result<Option<PacketLineRef<'a>>, Invalid> {
    match streaming(rest).map_err(|_| Invalid("the push isn't in git's packet format"))? {
        Stream::Complete { line, bytes_consumed } => {
            *rest = &rest[bytes_consumed..];
            Ok(Some(line))
        }
        Stream::Incomplete { .. } => Ok(None),
    }
}

fn packet(data: &[u8]) -> Vec<u8> {
    [format!("{:04x}", data.len() + 4).as_bytes(), data].concat()
}

/// A command, and the capabilities after its NUL.
fn divide(line: &[u8]) -> (&[u8], &[u8]) {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.split_at(memchr::memchr(0, line).unwrap_or(line.len()))
}

fn offers(capabilities: &[u8], name: &[u8]) -> bool {
    memchr::memmem::find(capabilities, name).is_some()
}

fn is_object_id(digits: &[u8]) -> bool {
    [40, 64].contains(&digits.len()) && digits.iter().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
}
