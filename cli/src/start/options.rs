use std::io::{self, Write};
use std::time::Duration;

use lend_daemon::{DEFAULT_APPROVAL_TIMEOUT, DEFAULT_COMMAND_TIMEOUT, Locations, SessionConfig};
use lend_policy::PolicySource;

use crate::Usage;
use crate::options::{
    ApprovalOption, DirectoryOption, PolicyOptions, UpstreamOption, flag_or_variable, parse_boolean, parse_duration,
    variable,
};

/// What every way of starting a session takes.
#[derive(clap::Args)]
pub struct SessionOptions {
    #[command(flatten)]
    pub policy: PolicyOptions,
    /// The session's name in prompts, status and history
    #[arg(long, value_name = "LABEL", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    session: Option<String>,
    #[command(flatten)]
    pub upstream: UpstreamOption,
    #[command(flatten)]
    directory: DirectoryOption,
    #[command(flatten)]
    pub approval: ApprovalOption,
    /// How long a request may wait for an answer [env: LEND_APPROVAL_TIMEOUT] [default: 1m]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    approval_timeout: Option<Duration>,
    /// How long a lent command may run [env: LEND_COMMAND_TIMEOUT] [default: 5m]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    command_timeout: Option<Duration>,
    /// Hide start-up messages [env: LEND_SILENT]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true",
        value_parser = parse_boolean)]
    silent: Option<bool>,
}

impl SessionOptions {
    /// A session at the default socket, with the default upstream.
    pub fn config(&self, locations: Locations, policy: PolicySource, label: &str) -> anyhow::Result<SessionConfig> {
        let mut config = SessionConfig::new(locations, policy);
        config.label = self.session.as_deref().unwrap_or(label).to_owned();
        config.upstream = self.upstream.resolve(&config.locations)?;
        config.directory = self.directory.existing(&config.locations)?;
        config.approval_timeout = flag_or_variable(self.approval_timeout, "LEND_APPROVAL_TIMEOUT", parse_duration)?
            .unwrap_or(DEFAULT_APPROVAL_TIMEOUT);
        config.command_timeout = flag_or_variable(self.command_timeout, "LEND_COMMAND_TIMEOUT", parse_duration)?
            .unwrap_or(DEFAULT_COMMAND_TIMEOUT);
        Ok(config)
    }

    pub fn announcer(&self) -> Result<Announcer, Usage> {
        Ok(Announcer { silent: flag_or_variable(self.silent, "LEND_SILENT", parse_boolean)?.unwrap_or(false) })
    }
}

/// Fails as a start would, for the variables that `lend doctor` has no other use for.
pub fn check_variables() -> Result<(), Usage> {
    variable("LEND_APPROVAL_TIMEOUT", parse_duration)?;
    variable("LEND_COMMAND_TIMEOUT", parse_duration)?;
    variable("LEND_SILENT", parse_boolean)?;
    variable("LEND_SYSTEM_AGENT", parse_boolean)?;
    Ok(())
}

/// Prints start-up messages, unless they are hidden.
pub struct Announcer {
    silent: bool,
}

impl Announcer {
    pub fn say(&self, message: impl std::fmt::Display) {
        if !self.silent {
            let _ = writeln!(io::stderr(), "lend: {message}");
        }
    }
}
