use std::path::PathBuf;
use std::process::ExitCode;

use lend_daemon::Placement;
use lend_frontend::absolute;
use lend_policy::PolicySource;

use super::foreground;
use super::options::SessionOptions;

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
        let mut config = self.options.config(self.allow_all.then_some(PolicySource::AllowAll), "default")?;
        if let Some(socket) = &self.socket {
            config.placement = Placement::At(absolute(socket, &config.locations)?);
        }
        foreground::run(&self.options, config, async |_| std::future::pending().await).await
    }
}
