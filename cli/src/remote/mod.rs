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
mod shell;
mod shim;
mod socket;
mod stdio;
mod waiting;

pub use doctor::diagnose;
use std::process::ExitCode;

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
