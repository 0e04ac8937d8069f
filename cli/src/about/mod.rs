//! What `lend` can say about itself.

mod completions;
mod manual;
mod version;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    Version(version::Version),
    Completions(completions::Completions),
    #[command(name = "__manual", hide = true)]
    Manual(manual::Manual),
}

pub fn run(command: Command, lend: clap::Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Version(version) => version.run(),
        Command::Completions(completions) => completions.run(&lend),
        Command::Manual(manual) => manual.run(lend),
    }?;
    Ok(ExitCode::SUCCESS)
}
