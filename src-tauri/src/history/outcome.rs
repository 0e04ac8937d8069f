//! How a request ended, as History sorts it.

use lend_protocol::record::{Record, State};
use lend_protocol::refusal::RefusalCode;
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
