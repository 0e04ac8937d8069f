//! The terminal modes that a child has set, so that a prompt can undo them and put them back.
//!
//! The reset doesn't depend on what was followed: a child that hides a mode only spoils its own screen.

use std::collections::BTreeMap;

use anstyle_parse::{Params, Parser, Perform};

const ALTERNATE_SCREENS: [u16; 3] = [47, 1047, 1049];

/// DEC private modes with their settings during a prompt: line wrap, a visible cursor, and no mouse,
/// focus or paste reports.
const PLAIN_MODES: [(u16, bool); 7] =
    [(7, true), (25, true), (1000, false), (1002, false), (1003, false), (1004, false), (2004, false)];

/// Cancels an unfinished sequence or string, and an update that is held back.
const INTERRUPT: &str = "\x18\x1b\\\x1b[?2026l";

const PLAIN_TEXT: &str = concat!(
    "\x1b[?47l",                 // the main screen, which has scrollback
    "\x1b7\x1b[?69l\x1b[r\x1b8", // no margins, with the cursor left where it is
    "\x1b[0m\x0f\x1b(B\x1b[4l",  // no colours or concealment, ASCII, no insertion
    "\r\n\x1b[J",                // a new line, with nothing below it
);

#[derive(Default)]
pub struct Screen {
    parser: Parser,
    modes: Modes,
}

#[derive(Default)]
struct Modes {
    plain: BTreeMap<u16, bool>,
    alternate: Option<u16>,
}

impl Perform for Modes {
    fn csi_dispatch(&mut self, parameters: &Params, intermediates: &[u8], _is_cut: bool, action: u8) {
        let (b"?", b'h' | b'l') = (intermediates, action) else { return };
        for &mode in parameters.iter().flatten() {
            if ALTERNATE_SCREENS.contains(&mode) {
                self.alternate = (action == b'h').then_some(mode);
            } else if PLAIN_MODES.iter().any(|(known, _)| *known == mode) {
                self.plain.insert(mode, action == b'h');
            }
        }
    }
}

impl Screen {
    pub fn follow(&mut self, output: &[u8]) {
        output.iter().for_each(|&byte| self.parser.advance(&mut self.modes, byte));
    }

    pub fn is_alternate(&self) -> bool {
        self.modes.alternate.is_some()
    }

    pub fn reset(&self) -> String {
        let modes = self.modes.alternate.map(|mode| (mode, false)).into_iter().chain(PLAIN_MODES);
        format!("{INTERRUPT}{}{PLAIN_TEXT}", modes.map(sequence).collect::<String>())
    }

    pub fn restore(&self) -> String {
        let changed = self.modes.plain.clone().into_iter().filter(|setting| !PLAIN_MODES.contains(setting));
        self.modes.alternate.map(|mode| (mode, true)).into_iter().chain(changed).map(sequence).collect()
    }
}

fn sequence((mode, is_on): (u16, bool)) -> String {
    format!("\x1b[?{mode}{}", if is_on { 'h' } else { 'l' })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modes_are_put_back_however_the_output_was_split() {
        let output = b"\x1b[?1049h\x1b[?25l\x1b[?1002;1006;2004hhello\x1b[4h\x1b[?2004l";
        for cut in 0..output.len() {
            let mut screen = Screen::default();
            screen.follow(&output[..cut]);
            screen.follow(&output[cut..]);
            assert!(screen.reset().contains("\x1b[?1049l"));
            assert_eq!(screen.restore(), "\x1b[?1049h\x1b[?25l\x1b[?1002h");
        }
    }

    #[test]
    fn a_program_that_has_left_the_alternate_screen_stays_out_of_it() {
        let mut screen = Screen::default();
        screen.follow(b"\x1b[?1049h\x1b[?1049l");
        assert!(!screen.reset().contains("1049"));
        assert_eq!(screen.restore(), "");
    }
}
