//! Running an approved command.

mod credentials;
mod environment;
mod output;
mod processes;
mod stream;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::process::Stdio;
use std::time::Duration;

use lend_protocol::record::State;
use lend_protocol::refusal::RefusalCode;
use tokio::process::Command;
use tokio::time::{Instant, timeout_at};

pub use environment::{git_ssh_command, variable};
pub use processes::Processes;
pub use stream::Stream;

use crate::approval::Approved;
use crate::describe::Describe;
use crate::ledger::Activity;
use crate::provenance::Provenance;
use crate::redact::Redactor;
use crate::requests::CommandCase;
use crate::session::Core;
use crate::stop::Stop;

/// Reads the credentials, then runs the command to its end. `None` if it ran past `timeout`.
pub async fn command(
    core: &Core,
    approved: &Approved<CommandCase>,
    activity: &Activity,
    stream: &mut Stream<'_>,
    timeout: Duration,
) -> Result<Option<u32>, Stop> {
    let deadline = Instant::now() + timeout;
    let grant = approved.grant();
    let lineage = Provenance { command: Some(approved.summary()), ..Provenance::clone(activity.provenance()) };

    // The system's error for this would blame the program.
    if !core.config.directory.is_dir() {
        return Err(not_started(format!("the session's directory {} is gone", core.config.directory.display())));
    }
    if !grant.secrets.is_empty() {
        activity.note(|record| record.state = State::Credentials);
    }
    let secrets = credentials::read_all(core, &grant.secrets, &lineage, deadline).await?;
    activity.note(|record| record.state = State::Running);

    let mut command = Command::new(&grant.executable);
    command.arg0(&grant.argv0).args(approved.arguments());
    environment::place(&mut command, core, grant.environment.apply(&core.config.environment));
    command.envs(secrets.iter().map(|(name, value)| (name, OsStr::from_bytes(value.expose()))));
    command.stdin(if grant.takes_stdin { Stdio::piped() } else { Stdio::null() });
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let process = core.processes.spawn(command, lineage).await;
    let mut process = process.map_err(|error| not_started(format!("the program couldn't be started: {error}")))?;
    let redactor = grant.redact.then(|| Redactor::new(secrets.iter().map(|(name, value)| (*name, value.expose()))));
    drop(secrets);

    timeout_at(deadline, stream.relay(process.child(), redactor)).await.ok().transpose()
}

fn not_started(cause: String) -> Stop {
    Stop::new(RefusalCode::Failed, cause)
        .advising("The laptop couldn't start the program. Try again once its owner has checked the history.")
}
