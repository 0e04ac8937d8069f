//! `lend-sign`: git's `gpg.ssh.program`, which sends the commit or tag with its request for a signature.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, bail};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use lend_protocol::client::{self, FIRST_REPLY_TIMEOUT};
use lend_protocol::git_object::{GitObject, MAX_OBJECT_BYTES};
use lend_protocol::ssh::Fingerprint;
use lend_protocol::text::Text;
use lend_protocol::wire::Reader;

use super::socket::SocketOption;

pub const NAME: &str = "lend-sign";
pub const USE_LEND_SIGN: &str = "git config --global gpg.ssh.program lend-sign";
/// Keeps a request within one frame.
const MAX_KEY_FILE_BYTES: usize = 64 << 10;

/// Whether this is the name that a program goes by.
pub fn is_named(program: impl AsRef<OsStr>) -> bool {
    Path::new(&program).file_name() == Some(NAME.as_ref())
}

pub fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let error = match sign(&arguments) {
        Ok(true) => return ExitCode::SUCCESS,
        Ok(false) => {
            anyhow::Error::new(Command::new("ssh-keygen").args(arguments).exec()).context("can't run ssh-keygen")
        }
        Err(error) => error,
    };
    let _ = writeln!(io::stderr(), "{NAME}: {error:#}");
    ExitCode::FAILURE
}

/// False for what is left to `ssh-keygen`: all but signing a commit or tag with a key that the laptop offers.
fn sign(arguments: &[OsString]) -> anyhow::Result<bool> {
    let Some((key_file, object_file)) = files_of_git(arguments) else { return Ok(false) };
    let Some(key) = public_key(key_file) else { return Ok(false) };
    let object =
        read_past(object_file, MAX_OBJECT_BYTES).with_context(|| format!("can't read {}", Text::path(object_file)))?;
    if !GitObject::is_claimed_by(&object) {
        return Ok(false);
    }
    if let Err(cause) = GitObject::parse(&object) {
        bail!("{cause}, so the laptop can't show it. `git -c gpg.ssh.program=ssh-keygen …` asks without it.");
    }
    let runtime = crate::runtime()?;
    let socket = SocketOption { socket: None }.resolve()?;
    let offered = runtime.block_on(client::list_keys(&socket, FIRST_REPLY_TIMEOUT))?;
    if offered.iter().all(|listed| listed.key.fingerprint != Fingerprint::of(&key)) {
        // Its private half may be on this machine. Git shows this line only if it isn't.
        let _ = writeln!(io::stderr(), "{NAME}: the laptop doesn't offer this key. `ssh-add -L` lists those it does.");
        return Ok(false);
    }
    let signature = runtime.block_on(client::sign_git(&socket, &key, &object, FIRST_REPLY_TIMEOUT))?;
    let path = object_file.with_added_extension("sig");
    // The name is in a directory that others can write to, so a link that is already there mustn't be followed.
    let written = File::create_new(&path).and_then(|mut file| file.write_all(signature.as_bytes()));
    written.with_context(|| format!("can't write {}", Text::path(&path)))?;
    Ok(true)
}

/// The key's file and the object's, in git's own `-Y sign -n git -f KEY [-U] FILE`.
fn files_of_git(arguments: &[OsString]) -> Option<(&Path, &Path)> {
    let (start, rest) = arguments.split_at_checked(5)?;
    let (key, object) = match rest {
        [key, object] => (key, object),
        [key, in_agent, object] if in_agent == "-U" => (key, object),
        _ => return None,
    };
    let is_signing = start == ["-Y", "sign", "-n", "git", "-f"] && !object.as_encoded_bytes().starts_with(b"-");
    is_signing.then(|| (key.as_ref(), object.as_ref()))
}

/// Like `ssh-keygen`, it takes the first key in the file, or in the `.pub` beside it.
fn public_key(file: &Path) -> Option<Vec<u8>> {
    let key_of = |line: &str| {
        let mut words = line.split_ascii_whitespace();
        let (kind, blob) = (words.next()?, BASE64_STANDARD.decode(words.next()?).ok()?);
        (Reader::new(&blob).string() == Ok(kind.as_bytes())).then_some(blob)
    };
    let first_in =
        |file: &Path| String::from_utf8_lossy(&read_past(file, MAX_KEY_FILE_BYTES).ok()?).lines().find_map(key_of);
    first_in(file).or_else(|| first_in(&file.with_added_extension("pub")))
}

/// One byte more than `limit` tells that a file is over it.
fn read_past(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
