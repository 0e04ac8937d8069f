//! `lend install`: puts a `lend` on a remote machine, over ssh.

mod binary;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, bail};
use lend_frontend::Usage;
use lend_protocol::extension;
use lend_protocol::text::Text;

use self::binary::System;

/// Runs on the remote, with the binary on stdin.
const PLACE_BINARY: &str = include_str!("place.sh");
const REPORT_SYSTEM: &str = r#"echo; echo "lend-system $(uname -sm)""#;
/// A host's settings for interactive logins would break a copy, and nothing here needs an agent or a tunnel.
/// So the connection must not stay on as a shared one either: later logins through it would get no agent.
const SSH_SETTINGS: [&str; 4] = ["RequestTTY=no", "ForwardAgent=no", "ClearAllForwardings=yes", "ControlMaster=no"];

const EXAMPLES: &str = "\
Examples:
  lend install agent-vm
  lend install --binary lend-0.1.0-aarch64-unknown-linux-gnu.tar.gz -p 2222 me@pi";

/// Put lend in ~/.local/bin on a remote machine, over ssh
///
/// It sends a binary that suits the remote's system, and runs it there before it replaces an earlier lend. Any other
/// file of that name is left alone.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = "lend install [--binary PATH] [SSH OPTIONS] HOST")]
pub struct Arguments {
    /// The binary to send, or a release archive that holds it [default: a bundled client, or this program]
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// Options for ssh, then the host
    #[arg(value_name = "HOST", required = true, allow_hyphen_values = true, trailing_var_arg = true)]
    ssh: Vec<OsString>,
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    if arguments.ssh.iter().any(|word| word.len() > 2 && word.as_encoded_bytes().starts_with(b"--")) {
        bail!(Usage("the only long option is --binary, and it comes before ssh's options and the host".to_owned()));
    }
    let named = arguments.binary.as_deref().map(binary::open_named).transpose()?;
    let report = run_remotely(&arguments.ssh, REPORT_SYSTEM, None)?;
    let system = System(reported(&report, "system").context("the remote didn't run `uname -sm`")?);
    let binary = named.map_or_else(|| binary::open_suitable(&system), Ok)?;

    let script = format!("size={}\nmark={}\n{PLACE_BINARY}", binary.metadata()?.len(), extension::EXEC);
    let report = run_remotely(&arguments.ssh, &script, Some(binary))?;
    if let Some(path) = reported(&report, "occupied") {
        bail!("{path} on the remote isn't Lend, so it was left alone. Move it away and try again.");
    }
    if reported(&report, "unfit").is_some() {
        bail!("that binary doesn't run as lend on {}, so nothing was changed. {}", system.0, system.advice());
    }
    let (version, path) = reported(&report, "version")
        .zip(reported(&report, "installed"))
        .context("the copy didn't arrive whole, so nothing was changed. Try again.")?;
    let mut stdout = io::stdout();
    writeln!(stdout, "Installed {version} at {path}")?;
    if reported(&report, "off-path").is_some() {
        writeln!(stdout, "Add this to the remote shell's start-up, if it isn't there:")?;
        writeln!(stdout, r#"  export PATH="$HOME/.local/bin:$PATH""#)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The login shell may be fish or csh. Every one passes on a single-quoted line that has no `'`, `\` or `!`.
fn run_remotely(ssh_arguments: &[OsString], script: &str, stdin: Option<File>) -> anyhow::Result<String> {
    let lines: Vec<_> =
        script.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let output = Command::new("ssh")
        .args(SSH_SETTINGS.iter().flat_map(|setting| ["-o", setting]))
        // As a setting it replaces the host's own, and ssh refuses a stray word after the host instead of running it.
        .args(["-o", &format!("RemoteCommand=sh -c '{}'", lines.join("; "))])
        .args(ssh_arguments)
        .stdin(stdin.map_or_else(Stdio::null, Stdio::from))
        .stderr(Stdio::inherit())
        .output()
        .context("can't run ssh")?;
    if !output.status.success() {
        bail!(
            "ssh failed ({}), so nothing was installed. Check that you can log in with the same options.",
            output.status
        );
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Finds a script's line among whatever the remote's start-up files print.
fn reported(output: &str, name: &str) -> Option<Text> {
    let prefix = format!("lend-{name} ");
    output.lines().find_map(|line| line.strip_prefix(&prefix)).map(Text::new)
}
