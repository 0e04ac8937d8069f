use std::io;

use jiff::{SignedDuration, Timestamp};
use lend_protocol::prompt::{Answer, Prompt};
use lend_protocol::text::Text;

use super::layout;
use super::tty::Tty;
use super::typed::Typed;

/// 32 characters, so that a byte picks evenly, with none that looks like another.
const CODE_ALPHABET: &[u8; 32] = b"23456789abcdefghijkmnpqrstuvwxyz";

/// A prompt on the screen, with its code and the answer so far.
pub struct Question {
    pub prompt: Prompt,
    code: String,
    typed: Typed,
    /// The width that it was last drawn for.
    columns: Option<u16>,
}

impl Question {
    pub fn new(prompt: Prompt) -> io::Result<Self> {
        let mut random = [0; 4];
        getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
        let code = random.iter().map(|byte| char::from(CODE_ALPHABET[usize::from(byte % 32)])).collect();
        Ok(Self { prompt, code, typed: Typed::default(), columns: None })
    }

    pub fn is_half_answered(&self) -> bool {
        !self.typed.line().is_empty()
    }

    /// Draws it, unless it is already there at this width: a terminal's own reflow would lose the margins.
    pub fn show(&mut self, tty: &mut Tty) -> io::Result<()> {
        let size = tty.size();
        let start = match self.columns.replace(size.ws_col) {
            Some(columns) if columns == size.ws_col => return Ok(()),
            Some(_) => "\n",
            None => "\x07",
        };
        let page = layout::page(&self.prompt, &self.code, size.ws_col.into(), size.ws_row.into());
        tty.write_lines(&format!("{start}{}Answer: {}", page.render(), Text::new(self.typed.line())))
    }

    /// The answer, once these keys finish it.
    pub fn take_keys(&mut self, keys: &[u8], tty: &mut Tty) -> io::Result<Option<Answer>> {
        let mut echo = String::new();
        let has_ended = self.typed.push(keys, &mut echo);
        tty.write(echo)?;
        Ok(has_ended.then(|| interpret(self.typed.line(), &self.code)))
    }

    pub fn outcome(&self, answer: &Answer) -> String {
        match (answer, self.prompt.requirement.proof()) {
            (Answer::Deny { note: Some(_) }, _) => "Denied, with your note.".to_owned(),
            (Answer::Deny { .. } | Answer::Locked | Answer::Failed { .. }, _) => {
                match self.typed.line().split_whitespace().next() {
                    Some("allow" | "lease") => format!("Denied: the code was {}.", self.code),
                    _ => "Denied.".to_owned(),
                }
            }
            (_, Some(proof)) => format!("Now confirm with {proof}."),
            (Answer::Lease, None) if self.prompt.lease.is_some() => "Allowed, with a lease.".to_owned(),
            (_, None) => "Allowed once.".to_owned(),
        }
    }

    pub fn withdrawal(&self) -> &'static str {
        if Timestamp::now().duration_until(self.prompt.expires) < SignedDuration::from_millis(100) {
            "Expired: the request wasn't answered in time."
        } else {
            "Withdrawn: the request has ended."
        }
    }
}

fn interpret(line: &str, code: &str) -> Answer {
    let (verb, rest) = line.trim().split_once(' ').map_or((line.trim(), ""), |(verb, rest)| (verb, rest.trim()));
    match verb.to_ascii_lowercase().as_str() {
        "allow" if rest.eq_ignore_ascii_case(code) => Answer::Once,
        "lease" if rest.eq_ignore_ascii_case(code) => Answer::Lease,
        "deny" if !rest.is_empty() => Answer::Deny { note: Some(rest.to_owned()) },
        // Stray typing may be a password, so it is never a note.
        _ => Answer::Deny { note: None },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_verb_with_the_code_allows() {
        assert_eq!(interpret(" allow  k7mq ", "k7mq"), Answer::Once);
        assert_eq!(interpret("LEASE K7MQ", "k7mq"), Answer::Lease);
        for line in ["", "y", "yes", "allow", "k7mq", "allow k7m", "allow k7mq now", "allowk7mq", "deny", "hunter2 x"] {
            assert_eq!(interpret(line, "k7mq"), Answer::Deny { note: None }, "{line}");
        }
    }

    #[test]
    fn a_denial_keeps_its_note_as_typed() {
        assert_eq!(interpret("deny Use  the API", "k7mq"), Answer::Deny { note: Some("Use  the API".to_owned()) });
    }
}
