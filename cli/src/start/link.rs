use std::process::ExitCode;

use anyhow::bail;
use lend_frontend::Usage;
use lend_frontend::machines::Machine;
use lend_frontend::ssh::arguments::{self, Call};
use lend_protocol::control::{LinkState, MachineStatus, Watch};
use lend_protocol::text::Text;

use super::foreground;
use super::options::SessionOptions;

/// Keep a link to one machine from this terminal, without the app
///
/// It installs lend there if need be, and connects again when the link drops. It runs until INT, TERM or HUP, or until
/// trying again can't help, when it exits 1. It needs no agent forwarding.
#[derive(clap::Args)]
#[command(
    override_usage = "lend link [OPTIONS] [SSH OPTIONS] HOST\n       lend link [OPTIONS] NAME -- COMMAND...",
    after_help = "Examples:\n  lend link agent-vm\n  lend link dev -- docker exec -i dev"
)]
pub struct Link {
    #[command(flatten)]
    options: SessionOptions,
    #[command(flatten)]
    way: WayOptions,
}

#[derive(clap::Args)]
pub struct WayOptions {
    /// The machine's name [default: the host]
    #[arg(long, value_parser = Machine::parse_name)]
    name: Option<String>,
    /// Options for ssh and the host; or a name, then -- and a command that runs a program there
    #[arg(value_name = "MACHINE", required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<String>,
}

impl WayOptions {
    pub fn machine(&self) -> Result<Machine, Usage> {
        let (name, ssh, command) = match &self.words[..] {
            [name, dashes, command @ ..] if dashes == "--" && !command.is_empty() => (name.clone(), &[][..], command),
            ssh => match arguments::read(&ssh.iter().map(Into::into).collect::<Vec<_>>(), true) {
                Call::Login { host } => (host, ssh, &[][..]),
                Call::Refused { flag, why } => return Err(Usage(format!("a link can't take ssh's -{flag}: {why}."))),
                _ => {
                    return Err(Usage("expected Lend's options, then ssh's and a host, or NAME -- COMMAND".to_owned()));
                }
            },
        };
        let unfit = |rule| Usage(format!("{}: {rule}. Give one with --name.", Text::argument(&name)));
        let name = self.name.clone().map_or_else(|| Machine::parse_name(&name).map_err(unfit), Ok)?;
        let ssh = if ssh == [name.clone()] { Vec::new() } else { ssh.to_vec() };
        Ok(Machine { name, profile: None, ssh, command: command.to_vec() })
    }
}

impl Link {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let mut config = self.options.setup()?.machine_session(&self.way.machine()?, &std::env::current_exe()?)?;
        self.options.finish(&mut config)?;
        let announce = self.options.announcer()?;
        foreground::run(&self.options, config, async |socket| {
            let (mut watch, mut shown) = (Watch::open(socket).await?, None);
            while let Some(status) = watch.next().await? {
                let Some(machine) = status.machine.filter(|machine| shown.as_ref() != Some(machine)) else { continue };
                let MachineStatus { name, state, problem } = shown.insert(machine);
                let problem = problem.as_ref().map(|problem| format!(". {}", problem.replace('\n', "\n  ")));
                let news = format!("{name}: {state}{}", problem.unwrap_or_default());
                if *state == LinkState::Stopped {
                    bail!("{news}");
                }
                announce(&news);
            }
            std::future::pending().await
        })
        .await
    }
}
