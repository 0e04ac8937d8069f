//! The environment of the person's login shell. Finder and login items give an app almost none.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::process::Stdio;
use std::time::Duration;

use lend_platform::ProcessGroup;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, BufReader};

use crate::problem::Problem;
use crate::route::Page;

const TIMEOUT: Duration = Duration::from_secs(10);
/// Start-up files print what they like, so marks set the variables apart. Every common shell can run this.
const SCRIPT: &str = "/usr/bin/env -0 -i LEND_MARK=begin; /usr/bin/env -0; /usr/bin/env -0 -i LEND_MARK=end";
const BEGIN: &[u8] = b"LEND_MARK=begin";
const END: &[u8] = b"LEND_MARK=end";
/// These describe the shell that was asked, and no command that Lend runs.
const SHELL_STATE: [&str; 4] = ["_", "OLDPWD", "PWD", "SHLVL"];

/// When the shell fails, the app's own variables and the cause.
pub async fn environment_or_own() -> (Vec<(OsString, OsString)>, Option<Problem>) {
    match environment().await {
        Ok(variables) => (variables, None),
        Err(cause) => {
            let detail = format!("{cause}\nCommands get the app's own PATH until Lend is opened again.");
            let problem = Problem::new("Your login shell's environment couldn't be read", &detail, Page::Activity);
            (std::env::vars_os().collect(), Some(problem))
        }
    }
}

async fn environment() -> Result<Vec<(OsString, OsString)>, String> {
    let Some(shell) = std::env::var_os("SHELL").filter(|shell| !shell.is_empty()) else {
        return Ok(std::env::vars_os().collect());
    };
    let failure = |cause: &dyn std::fmt::Display| format!("{} {cause}.", shell.display());
    let mut command = tokio::process::Command::new(&shell);
    command.args(["-l", "-i", "-c", SCRIPT]).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());

    // In a process session of its own, an interactive shell can't take over the terminal that started the app.
    let listing = async {
        let started = ProcessGroup::start(command).await;
        let mut group = started.map_err(|error| failure(&format_args!("couldn't be started: {error}")))?;
        let output = group.stdout.take().ok_or_else(|| failure(&"has no output"))?;
        parse(BufReader::new(output)).await.ok_or_else(|| failure(&"ended without listing its variables"))
    };
    let slow = |_| failure(&format_args!("took more than {} seconds to start", TIMEOUT.as_secs()));
    tokio::time::timeout(TIMEOUT, listing).await.map_err(slow)?
}

/// Stops at the closing mark, since a background job may keep the pipe open.
async fn parse(output: impl AsyncBufRead + Unpin) -> Option<Vec<(OsString, OsString)>> {
    let mut pieces = output.split(0);
    while !pieces.next_segment().await.ok()??.ends_with(BEGIN) {}
    let mut variables = Vec::new();
    loop {
        let piece = pieces.next_segment().await.ok()??;
        if piece == END {
            return Some(variables);
        }
        let mut parts = piece.splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
        if let (Some(name), Some(value)) = (parts.next(), parts.next())
            && !SHELL_STATE.iter().any(|state| name == *state)
        {
            variables.push((name.to_owned(), value.to_owned()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn what_start_up_files_print_is_left_out() {
        let output = b"Welcome=back\nLEND_MARK=begin\0PATH=/a:/b\0SHLVL=2\0TWO=x=1\ny\0LEND_MARK=end\0BYE=now\0";
        let expected = [("PATH".into(), "/a:/b".into()), ("TWO".into(), "x=1\ny".into())];
        assert_eq!(parse(&output[..]).await.unwrap(), expected);
    }

    #[tokio::test]
    async fn a_list_that_is_cut_short_is_not_used() {
        assert_eq!(parse(&b"LEND_MARK=begin\0PATH=/a\0"[..]).await, None);
    }
}
