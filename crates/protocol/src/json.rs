use serde::Serialize;
use serde::de::{DeserializeOwned, Error};

use crate::text::is_hidden;

/// Serde alone would also take an array, as a struct's fields in order.
pub fn parse_object<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    if json.trim_ascii_start().starts_with(b"{") {
        serde_json::from_slice(json)
    } else {
        Err(Error::custom("it isn't a JSON object"))
    }
}

/// One line, for a file or a terminal. JSON itself lets through characters that a terminal would obey or hide.
pub fn to_string(value: &impl Serialize) -> serde_json::Result<String> {
    serde_json::to_string(value).map(|json| escape_hidden(&json))
}

pub fn to_string_pretty(value: &impl Serialize) -> serde_json::Result<String> {
    serde_json::to_string_pretty(value).map(|json| escape_hidden(&json))
}

fn escape_hidden(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        // A bare newline can only be layout.
        if character != '\n' && is_hidden(character) {
            escaped.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    #[test]
    fn hidden_characters_are_escaped_and_the_value_is_the_same() {
        let value = "é\n\u{9b}\u{7f}\u{202e}\u{2028}\u{e0041}";
        let json = super::to_string(&value).unwrap();
        assert_eq!(json, r#""é\n\u009b\u007f\u202e\u2028\udb40\udc41""#);
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), value);
        assert_eq!(super::to_string_pretty(&[value]).unwrap(), format!("[\n  {json}\n]"));
    }
}
