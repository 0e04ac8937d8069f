//! Masks credentials in a command's output or a server's reply.
//!
//! What is held back depends on line ends and lengths alone. If a piece waited because it looked like the start
//! of a value, a command that echoes its input would let the requester guess the value byte by byte.

use std::sync::Arc;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};
use zeroize::Zeroizing;

/// In a value of several lines, a shorter one that is only punctuation, such as `},`, gives nothing away.
const SHORTEST_PUNCTUATION: usize = 8;
/// A line that grows this long is released without waiting for its end.
const LONGEST_HELD: usize = 64 * 1024;

/// Redacts one stream. Clone it before use for another.
#[derive(Clone)]
pub struct Redactor {
    values: Arc<Values>,
    held: Zeroizing<Vec<u8>>,
    progress: Progress,
}

#[derive(Clone, Default)]
struct Progress {
    /// How many of the next bytes belong to a value whose mask has been released.
    masked: usize,
    /// The variable that the latest mask named.
    last_variable: usize,
}

struct Values {
    lines: AhoCorasick,
    variable_of_line: Vec<usize>,
    /// With none, each byte of a value becomes `*`.
    masks: Vec<String>,
}

impl Redactor {
    /// Takes each variable's name and value.
    pub fn new<'a>(values: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Self {
        let (mut lines, mut variable_of_line, mut masks) = (Vec::new(), Vec::new(), Vec::new());
        for (variable, (name, value)) in values.into_iter().enumerate() {
            masks.push(format!("[lend:{name}]"));
            lines.extend(lines_to_mask(value));
            variable_of_line.resize(lines.len(), variable);
        }
        Self::build(lines, variable_of_line, masks)
    }

    /// For a stream whose length has been promised. It holds back less of an unfinished line, too.
    pub fn keeping_length<'a>(values: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut lines: Vec<_> = values.into_iter().flat_map(lines_to_mask).collect();
        // One value alone is the quickest to search for.
        lines.dedup();
        Self::build(lines, Vec::new(), Vec::new())
    }

    fn build(lines: Vec<&[u8]>, variable_of_line: Vec<usize>, masks: Vec<String>) -> Self {
        let lines = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            // The default, a DFA, would take up to a kilobyte for each byte of each value.
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .build(lines)
            .expect("the limits on credentials are far below the automaton's");
        let values = Arc::new(Values { lines, variable_of_line, masks });
        Self { values, held: Zeroizing::default(), progress: Progress::default() }
    }

    /// Hands `release` whatever may be passed on now, a piece at a time.
    pub fn push(&mut self, chunk: &[u8], release: &mut impl FnMut(&[u8])) {
        let after = |line_end: Option<usize>| line_end.map_or(0, |end| end + 1);
        let (finished, unfinished) = chunk.split_at(after(memchr::memrchr(b'\n', chunk)));
        if !finished.is_empty() {
            // No match spans lines, so only the first line needs copying to what is held.
            let (first, others) = finished.split_at(after(memchr::memchr(b'\n', finished)));
            self.held.extend_from_slice(first);
            self.finish(release);
            self.values.mask(others, others.len(), &mut self.progress, release);
        }
        self.held.extend_from_slice(unfinished);
        // A value that starts before the cut must be there whole, so the longest one's length stays behind.
        let lookahead = self.values.lines.max_pattern_len().saturating_sub(1);
        let longest = if self.values.masks.is_empty() { 0 } else { LONGEST_HELD };
        if self.held.len() >= longest.max(2 * lookahead) {
            self.release_held(self.held.len() - lookahead, release);
        }
    }

    /// Releases the rest, at the end of a line or of the stream.
    pub fn finish(&mut self, release: &mut impl FnMut(&[u8])) {
        self.release_held(self.held.len(), release);
    }

    fn release_held(&mut self, cut: usize, release: &mut impl FnMut(&[u8])) {
        self.values.mask(&self.held, cut, &mut self.progress, release);
        self.held.drain(..cut);
    }
}

fn lines_to_mask(value: &[u8]) -> Vec<&[u8]> {
    let lines = value.split(|byte| *byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    let (telling, bare): (Vec<_>, Vec<_>) = lines.filter(|line| !line.is_empty()).partition(|line| {
        line.len() >= SHORTEST_PUNCTUATION || line.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
    });
    if telling.is_empty() { bare } else { telling }
}

impl Values {
    /// Releases `text` up to `cut`, with a mask for each value that starts there.
    fn mask(&self, text: &[u8], cut: usize, progress: &mut Progress, release: &mut impl FnMut(&[u8])) {
        let mut done = progress.masked;
        let mut from = 0;
        while let Some(found) = self.lines.find(Input::new(text).range(from..))
            && found.start() < cut
        {
            // Values may overlap, so the search goes on inside the match.
            from = found.start() + 1;
            if found.end() <= done {
                continue;
            }
            let Some(&variable) = self.variable_of_line.get(found.pattern().as_usize()) else {
                release(&text[done.min(found.start())..found.start()]);
                release(&b"*".repeat(found.end() - done.max(found.start())));
                done = found.end();
                continue;
            };
            if found.start() >= done || variable != progress.last_variable {
                release(&text[done.min(found.start())..found.start()]);
                release(self.masks[variable].as_bytes());
            }
            (done, progress.last_variable) = (found.end(), variable);
        }
        release(&text[done.min(cut)..cut]);
        progress.masked = done.saturating_sub(cut);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const TOKEN: &str = "ghp_0123456789abcdef";

    fn redactor(values: &[(&str, &str)]) -> Redactor {
        Redactor::new(values.iter().map(|(name, value)| (*name, value.as_bytes())))
    }

    fn onto(released: &mut Vec<u8>) -> impl FnMut(&[u8]) {
        |piece| released.extend_from_slice(piece)
    }

    fn redact<'a>(values: &[(&str, &str)], chunks: impl IntoIterator<Item = &'a [u8]>) -> String {
        let (mut redactor, mut released) = (redactor(values), Vec::new());
        chunks.into_iter().for_each(|chunk| redactor.push(chunk, &mut onto(&mut released)));
        redactor.finish(&mut onto(&mut released));
        String::from_utf8(released).unwrap()
    }

    fn whole(values: &[(&str, &str)], output: &str) -> String {
        redact(values, [output.as_bytes()])
    }

    #[test]
    fn a_value_of_any_length_is_masked() {
        for value in ["7", "123456", "!?", "é", "!?\n"] {
            assert_eq!(whole(&[("PIN", value)], &format!("<{}>", value.trim())), "<[lend:PIN]>");
        }
        assert_eq!(whole(&[("NONE", "\n")], "a\n\nb"), "a\n\nb");
    }

    #[test]
    fn each_line_of_a_value_is_masked_but_for_short_punctuation() {
        let key = [("KEY", "{\r\nx\r\n\n-+-+-+-+\nsecond line\n}\n")];
        assert_eq!(whole(&key, "{ x }\n\n-+-+-+-+\nsecond line"), "{ [lend:KEY] }\n\n[lend:KEY]\n[lend:KEY]");
    }

    #[test]
    fn overlapping_values_leave_no_piece_behind() {
        let values = [("A", "aaaabbbbcccc"), ("B", "ccccddddeeee"), ("INNER", "aabbbbcc"), ("LOOP", "xyxyxyxy")];
        assert_eq!(whole(&values, "<aaaabbbbccccddddeeee>"), "<[lend:A][lend:B]>");
        assert_eq!(whole(&values, "<aaaabbbbcccc aabbbbcc>"), "<[lend:A] [lend:INNER]>");
        assert_eq!(whole(&values, "<xyxyxyxyxy>"), "<[lend:LOOP]>");
        assert_eq!(whole(&values, "aabbbbccaabbbbcc"), "[lend:INNER][lend:INNER]");
    }

    #[test]
    fn a_finished_line_is_released_at_once_and_no_other() {
        let (mut redactor, mut released) = (redactor(&[("T", TOKEN)]), Vec::new());
        redactor.push(b"one\ntw", &mut onto(&mut released));
        assert_eq!(released, b"one\n");
        redactor.push(b"o ghp_01\n", &mut onto(&mut released));
        assert_eq!(released, b"one\ntwo ghp_01\n");
    }

    #[test]
    fn a_value_is_caught_at_every_place_across_the_cut() {
        for padding in LONGEST_HELD - 2 * TOKEN.len()..=LONGEST_HELD {
            let dots = ".".repeat(padding);
            let output = format!("{dots}{TOKEN}{}", "-".repeat(TOKEN.len()));
            let redacted = redact(&[("T", TOKEN)], output.as_bytes().chunks(LONGEST_HELD));
            assert!(redacted == output.replace(TOKEN, "[lend:T]"), "after {padding} bytes");
        }
    }

    #[test]
    fn the_largest_value_is_caught() {
        let value: String =
            (0..).flat_map(|number: u32| number.to_string().into_bytes()).map(char::from).take(65_536).collect();
        let dots = ".".repeat(100_000);
        let redacted = redact(&[("BIG", &value)], format!("{dots}{value}{dots}").as_bytes().chunks(4096));
        assert!(redacted == format!("{dots}[lend:BIG]{dots}"));
    }

    #[test]
    fn a_good_guess_is_held_no_longer_than_a_bad_one() {
        let released_after = |padding: usize, guess: &str| {
            let (mut redactor, mut released) = (redactor(&[("T", TOKEN)]), Vec::new());
            redactor.push(format!("{}{guess}", ".".repeat(padding)).as_bytes(), &mut onto(&mut released));
            released.len()
        };
        for length in 1..TOKEN.len() {
            for padding in [0, LONGEST_HELD - length, LONGEST_HELD] {
                assert_eq!(released_after(padding, &TOKEN[..length]), released_after(padding, &"?".repeat(length)));
            }
        }
        assert!(released_after(LONGEST_HELD, "") > LONGEST_HELD - TOKEN.len());
    }

    proptest! {
        #![proptest_config(Config { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_mask_of_the_same_length_covers_each_byte_of_each_value(
            values in prop::array::uniform2("[ab]{3,6}"),
            reply in "[ab\n]{0,80}",
            size in 1..20_usize,
        ) {
            let mut expected = reply.clone().into_bytes();
            for (value, at) in values.iter().flat_map(|value| (0..reply.len()).map(move |at| (value, at))) {
                if reply[at..].starts_with(value) {
                    expected[at..at + value.len()].fill(b'*');
                }
            }
            let (mut redactor, mut released) = (Redactor::keeping_length(values.iter().map(String::as_bytes)), Vec::new());
            reply.as_bytes().chunks(size).for_each(|chunk| redactor.push(chunk, &mut onto(&mut released)));
            redactor.finish(&mut onto(&mut released));
            prop_assert_eq!(released, expected);
        }

        #[test]
        fn a_split_at_any_byte_changes_nothing(
            first in "[ab]{8,12}",
            second in "[ab]{8,12}",
            gaps in prop::array::uniform3("[ab.\n]{0,12}"),
        ) {
            let values = [("X", first.as_str()), ("Y", second.as_str())];
            let output = format!("{}{first}{}{second}{}", gaps[0], gaps[1], gaps[2]);
            let expected = whole(&values, &output);
            prop_assert!(!expected.contains(&first) && !expected.contains(&second));
            prop_assert_eq!(expected.matches(['.', '\n']).count(), output.matches(['.', '\n']).count());
            prop_assert_eq!(&redact(&values, output.as_bytes().chunks(1)), &expected);
            let fresh = redactor(&values);
            for split in 0..=output.len() {
                let (mut redactor, mut released) = (fresh.clone(), Vec::new());
                redactor.push(&output.as_bytes()[..split], &mut onto(&mut released));
                redactor.push(&output.as_bytes()[split..], &mut onto(&mut released));
                redactor.finish(&mut onto(&mut released));
                prop_assert_eq!(released.as_slice(), expected.as_bytes());
            }
        }
    }
}
