//! What is wrong with a policy file, where, and how to fix it.

use std::fmt;
use std::path::{Path, PathBuf};

use lend_protocol::text::Text;

const LINE_ENDS: [char; 2] = ['\n', '\r'];

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct PolicyError {
    file: PathBuf,
    /// Line and column, from 1.
    position: Option<(usize, usize)>,
    message: String,
}

impl PolicyError {
    /// About the file as a whole.
    pub fn new(file: &Path, message: impl Into<String>) -> Self {
        Self { file: file.to_owned(), position: None, message: message.into() }
    }
}

impl fmt::Display for PolicyError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", Text::path(&self.file))?;
        if let Some((line, column)) = self.position {
            write!(formatter, ":{line}:{column}")?;
        }
        write!(formatter, ": {}", Text::new(&self.message))
    }
}

/// A mistake at a byte offset of the decoded text.
#[derive(Debug)]
pub struct Mistake {
    pub offset: usize,
    pub message: String,
}

impl Mistake {
    pub fn locate(self, file: &Path, text: &str) -> PolicyError {
        let before = text[..text.floor_char_boundary(self.offset)].replace("\r\n", "\n");
        let line = before.matches(LINE_ENDS).count() + 1;
        let column = before.chars().rev().take_while(|character| !LINE_ENDS.contains(character)).count() + 1;
        PolicyError { file: file.to_owned(), position: Some((line, column)), message: self.message }
    }
}

/// Text from the file, short enough for a message.
pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", Text::new(text).shortened(80))
}

/// The known word that `word` is most likely a slip for.
pub(crate) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.chars().take(80).flat_map(char::to_lowercase).collect();
    let scored = known.into_iter().map(|known| (strsim::jaro_winkler(&word, &known.to_lowercase()), known));
    scored.filter(|(score, _)| *score >= 0.75).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, known)| known)
}
