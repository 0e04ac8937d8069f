use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;

/// Write the man pages, or print the command reference as Markdown
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lend __manual > docs/commands.md")]
pub struct Manual {
    /// Where to write the man pages
    directory: Option<PathBuf>,
}

impl Manual {
    pub fn run(self, lend: clap::Command) -> anyhow::Result<()> {
        let Some(directory) = self.directory else { return Ok(write_reference(lend, &mut io::stdout().lock())?) };
        std::fs::create_dir_all(&directory)
            .and_then(|()| clap_mangen::generate_to(lend, &directory))
            .with_context(|| format!("can't write the man pages to {}", directory.display()))
    }
}

const INTRODUCTION: &str = "\
# Command reference

This page is made from each command's `--help` by `lend __manual > docs/commands.md`.

A bad call exits 2. Errors go to stderr. Colour follows the terminal and `NO_COLOR`. `LEND_LOG` sets how much is
logged to stderr: `error`, `warn` (the default), `info`, `debug` or `trace`.
";

fn write_reference(lend: clap::Command, output: &mut impl Write) -> io::Result<()> {
    let mut lend = lend.disable_help_subcommand(true);
    lend.build();
    let public = || lend.get_subcommands().filter(|command| !command.is_hide_set());

    writeln!(output, "{INTRODUCTION}\n| Command | What it does |\n| --- | --- |")?;
    for command in public() {
        writeln!(output, "| [`lend {0}`](#lend-{0}) | {1} |", command.get_name(), cell(command.get_about()))?;
    }
    public().try_for_each(|command| write_command(output, command))
}

fn write_command(output: &mut impl Write, command: &clap::Command) -> io::Result<()> {
    writeln!(output, "\n## lend {}\n", command.get_name())?;
    if let Some(about) = command.get_long_about().or(command.get_about()) {
        writeln!(output, "{about}\n")?;
    }
    let usage = command.clone().render_usage().to_string();
    let forms: Vec<&str> = usage.trim_start_matches("Usage:").lines().map(str::trim).collect();
    writeln!(output, "```text\n{}\n```", forms.join("\n"))?;

    let mut arguments = command.get_arguments().filter(|arg| !arg.is_hide_set() && arg.get_id() != "help").peekable();
    if arguments.peek().is_some() {
        writeln!(output, "\n| Argument | Meaning |\n| --- | --- |")?;
    }
    for argument in arguments {
        writeln!(output, "| `{}` | {} |", cell(Some(argument)), meaning(argument))?;
    }
    match command.get_after_long_help().or(command.get_after_help()) {
        Some(examples) => writeln!(output, "\n```text\n{}\n```", examples.to_string().trim_end()),
        None => Ok(()),
    }
}

fn meaning(argument: &clap::Arg) -> String {
    let mut meaning = cell(argument.get_long_help().or(argument.get_help()));
    if argument.get_action().takes_values() {
        let choices = argument.get_possible_values();
        let choices: Vec<&str> = choices.iter().map(|choice| choice.get_name()).collect();
        if !choices.is_empty() {
            meaning += &format!(" [one of: {}]", choices.join(", "));
        }
        if let [default] = argument.get_default_values() {
            meaning += &format!(" [default: {}]", default.display());
        }
    }
    meaning
}

fn cell(text: Option<&impl ToString>) -> String {
    let text = text.map(ToString::to_string).unwrap_or_default();
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|")
}
