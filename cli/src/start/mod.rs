//! The subcommands that start a session.

mod agent;
mod options;
mod run;
mod ssh;
mod wrapper;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    Ssh(ssh::Ssh),
    Run(run::Run),
    Agent(agent::Agent),
}

pub async fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Ssh(ssh) => ssh.run().await,
        Command::Run(run) => run.run().await,
        Command::Agent(agent) => agent.run().await,
    }
}
