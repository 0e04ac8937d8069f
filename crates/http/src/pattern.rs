//! A rule's pattern for a path, a repository or a ref.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::glob::{fits, sequence_fits};
use crate::invalid::{Invalid, ensure};
use crate::path::Path;

/// By segment: `**` is any number of them, and `*` is one, or any part of one.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern {
    written: String,
    path: Path,
}

impl Pattern {
    pub fn for_refs(written: &str) -> Result<Self, Invalid> {
        ensure(written.starts_with("refs/"), "write the ref's whole name, such as refs/heads/main")?;
        ensure(crate::git::is_ref_name(&written.replace('*', "x")), "git allows no ref of that name")?;
        Self::new(written, Path::literal(written))
    }

    pub(crate) fn any() -> Self {
        Self { written: "/**".to_owned(), path: Path::literal("**") }
    }

    /// The same pattern with no `.git` or slash at its end.
    pub fn for_repository(&self) -> Result<Self, Invalid> {
        let name = self.written.trim_end_matches('/');
        format!("/{}", name.strip_suffix(".git").unwrap_or(name).trim_start_matches('/')).parse()
    }

    fn new(written: &str, path: Path) -> Result<Self, Invalid> {
        let is_whole = |segment: &String| segment == "**" || !segment.contains("**");
        ensure(path.segments.iter().all(is_whole), "** stands for whole segments, so put a / on each side of it")?;
        Ok(Self { written: written.to_owned(), path })
    }

    /// As a rule that admits reads it: exactly.
    pub fn admits(&self, path: &Path) -> bool {
        segments_fit(&self.path.segments, &path.segments)
    }

    /// As a denial reads it: in any letter case, with `%2F` read either way, with a trailing slash, and trimmed.
    pub fn may_mean(&self, path: &Path) -> bool {
        let fits_a_reading =
            |own: &Vec<String>| path.readings.iter().chain([&path.trimmed]).any(|other| segments_fit(own, other));
        self.admits(path) || self.path.readings.iter().any(fits_a_reading)
    }

    /// Whether this admits all that `other` does, which is read as a path with its wildcards left in.
    pub fn covers(&self, other: &Self) -> bool {
        let one_covers = |part: &String, segment: &String| segment != "**" && segment_fits(part, segment);
        sequence_fits(&self.path.segments, &other.path.segments, |part| part == "**", one_covers)
    }
}

fn segments_fit(pattern: &[String], segments: &[String]) -> bool {
    sequence_fits(pattern, segments, |part| part == "**", |part, segment| segment_fits(part, segment))
}

fn segment_fits(part: &str, segment: &str) -> bool {
    part.is_empty() == segment.is_empty() && fits(part, segment)
}

impl FromStr for Pattern {
    type Err = Invalid;

    fn from_str(written: &str) -> Result<Self, Invalid> {
        ensure(!written.contains(['?', '#']), "a path has no ? or #. Name its parameters under \"query\"")?;
        ensure(written.trim() == written, "the path has a space at one end")?;
        Self::new(written, Path::parse(written)?)
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.written)
    }
}

impl TryFrom<String> for Pattern {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        text.parse()
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.written
    }
}
