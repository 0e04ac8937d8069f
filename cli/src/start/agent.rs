use std::path::PathBuf;
use std::process::ExitCode;

use lend_daemon::{Placement, Session};
use lend_frontend::absolute;
use lend_policy::PolicySource;
use lend_protocol::text::Text;
use nix::sys::signal::Signal;

use super::options::SessionOptions;
use crate::review::{self, Terminal};
use crate::signals::{ENDING, Signals};

/// Run the default session in this terminal, without the app
///
/// It runs until INT, TERM or HUP, and then removes its sockets. Forward its socket with
/// `ForwardAgent` in a `Host` block, for an editor or anything else that runs ssh itself.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  lend agent\n  lend agent --profile work --socket ~/work.sock --session work")]
pub struct Agent {
    /// Listen here, not at the default socket
    #[arg(long, value_name = "PATH")]
    socket: Option<PathBuf>,
    /// Use no policy: admit every command, key, management operation and topic, and ask about each
    #[arg(long, conflicts_with_all = ["config", "profile"])]
    allow_all: bool,
    #[command(flatten)]
    options: SessionOptions,
}

impl Agent {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let announce = self.options.announcer()?;
        let mut config = self.options.config(self.allow_all.then_some(PolicySource::AllowAll), "default")?;
        if let Some(socket) = &self.socket {
            config.placement = Placement::At(absolute(socket, &config.locations)?);
        }
        let (label, policy) = (Text::new(&config.label), describe(&config.policy));
        let upstream = config.upstream.as_deref().map_or_else(|| "none, so no key is lent".into(), Text::path);

        let mut signals = Signals::catch(ENDING.into_iter().chain([Signal::SIGWINCH, Signal::SIGCONT]))?;
        let terminal = Terminal::open(&config.locations.runtime)?;
        let reviewer = review::reviewer(self.options.approval.resolve()?, &config, terminal.as_ref());
        let session = Session::start(config, reviewer).await?;
        announce(&format!("session {label} is listening at {}", Text::path(&session.socket)));
        announce(&format!("policy: {policy}"));
        announce(&format!("upstream: {upstream}"));

        let signalled = async {
            while !ENDING.contains(&signals.next().await) {
                terminal.iter().for_each(Terminal::refresh);
            }
        };
        tokio::select! {
            () = signalled => {}
            Some(cause) = session.ended() => anyhow::bail!("the session has stopped lending: {cause}"),
        }
        session.stop().await;
        Ok(ExitCode::SUCCESS)
    }
}

fn describe(policy: &PolicySource) -> String {
    match (policy.path(), policy.profile()) {
        (None, _) => "none (--allow-all), so everything is admitted and asks".to_owned(),
        (Some(path), _) if !path.exists() => "none yet, so everything asks. `lend init` writes one.".to_owned(),
        (Some(path), None) => Text::path(path).to_string(),
        (Some(path), Some(profile)) => format!("{}, profile {}", Text::path(path), Text::new(profile)),
    }
}
