use std::io::{self, Write};

/// Print a script that completes Lend's commands in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lend completions zsh > ~/.zfunc/_lend")]
pub struct Completions {
    /// The shell to write it for
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, whole: &clap::Command) -> anyhow::Result<()> {
        // The generators offer hidden subcommands too, and panic on a closed pipe.
        let mut public = clap::Command::new("lend")
            .version(env!("CARGO_PKG_VERSION"))
            .subcommands(whole.get_subcommands().filter(|command| !command.is_hide_set()).cloned());
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut public, "lend", &mut script);
        Ok(io::stdout().write_all(&script)?)
    }
}
