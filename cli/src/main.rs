//! The `lend` command, for the laptop and for remote machines.

mod about;
mod control;
mod options;
mod remote;
mod review;

mod setup;
mod signals;
mod start;
mod view;

use std::future::ready;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use lend_frontend::Usage;
use tokio::runtime::LocalRuntime;
use tracing::level_filters::LevelFilter;

/// Lend a laptop's SSH keys, commands and credentials to a remote machine, one approval at a time
#[derive(Parser)]
#[command(name = "lend", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  lend init                     # on the laptop: write a first policy
  lend machine add agent-vm     # have the app keep a link to a remote
  lend ssh agent-vm             # or log in, with Lend as the forwarded agent
  lend setup claude-code        # on the remote: set up a coding agent
  lend use -- gh pr create      # on the remote: use the laptop's token
  lend exec -- gh pr view 123   # on the remote: borrow the laptop's gh";

#[derive(clap::Subcommand)]
enum Command {
    Ssh(start::ssh::Ssh),
    Run(start::run::Run),
    Agent(start::agent::Agent),
    Link(start::link::Link),
    /// Add, list and remove the machines that the app keeps a link to
    #[command(subcommand, after_help = "Example:\n  lend machine add agent-vm")]
    Machine(control::machine::Command),
    Grant(control::grant::Grant),
    Status(control::status::Status),
    History(control::history::History),
    #[command(flatten)]
    Act(control::actions::Command),
    #[command(flatten)]
    Setup(Box<setup::Command>),
    Install(remote::install::Arguments),
    #[command(name = "setup")]
    SetUpAgent(remote::agents::Arguments),
    Use(remote::using::Arguments),
    Exec(remote::exec::Arguments),
    Keys(remote::keys::Arguments),
    Approve(remote::approve::Arguments),
    Mcp(remote::mcp::Arguments),
    Rules(remote::rules::Arguments),
    Shim(remote::shim::Arguments),
    Env(remote::env::Arguments),
    Version(about::version::Version),
    Completions(about::completions::Completions),
    #[command(name = "__manual", hide = true)]
    Manual(about::manual::Manual),
    #[command(name = "__link", hide = true)]
    LinkEnd(remote::env::link_end::Arguments),
}

/// Each call of a shim is an `exec`, which needn't wait for every other subcommand to be described.
#[derive(Parser)]
enum OnlyExec {
    Exec(remote::exec::Arguments),
}

/// Help and errors always come from the whole parser.
fn parse() -> Command {
    OnlyExec::try_parse().map_or_else(|_| Cli::parse().command, |OnlyExec::Exec(arguments)| Command::Exec(arguments))
}

fn main() -> ExitCode {
    if cfg!(target_feature = "crt-static") {
        lend_platform::resolve_without_plugins();
    }
    if std::env::args_os().next().is_some_and(remote::sign::is_named) {
        return remote::sign::main();
    }
    match run(parse()) {
        Ok(status) => status,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "lend: {error:#}");
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
    }
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    let level = options::flag_or_variable(None, "LEND_LOG", str::parse)?.unwrap_or(LevelFilter::WARN);
    tracing_subscriber::fmt().with_max_level(level).with_writer(io::stderr).log_internal_errors(false).init();

    let runtime = runtime()?;
    let outcome = runtime.block_on(start(command));
    // A read of stdin can't be cancelled, and mustn't hold up the exit.
    runtime.shutdown_background();
    outcome
}

/// A local one, so that the scheduler for many threads isn't linked. That needs libm, which each command would load.
fn runtime() -> io::Result<LocalRuntime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build_local(Default::default())
}

/// Each is boxed, so that none pays for the stack of the largest.
fn start(command: Command) -> LocalBoxFuture<'static, anyhow::Result<ExitCode>> {
    let done = |outcome: anyhow::Result<()>| Box::pin(ready(outcome.map(|()| ExitCode::SUCCESS)));
    match command {
        Command::Ssh(ssh) => Box::pin(ssh.run()),
        Command::Run(run) => Box::pin(run.run()),
        Command::Agent(agent) => Box::pin(agent.run()),
        Command::Link(link) => Box::pin(link.run()),
        Command::Machine(command) => Box::pin(control::machine::run(command)),
        Command::Grant(grant) => Box::pin(grant.run()),
        Command::LinkEnd(arguments) => Box::pin(remote::env::link_end::run(arguments)),
        Command::Status(status) => Box::pin(status.run()),
        Command::History(history) => Box::pin(history.run()),
        Command::Act(command) => Box::pin(control::actions::run(command)),
        Command::Setup(command) => Box::pin(setup::run(*command)),
        Command::Install(arguments) => Box::pin(async { remote::install::run(arguments) }),
        Command::SetUpAgent(arguments) => Box::pin(async { remote::agents::run(arguments) }),
        Command::Use(arguments) => Box::pin(remote::using::run(arguments).map(Ok)),
        Command::Exec(arguments) => Box::pin(remote::exec::run(arguments).map(Ok)),
        Command::Keys(arguments) => Box::pin(remote::keys::run(arguments)),
        Command::Approve(arguments) => Box::pin(remote::approve::run(arguments)),
        Command::Mcp(arguments) => Box::pin(remote::mcp::run(arguments)),
        Command::Rules(arguments) => Box::pin(remote::rules::run(arguments)),
        Command::Shim(arguments) => Box::pin(async { remote::shim::run(arguments) }),
        Command::Env(arguments) => Box::pin(remote::env::run(arguments)),
        Command::Version(version) => done(version.run()),
        Command::Completions(completions) => done(completions.run(&Cli::command())),
        Command::Manual(manual) => done(manual.run(Cli::command())),
    }
}

/// Only a bare write error counts: a socket's is wrapped in its client's own type.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let kind = error.downcast_ref::<io::Error>().map(io::Error::kind);
    kind.or_else(|| error.downcast_ref::<serde_json::Error>()?.io_error_kind()) == Some(io::ErrorKind::BrokenPipe)
}
