//! `lend env`: an `SSH_AUTH_SOCK` that outlives the connections behind it.

mod choice;
pub mod link_end;
mod registry;
mod relay;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use lend_daemon::Locations;

pub use self::registry::Registry;
use super::shell::quoted;
use super::socket::SocketOption;

/// Give SSH_AUTH_SOCK a path that survives reconnects
///
/// It registers this login's forwarded socket, and prints the shell line that selects a relay. The relay passes each
/// connection to the laptop's link, or else to the newest registered socket that answers, so ssh, git and lend keep
/// working inside tmux.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  eval \"$(lend env)\"   # in the remote shell's start-up file")]
pub struct Arguments {
    #[command(flatten)]
    socket: SocketOption,
    /// Be the relay of this directory, listening on stdin
    #[arg(long, hide = true)]
    relay: Option<PathBuf>,
}

pub async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    if let Some(directory) = arguments.relay {
        relay::serve(Registry { directory }).await.context("the relay failed")?;
        return Ok(ExitCode::SUCCESS);
    }
    let registry = Registry::prepare(&Locations::from_environment()?.home)?;
    let failed = || format!("can't start the relay at {}", registry.relay_socket().display());
    // Shells that start together take turns.
    let _turn = registry.lock().with_context(failed)?;
    relay::start_if_needed(&registry).with_context(failed)?;
    if let Ok(socket) = arguments.socket.resolve() {
        registry.register(&socket).with_context(failed)?;
    }
    writeln!(io::stdout(), "export SSH_AUTH_SOCK={}", quoted(&registry.relay_socket())?)?;
    Ok(ExitCode::SUCCESS)
}
