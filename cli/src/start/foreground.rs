//! A session that has this terminal, and no child.

use std::path::Path;
use std::process::ExitCode;

use lend_daemon::{Session, SessionConfig};
use lend_policy::PolicySource;
use lend_protocol::text::Text;
use nix::sys::signal::Signal;

use super::options::SessionOptions;
use crate::review::{self, Terminal};
use crate::signals::{ENDING, Signals};

/// Runs until a signal, or until `beside`, which gets the session's socket, ends.
pub async fn run(
    options: &SessionOptions,
    config: SessionConfig,
    beside: impl AsyncFnOnce(&Path) -> anyhow::Result<()>,
) -> anyhow::Result<ExitCode> {
    lend_platform::share_one_heap();
    let announce = options.announcer()?;
    let (label, policy) = (Text::new(&config.label), describe(&config.policy));
    let upstreams = config.upstreams.iter().map(|path| Text::path(path).to_string());
    let upstream = upstreams.reduce(|all, next| format!("{all}, {next}")).unwrap_or("none, so no key is lent".into());

    let mut signals = Signals::catch(ENDING.into_iter().chain([Signal::SIGWINCH, Signal::SIGCONT]))?;
    let terminal = Terminal::open(&config.locations.runtime)?;
    let reviewer = review::reviewer(options.approval.resolve()?, &config, terminal.as_ref());
    let session = Session::start(config, reviewer).await?;
    announce(&format!("session {label} is listening at {}", Text::path(&session.socket)));
    announce(&format!("policy: {policy}"));
    announce(&format!("upstream: {upstream}"));

    let signalled = async {
        while !ENDING.contains(&signals.next().await) {
            terminal.iter().for_each(Terminal::refresh);
        }
    };
    let outcome = tokio::select! {
        () = signalled => Ok(()),
        outcome = beside(&session.socket) => outcome,
        Some(cause) = session.ended() => anyhow::bail!("the session has stopped lending: {cause}"),
    };
    session.stop().await;
    outcome.map(|()| ExitCode::SUCCESS)
}

fn describe(policy: &PolicySource) -> String {
    match (policy.path(), policy.profile()) {
        (None, _) => "none (--allow-all), so everything is admitted and asks".to_owned(),
        (Some(path), _) if !path.exists() => "none yet, so everything asks. `lend init` writes one.".to_owned(),
        (Some(path), None) => Text::path(path).to_string(),
        (Some(path), Some(profile)) => format!("{}, profile {}", Text::path(path), Text::new(profile)),
    }
}
