//! A request's path, as the segments that a rule admits and as the looser readings that a denial must also see.

use percent_encoding::percent_decode_str;

use crate::invalid::{Invalid, ensure};

const MAX_PATH_BYTES: usize = 8 << 10;
/// Each is kept in four readings, at far more than its own size.
const MAX_SEGMENTS: usize = 128;
/// How many times over a chain of servers is taken to decode a path.
const MAX_DECODINGS: usize = 4;
/// A full stop, and what Unicode's compatibility forms turn into one or two.
const DOTS: [char; 5] = ['.', '\u{2024}', '\u{2025}', '\u{fe52}', '\u{ff0e}'];

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Path {
    /// Each decoded once, so that one may hold a slash.
    pub(crate) segments: Vec<String>,
    pub(crate) readings: Readings,
    /// As a server reads it that decodes first, and then drops parameters and a name's closing dots and spaces.
    pub(crate) trimmed: Vec<String>,
}

/// Segments in one letter case with no empty one: with `%2F` inside a name, and with it as a divider.
pub(crate) type Readings = [Vec<String>; 2];

impl Path {
    pub(crate) fn parse(raw: &str) -> Result<Self, Invalid> {
        ensure(raw.len() <= MAX_PATH_BYTES, "the path is over 8 KiB")?;
        let relative = raw.strip_prefix('/').ok_or(Invalid("the path doesn't start with /"))?;
        ensure(!relative.starts_with('/'), "the path has //, which servers read in different ways")?;
        let is_escape =
            |after: &str| after.as_bytes().get(..2).is_some_and(|two| two.iter().all(u8::is_ascii_hexdigit));
        ensure(relative.split('%').skip(1).all(is_escape), "the path has a % that isn't an escape")?;
        let decode = |segment| percent_decode_str(segment).decode_utf8().map(String::from);
        let segments = relative.split('/').map(decode).collect::<Result<_, _>>();
        Self::from_segments(segments.map_err(|_| Invalid("the path isn't UTF-8"))?)
    }

    fn from_segments(segments: Vec<String>) -> Result<Self, Invalid> {
        let plainest = segments.iter().map(|segment| plainest(segment)).collect::<Result<Vec<_>, _>>()?;
        let kept = plainest.iter().filter(|segment| !segment.is_empty());
        let divided = plainest.iter().flat_map(|segment| segment.split('/')).filter(|part| !part.is_empty());
        ensure(segments.len().max(divided.clone().count()) <= MAX_SEGMENTS, "the path has over 128 segments")?;
        let readings: Readings = [kept.cloned().collect(), divided.map(str::to_owned).collect()];
        for part in &readings[1] {
            ensure(!part.contains('\\'), "the path has a backslash, which some servers read as /")?;
            ensure(!part.contains(char::is_control), "the path has a control character")?;
            let name = without_suffix(part);
            let is_dots = (1..=2).contains(&name.chars().count()) && name.chars().all(|one| DOTS.contains(&one));
            ensure(!is_dots, "the path has a . or .. segment")?;
        }
        let names = readings[1].iter().map(|part| without_suffix(part).trim_end_matches(['.', ' ']));
        let trimmed = names.filter(|name| !name.is_empty()).map(str::to_owned).collect();
        Ok(Self { segments, readings, trimmed })
    }

    /// A git ref, whose name has no escapes.
    pub(crate) fn literal(name: &str) -> Self {
        let segments: Vec<String> = name.split('/').map(str::to_owned).collect();
        let folded: Vec<String> = segments.iter().map(|segment| fold(segment)).collect();
        Self { segments, readings: [folded.clone(), folded.clone()], trimmed: folded }
    }

    /// The first `count` segments, with any `.git` taken off the last of them.
    pub(crate) fn repository(&self, count: usize) -> Result<Self, Invalid> {
        let mut segments = self.segments[..count].to_vec();
        if let Some(last) = segments.last_mut() {
            last.truncate(last.strip_suffix(".git").unwrap_or(last).len());
            ensure(!fold(last).ends_with(".git"), "the repository's name could be read in two ways")?;
        }
        ensure(segments.iter().all(|name| !name.is_empty()), "the repository's name could be read in two ways")?;
        Self::from_segments(segments)
    }

    /// The segments, decoded and joined by slashes.
    pub fn name(&self) -> String {
        self.segments.join("/")
    }
}

fn without_suffix(segment: &str) -> &str {
    segment.split([';', '?', '#']).next().unwrap_or_default().trim()
}

/// Decoded until nothing changes, in one letter case.
pub(crate) fn plainest(segment: &str) -> Result<String, Invalid> {
    let mut text = segment.to_owned();
    for _ in 0..MAX_DECODINGS {
        let decoded = percent_decode_str(&text).decode_utf8_lossy();
        if decoded == text {
            return Ok(fold(&text));
        }
        text = decoded.into_owned();
    }
    Err(Invalid("the path is encoded many times over"))
}

/// By way of upper case, since a server that compares so takes `ſ` for `s`.
fn fold(text: &str) -> String {
    text.to_uppercase().to_lowercase()
}
