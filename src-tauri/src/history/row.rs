//! A record as the window shows it.

use lend_protocol::record::{Record, State};
use lend_protocol::refusal::RefusalCode;
use lend_protocol::text::Text;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Allowed,
    /// By the person.
    Denied,
    /// By the policy or a limit.
    Refused,
    /// It expired, or the screen was locked.
    Missed,
    Cancelled,
    Failed,
}

impl Outcome {
    pub fn of(record: &Record) -> Self {
        match (record.state, record.refusal) {
            (State::Completed, _) => Self::Allowed,
            (State::Cancelled, _) => Self::Cancelled,
            // A command that ran out of time was allowed, so nobody missed it.
            (State::Expired, _) if record.allowed_by.is_none() => Self::Missed,
            (_, Some(RefusalCode::Locked)) => Self::Missed,
            (State::Denied, Some(RefusalCode::Denied)) => Self::Denied,
            (State::Denied, _) => Self::Refused,
            _ => Self::Failed,
        }
    }
}

#[derive(Debug, Serialize, TS)]
pub struct HistoryRow {
    record: Record,
    summary: Text,
    outcome: Outcome,
}

impl From<&Record> for HistoryRow {
    fn from(record: &Record) -> Self {
        let summary = lend_protocol::deed::Deed::of(record).summary();
        Self { record: made_visible(record.clone()), summary, outcome: Outcome::of(record) }
    }
}

/// Spells out hidden characters in every string: a journal may have been edited, and `args` are a requester's.
pub fn made_visible(mut record: Record) -> Record {
    let Record { id, session, session_id, connection, cause, rule, executable, fingerprint, key_label, .. } =
        &mut record;
    let optional = [connection, cause, rule, executable, fingerprint, key_label];
    escape([id, session, session_id].into_iter().chain(optional.into_iter().flatten()));
    let Record { operation, origin, origin_name, destination, destination_name, args, .. } = &mut record;
    let optional = [operation, origin, origin_name, destination, destination_name];
    escape(optional.into_iter().flatten().chain(args.iter_mut().flatten()));
    record
}

pub fn escape<'a>(strings: impl Iterator<Item = &'a mut String>) {
    strings.for_each(|string| *string = Text::new(&string).to_string());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::history::samples::allowed;

    #[test]
    fn no_string_of_an_edited_record_reaches_the_page_raw() {
        let mut json = serde_json::to_value(allowed("r", 0)).unwrap();
        let keys = "id connection session session_id cause rule executable fingerprint key_label operation origin \
                    origin_name destination destination_name";
        for key in keys.split_whitespace() {
            json[key] = "a\u{202e}b".into();
        }
        json["args"] = serde_json::json!(["a\u{202e}b"]);
        let shown = serde_json::to_string(&HistoryRow::from(&serde_json::from_value(json).unwrap())).unwrap();
        assert!(!shown.contains('\u{202e}'));
        assert_eq!(shown.matches(r"a\\u{202e}b").count(), 16);
    }
}
