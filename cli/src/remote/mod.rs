//! The subcommands for the far side of a forwarded agent, and the one that puts `lend` there.

mod approve;
mod caller;
mod doctor;
mod env;
mod exec;
mod hooks;
mod install;
mod keys;
mod mcp;
mod rules;
mod shim;
mod socket;
mod stdio;
mod waiting;

pub use doctor::diagnose;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;

/// What surprises everyone once.
const LAPTOP_FILES: &str = "A command sees the laptop's files and directory, not this machine's, so gh needs --repo.";

#[derive(clap::Subcommand)]
pub enum Command {
    Install(install::Arguments),
    Exec(exec::Arguments),
    Keys(keys::Arguments),
    Approve(approve::Arguments),
    Mcp(mcp::Arguments),
    Rules(rules::Arguments),
    Shim(shim::Arguments),
    Env(env::Arguments),
}

pub async fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Install(arguments) => install::run(arguments),
        Command::Exec(arguments) => Ok(exec::run(arguments).await),
        Command::Keys(arguments) => keys::run(arguments).await,
        Command::Approve(arguments) => approve::run(arguments).await,
        Command::Mcp(arguments) => mcp::run(arguments).await,
        Command::Rules(arguments) => rules::run(arguments).await,
        Command::Shim(arguments) => shim::run(arguments),
        Command::Env(arguments) => env::run(arguments).await,
    }
}

/// A path as one word for a shell.
fn quoted(path: &Path) -> anyhow::Result<String> {
    let text = path.to_str().with_context(|| format!("the path {} isn't UTF-8", path.display()))?;
    Ok(shlex::try_quote(text)?.into_owned())
}
