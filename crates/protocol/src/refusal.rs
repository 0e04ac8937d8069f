//! Why a request didn't go ahead, as its requester is told.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display, strum::IntoStaticStr)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum RefusalCode {
    Invalid,
    NotAllowed,
    ReasonRequired,
    FlagNotAllowed,
    DestinationNotAllowed,
    Quota,
    Denied,
    Expired,
    Cancelled,
    Paused,
    Locked,
    Busy,
    ProofUnavailable,
    Credentials,
    Upstream,
    /// Also any code from a later release.
    #[serde(other)]
    Failed,
}

impl RefusalCode {
    /// Says whether trying again can help, and nothing about the laptop.
    pub const fn advice(self) -> &'static str {
        match self {
            Self::Invalid => "The request is malformed. Sending it again unchanged won't help.",
            Self::NotAllowed => {
                "The laptop's policy doesn't admit this. Trying again won't help until its owner adds a rule."
            }
            Self::ReasonRequired => "The laptop's policy needs a reason. Try again with one.",
            Self::FlagNotAllowed => {
                "The laptop's policy doesn't admit one of these flags. Try again with only the flags it lists."
            }
            Self::DestinationNotAllowed => {
                "This key may only log in to certain hosts, and this isn't proven to be one. Trying again won't help."
            }
            Self::Quota => "This key has no signatures left in this session. Trying again won't help.",
            Self::Denied => "The person at the laptop denied this. Don't try again unless they ask you to.",
            Self::Expired => "Nobody answered at the laptop in time. Try again when the person is there.",
            Self::Cancelled => "The request was cancelled at the laptop. Ask the person before trying again.",
            Self::Paused => "Lend is paused on the laptop. Trying again won't help until the person resumes it.",
            Self::Locked => "The laptop's screen is locked. Try again when the person is back.",
            Self::Busy => "The laptop has too many requests in hand. Try again when some have finished.",
            Self::ProofUnavailable => {
                "The laptop can't get the approval that this needs. Trying again won't help until its owner fixes that."
            }
            Self::Credentials => {
                "A credential for this command couldn't be read. Try again once the laptop's owner has checked it."
            }
            Self::Upstream => "The laptop's SSH agent didn't do this. Try again once its owner has checked it.",
            Self::Failed => "The request failed on the laptop. Trying once more may help.",
        }
    }
}

/// What follows a refusal on a connection that asked for reasons.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    pub code: RefusalCode,
    pub message: String,
    /// The person's own words, with a denial.
    pub note: Option<String>,
}

impl From<RefusalCode> for Refusal {
    fn from(code: RefusalCode) -> Self {
        Self { code, message: code.advice().to_owned(), note: None }
    }
}
