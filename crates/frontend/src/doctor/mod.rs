//! Checks a laptop's set-up. Nothing here changes a file, signs, runs a tool or opens a prompt.

mod agents;
mod asking;
mod keys;
mod policy;
mod session;
mod ssh;

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::time::Duration;

use lend_daemon::{Locations, ReviewMode};
use lend_policy::{Lookup, PolicySource};
use serde::Serialize;

pub use self::agents::{FoundAgent, agent_with_keys, find_agents};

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

/// The session to examine, as it would be started.
#[derive(Clone)]
pub struct Examination {
    pub locations: Locations,
    pub policy: PolicySource,
    pub socket: PathBuf,
    pub upstream: Option<PathBuf>,
    pub directory: PathBuf,
    pub environment: Vec<(OsString, OsString)>,
    pub approval: ReviewMode,
    /// For each thing that is asked.
    pub timeout: Duration,
}

impl Examination {
    fn lookup(&self) -> Lookup<'_> {
        Lookup { directory: &self.directory, path: variable(&self.environment, "PATH") }
    }
}

pub async fn examine(examination: &Examination) -> Vec<Check> {
    let loaded = examination.policy.load(&examination.locations.home);
    let policy = loaded.as_ref().ok();
    let (status, keys, asking) = tokio::join!(
        session::status(examination),
        keys::check(examination, policy),
        asking::check(examination, policy)
    );

    let mut checks = policy::check(examination, &loaded);
    checks.extend(keys);
    checks.extend(session::check(examination, &status));
    checks.extend(asking);
    checks.push(session::check_lock_tracking(examination, policy, status.as_ref().ok()).await);
    checks.extend(ssh::check(&examination.locations, &examination.environment));
    checks
}

/// An empty variable is unset.
fn variable<'a>(environment: &'a [(OsString, OsString)], name: &str) -> Option<&'a OsStr> {
    environment
        .iter()
        .rfind(|(key, _)| key == name)
        .map(|(_, value)| value.as_os_str())
        .filter(|value| !value.is_empty())
}
