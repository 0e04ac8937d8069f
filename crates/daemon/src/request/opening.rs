//! The start of a body: what is judged and shown, and then sent before the rest.

use bytes::Bytes;
use lend_http::SHOWN_BODY_BYTES;
use lend_protocol::text::Text;

/// Escapes and margins lengthen a body, and the whole prompt has to fit in an askpass program's argument.
const MAX_EXCERPT_BYTES: usize = 56 << 10;
const MARGIN: usize = 20;
/// As in `\u{1b}`.
const LONGEST_ESCAPE: usize = 6;
/// Nobody reads more than this of what isn't text.
const SHOWN_BINARY_BYTES: usize = 256;

#[derive(Clone, Default)]
pub struct Opening {
    pub bytes: Bytes,
    pub is_whole: bool,
}

pub struct Excerpt {
    pub lines: Vec<Text>,
    /// How much of the body the lines hold.
    pub bytes: usize,
    pub is_all: bool,
}

impl Opening {
    pub fn excerpt(&self) -> Excerpt {
        let start = &self.bytes[..self.bytes.len().min(SHOWN_BODY_BYTES)];
        let (mut lines, mut bytes, mut room) = (Vec::new(), 0, MAX_EXCERPT_BYTES);
        for line in without_long_binary(start).split_inclusive(|byte| *byte == b'\n') {
            let text = Text::from_bytes(line.strip_suffix(b"\n").unwrap_or(line));
            let Some(left) = room.checked_sub(text.as_str().len() + MARGIN) else {
                let part = &line[..(room / LONGEST_ESCAPE).min(line.len() - 1)];
                lines.push(Text::from_bytes(part));
                bytes += part.len();
                break;
            };
            lines.push(text);
            (bytes, room) = (bytes + line.len(), left);
        }
        Excerpt { lines, bytes, is_all: self.is_whole && bytes == self.bytes.len() }
    }
}

/// Ends after so many bytes that aren't text, so that a few of them can't hide the words that follow.
fn without_long_binary(bytes: &[u8]) -> &[u8] {
    let is_binary = bytes
        .utf8_chunks()
        .flat_map(|chunk| chunk.valid().bytes().map(|byte| byte == 0).chain(chunk.invalid().iter().map(|_| true)));
    let end = is_binary.enumerate().filter(|(_, is_binary)| *is_binary).nth(SHOWN_BINARY_BYTES);
    &bytes[..end.map_or(bytes.len(), |(place, _)| place)]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn excerpt(body: impl Into<Vec<u8>>) -> Excerpt {
        Opening { bytes: body.into().into(), is_whole: true }.excerpt()
    }

    #[test]
    fn text_is_shown_whole_up_to_the_limit() {
        assert!(excerpt("a".repeat(SHOWN_BODY_BYTES)).is_all);
        let longer = excerpt("a".repeat(SHOWN_BODY_BYTES + 1));
        assert_eq!((longer.bytes, longer.is_all), (SHOWN_BODY_BYTES, false));
        assert_eq!(excerpt(*b"\xff\0one\r\ntwo").lines, [r"\xff\u{0}one\r", "two"].map(Text::new));
        assert!(!Opening { bytes: "a".into(), is_whole: false }.excerpt().is_all);
    }

    #[test]
    fn no_body_makes_a_long_prompt_or_is_cut_in_silence() {
        for byte in [b'\n', 0x1b, 0, 0xff] {
            let shown = excerpt(vec![byte; SHOWN_BODY_BYTES]);
            let size: usize = shown.lines.iter().map(|line| line.as_str().len() + MARGIN).sum();
            assert!(size <= MAX_EXCERPT_BYTES + MARGIN && shown.bytes > 0 && !shown.is_all, "{byte}");
        }
    }
}
