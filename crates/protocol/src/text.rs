//! Text that is safe to show, whoever wrote it.

use std::fmt::Write;

use derive_more::{AsRef, Display, Into};
use serde::{Deserialize, Serialize};
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

/// One line with no control, invisible or direction-changing character: each is spelled as an escape.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, AsRef, Display, Into)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(from = "String")]
#[as_ref(str)]
pub struct Text(String);

impl Text {
    pub fn new(text: impl AsRef<str>) -> Self {
        let text = text.as_ref();
        let is_plain_ascii = text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
        if is_plain_ascii { Self(text.to_owned()) } else { Self::from_bytes(text.as_bytes()) }
    }

    /// Bytes that aren't UTF-8 are shown as `\xNN`.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut shown = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            for character in chunk.valid().chars() {
                push_visibly(&mut shown, character);
            }
            shown.extend(chunk.invalid().escape_ascii().map(char::from));
        }
        Self(shown)
    }

    pub fn path(path: &std::path::Path) -> Self {
        Self::from_bytes(path.as_os_str().as_encoded_bytes())
    }

    /// An argument in a shell's quoting, so that no two arguments look the same.
    pub fn argument(argument: &str) -> Self {
        let is_plain = |c: char| !is_hidden(c) && (c.is_alphanumeric() || "-_./:=@%+,".contains(c));
        if !argument.is_empty() && argument.chars().all(is_plain) {
            Self(argument.to_owned())
        } else if argument.chars().any(|c| c == '\'' || is_hidden(c)) {
            Self::new(format!("$'{}'", argument.replace('\\', "\\\\").replace('\'', "\\'")))
        } else {
            Self(format!("'{argument}'"))
        }
    }

    pub fn command_line(arguments: &[impl AsRef<str>]) -> Self {
        let words: Vec<String> = arguments.iter().map(|word| Self::argument(word.as_ref()).0).collect();
        Self(words.join(" "))
    }

    pub fn lines(text: &str) -> Vec<Self> {
        text.split('\n').map(Self::new).collect()
    }

    /// At most `limit` characters, the last of them `…` when some were left out.
    #[must_use]
    pub fn shortened(&self, limit: usize) -> Self {
        if self.0.chars().nth(limit).is_none() {
            return self.clone();
        }
        Self(self.0.chars().take(limit.saturating_sub(1)).chain(['…']).collect())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn push_visibly(shown: &mut String, character: char) {
    match character {
        '\n' => shown.push_str("\\n"),
        '\r' => shown.push_str("\\r"),
        '\t' => shown.push_str("\\t"),
        hidden if is_hidden(hidden) => {
            let _ = write!(shown, "{}", hidden.escape_unicode());
        }
        visible => shown.push(visible),
    }
}

pub fn is_hidden(character: char) -> bool {
    use GeneralCategory::{Control, Format, LineSeparator, ParagraphSeparator, PrivateUse, SpaceSeparator, Unassigned};
    if character.is_ascii() {
        return character.is_ascii_control();
    }
    // Letters, marks and a symbol that draw nothing: fillers, variation selectors, the blank braille cell.
    let is_blank = matches!(character,
        '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}' | '\u{2800}'
        | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{ffa0}' | '\u{e0100}'..='\u{e01ef}');
    is_blank
        || matches!(
            character.general_category(),
            Control | Format | LineSeparator | ParagraphSeparator | PrivateUse | SpaceSeparator | Unassigned
        )
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_characters_are_spelled_out() {
        let shown = Text::new("a\x1b[2J\r\n\u{202e}\u{200b}\u{9b}\u{3164}\u{a0}z");
        assert_eq!(shown.as_str(), r"a\u{1b}[2J\r\n\u{202e}\u{200b}\u{9b}\u{3164}\u{a0}z");
        assert_eq!(Text::from_bytes(b"caf\xe9").as_str(), r"caf\xe9");
    }

    #[test]
    fn letters_of_any_script_are_kept() {
        let letters = "café e\u{301} 日本語 हिन्दी שלום Привет 🔑";
        assert_eq!(Text::new(letters).as_str(), letters);
    }

    #[test]
    fn different_arguments_never_look_alike() {
        let shown = Text::command_line(&["gh", "", "a b", "a\nb", r"a\nb", "it's", "a' 'b"]);
        assert_eq!(shown.as_str(), r"gh '' 'a b' $'a\nb' 'a\nb' $'it\'s' $'a\' \'b'");
    }

    #[test]
    fn text_from_json_is_escaped_once() {
        let parsed: Text = serde_json::from_str(r#""\u001b \\n""#).unwrap();
        assert_eq!(parsed.as_str(), r"\u{1b} \n");
    }

    #[test]
    fn shortening_is_marked() {
        assert_eq!(Text::new("héllo").shortened(5).as_str(), "héllo");
        assert_eq!(Text::new("héllo").shortened(4).as_str(), "hél…");
    }
}
