//! The subcommands that watch and control sessions, over their control sockets.

mod actions;
mod history;
mod status;
mod target;
mod watch;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    Status(status::Status),
    History(history::History),
    #[command(flatten)]
    Act(actions::Command),
}

pub async fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Status(status) => status.run().await,
        Command::History(history) => history.run().await,
        Command::Act(command) => actions::run(command).await,
    }
}
