//! What a check is given, and what it finds.

use std::path::PathBuf;
use std::time::Duration;

use lend_daemon::{ReviewMode, SessionConfig};
use lend_policy::Lookup;
use serde::Serialize;

use crate::variable;

/// The session to examine, as it would be started.
pub struct Examination {
    pub config: SessionConfig,
    pub socket: PathBuf,
    pub review: ReviewMode,
    /// For each thing that is asked.
    pub timeout: Duration,
}

impl Examination {
    pub(super) fn lookup(&self) -> Lookup<'_> {
        Lookup { directory: &self.config.directory, path: variable(&self.config.environment, "PATH") }
    }
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Check {
    pub name: String,
    pub status: CheckStatus,
    pub message: String,
    pub fix: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum CheckStatus {
    Ok,
    Warn,
    Error,
}

impl Check {
    pub fn ok(name: &str, message: impl Into<String>) -> Self {
        Self { name: name.to_owned(), status: CheckStatus::Ok, message: message.into(), fix: None }
    }

    pub fn warn(name: &str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: CheckStatus::Warn, fix: Some(fix.into()), ..Self::ok(name, message) }
    }

    pub fn error(name: &str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: CheckStatus::Error, ..Self::warn(name, message, fix) }
    }

    /// For an error whose own message says what to do.
    pub fn failed(name: &str, error: impl ToString) -> Self {
        Self { status: CheckStatus::Error, ..Self::ok(name, error.to_string()) }
    }
}
