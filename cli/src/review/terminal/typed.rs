//! The line that the person types. The terminal's own editing would keep focus reports, arrow keys and
//! late replies to a remote's queries as part of it.

use anstyle_parse::{Parser, Perform};
use lend_protocol::text::Text;
use unicode_width::UnicodeWidthStr;

const MAX_BYTES: usize = 512;

const CONTROL_C: u8 = 0x03;
const CONTROL_D: u8 = 0x04;
const BACKSPACE: u8 = 0x08;
const CONTROL_U: u8 = 0x15;

#[derive(Default)]
pub struct Typed {
    parser: Parser,
    line: Line,
}

#[derive(Default)]
struct Line {
    text: String,
    echo: String,
    /// `ESC O` has come, so the next character names a key.
    is_key_next: bool,
}

impl Typed {
    pub fn line(&self) -> &str {
        &self.line.text
    }

    /// Takes keys, and adds what to show for them to `echo`. True once the line has ended.
    pub fn push(&mut self, keys: &[u8], echo: &mut String) -> bool {
        for &byte in keys {
            // These end the line even within a sequence.
            match byte {
                b'\r' | b'\n' => return true,
                CONTROL_C | CONTROL_D => {
                    self.line.text.clear();
                    return true;
                }
                _ => self.parser.advance(&mut self.line, byte),
            }
            *echo += &std::mem::take(&mut self.line.echo);
        }
        false
    }
}

impl Perform for Line {
    fn print(&mut self, character: char) {
        match character {
            _ if std::mem::take(&mut self.is_key_next) => {}
            '\x7f' => self.execute(BACKSPACE),
            _ if self.text.len() + character.len_utf8() > MAX_BYTES => self.echo.push('\x07'),
            _ => {
                self.text.push(character);
                self.echo += Text::new(character.to_string()).as_str();
            }
        }
    }

    fn execute(&mut self, control: u8) {
        while matches!(control, BACKSPACE | CONTROL_U)
            && let Some(erased) = self.text.pop()
        {
            self.echo += &"\x08 \x08".repeat(Text::new(erased.to_string()).as_str().width());
            if control == BACKSPACE {
                break;
            }
        }
    }

    fn esc_dispatch(&mut self, _intermediates: &[u8], _is_cut: bool, byte: u8) {
        match byte {
            b'O' => self.is_key_next = true,
            b'\\' => {}
            // The person pressed Escape, and typed on.
            _ => self.print(byte.into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(keys: &str) -> Option<String> {
        let mut typed = Typed::default();
        keys.bytes().any(|byte| typed.push(&[byte], &mut String::new())).then_some(typed.line.text)
    }

    #[test]
    fn the_line_can_be_edited() {
        assert_eq!(line("oops\x15deny tr\x7fôt\r").as_deref(), Some("deny tôt"));
        assert_eq!(line("\x1ballox\x08w\r").as_deref(), Some("allow"));
        assert_eq!(line("allow abcd"), None);
    }

    #[test]
    fn what_the_terminal_says_is_left_out() {
        let keys = "\x1b[Ial\x1b[12;40Rlow\x1bOA\x1b]11;rgb:0/0/0\x07 \x1bP>|term\x1b\\abcd\r";
        assert_eq!(line(keys).as_deref(), Some("allow abcd"));
    }

    #[test]
    fn an_interrupt_discards_the_line() {
        assert_eq!(line("allow abcd\x03").as_deref(), Some(""));
        assert_eq!(line("allow abcd\x04").as_deref(), Some(""));
    }
}
