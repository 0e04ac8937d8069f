//! `lend exec`: runs a command on the laptop as if it were here.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use lend_policy::allow_command;
use lend_protocol::client::ClientError;
use lend_protocol::extension::{CallerSource, ExecRequest};
use lend_protocol::refusal::RefusalCode;
use lend_protocol::text::Text;

use super::files::{self, Files};
use super::socket::SocketOption;
use super::stdio::{BestEffort, Unbuffered, is_null};
use super::{caller, waiting};

/// Lend refused or failed, so the status isn't the command's.
pub const LEND_FAILED: u8 = 125;
/// As a shell reports a local command that SIGPIPE has ended.
const PIPE_CLOSED: u8 = 141;

/// Run a command on the laptop, from a remote machine
///
/// Stdin, stdout and stderr are streamed; stdin that is a terminal counts as empty. The command sees the laptop's
/// files, not this machine's, unless its rule takes --send and --receive. The exit status is the command's, 125 when Lend refused or failed, or 141
/// when stdout was closed first, which ends the command.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lend exec --reason 'Review the fix' -- gh pr view 123 --repo acme/api")]
pub struct Arguments {
    #[command(flatten)]
    socket: SocketOption,
    /// Why, for the person who approves it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
    /// A file or directory below this one, for the command's own directory; repeat for more
    #[arg(long, value_name = "NAME")]
    send: Vec<String>,
    /// A file or directory to bring back from there; repeat for more
    #[arg(long, value_name = "NAME")]
    receive: Vec<String>,
    /// Do as a shim does: if the rule takes files, send those that the arguments name and bring back what is made
    #[arg(long, conflicts_with_all = ["send", "receive"])]
    shim: bool,
    /// The program and its arguments; no shell reads them
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<String>,
}

pub async fn run(arguments: Arguments) -> ExitCode {
    let request = ExecRequest {
        args: arguments.command,
        reason: arguments.reason.unwrap_or_default(),
        caller: Some(caller::describe(CallerSource::Cli)),
    };
    let files = if arguments.shim {
        Some(Files::OfArguments)
    } else {
        Files::named(".".into(), arguments.send, arguments.receive)
    };
    match execute(&arguments.socket, &request, files.as_ref()).await {
        Ok(status) => ExitCode::from(u8::try_from(status).unwrap_or(u8::MAX)),
        Err(ClientError::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::from(PIPE_CLOSED),
        Err(error) => {
            let _ = writeln!(io::stderr(), "lend: {}", explain(&error, &request.args, files.as_ref()));
            ExitCode::from(LEND_FAILED)
        }
    }
}

async fn execute(socket: &SocketOption, request: &ExecRequest, files: Option<&Files>) -> Result<u32, ClientError> {
    let started = waiting::with_notice("the laptop", files::start(&socket.resolve()?, request, files)).await?;
    if io::stdin().is_terminal() && io::stderr().is_terminal() {
        let _ = writeln!(io::stderr(), "lend: the command has no terminal, and gets nothing that you type.");
    }
    let sees = if started.arrivals.is_some() {
        "only the files that its arguments name"
    } else {
        "none of this machine's files"
    };
    // A coding agent gives most commands no input, and then no thread is needed to carry it.
    let stdin = (!io::stdin().is_terminal() && !is_null(io::stdin())).then(|| Unbuffered(io::stdin()));
    // The runtime has nothing else to do, so its thread may block.
    let (status, _) =
        started.finish(stdin, &mut Unbuffered(io::stdout()), &mut BestEffort(Unbuffered(io::stderr())))?;
    if status != 0 && matches!(files, Some(Files::OfArguments)) {
        let _ = writeln!(io::stderr(), "lend: {} ran on the laptop, with {sees}.", Text::argument(&request.args[0]));
    }
    Ok(status)
}

/// The error's line, with the next step if the policy is the cause.
pub fn explain(error: &ClientError, args: &[String], files: Option<&Files>) -> String {
    let allow = if matches!(files, Some(Files::Named { .. })) { "allow --confine --files --" } else { "allow --" };
    match error.refusal_code() {
        Some(RefusalCode::NotAllowed) => match allow_command(args).map(|line| line.replacen("allow --", allow, 1)) {
            Ok(allow) => format!(
                "{error} To admit it, they can run `{allow}` and then `lend reload --keep-leases` on the laptop."
            ),
            Err(exposure) => format!("{error} {}", exposure.against_a_rule()),
        },
        Some(RefusalCode::FlagNotAllowed) => format!("{error} `lend rules` shows them."),
        _ => error.to_string(),
    }
}
