//! `lend allow`.

mod options;
mod report;

use std::process::ExitCode;

use anyhow::{anyhow, ensure};
use lend_frontend::Usage;
use lend_frontend::edit::{Change, NewPreset, NewRule};
use lend_frontend::presets::Preset;
use lend_policy::Approval;
use lend_protocol::text::Text;

pub use self::options::Options;
use super::answer::answer;
use super::editing::Editing;

pub const EXAMPLES: &str = "\
Examples:
  lend allow --service github
  lend allow --service npm --scope @acme
  lend allow --url 'https://api.example.com/v1/**' --method GET --secret op://Work/Example/token
  lend allow --reload --exact -- gh pr list
  lend allow --flag --title --flag --body --secret GH_TOKEN=op://Work/GitHub/token -- gh pr create
  lend allow --approval biometric --lease 10m -- kubectl rollout status
  lend allow --confine --files --no-network -- pandoc
  lend allow --approval deny -- git push";

pub async fn run(options: Options) -> anyhow::Result<ExitCode> {
    let editing = Editing::start(&options.policy)?;
    let file = Text::path(&editing.path);
    let (change, note) = if let Some(preset) = options.service {
        // `lend init` may have added it.
        if preset.is_lent_by(&editing.policy()?) && options.is_preset_alone() {
            return answer(&format!("{file} already lends {preset}. Edit it to change the rules."), true);
        }
        (Change::Preset(new_preset(&options, preset, &editing).await?), None)
    } else if let Some(url) = options.new_url()? {
        let is_exact = url.git.is_none() && !url.path.to_string().contains('*');
        (
            Change::Url(Box::new(url)),
            is_exact.then_some("The rule is for that one path. To match all below it, end the URL with /**."),
        )
    } else {
        let rule =
            NewRule::new(&options.command, options.command_keys()?, &editing.lookup()).map_err(|why| anyhow!(why))?;
        let admits_any_flag =
            options.approval != Some(Approval::Deny) && !options.exact && !rule.keys.contains_key("flags");
        (
            Change::Command(rule),
            admits_any_flag.then_some("It admits any flags. --flag, --no-flags and --exact make a narrower rule."),
        )
    };
    let (edited, warnings) = editing.make(&change)?;
    let is_command = matches!(change, Change::Command(_));
    let mut lines = if is_command { report::command(&edited, &file) } else { report::services(&edited, &file) };
    lines.extend(warnings.into_iter().chain(note.map(str::to_owned)));
    lines.extend((!is_command).then(|| "To use it on the remote: lend use -- COMMAND".to_owned()));
    editing.finish(lines, options.reload).await
}

async fn new_preset(options: &Options, preset: Preset, editing: &Editing) -> anyhow::Result<NewPreset> {
    ensure!(options.scope.is_empty() || preset == Preset::Npm, Usage("--scope is for --service npm".to_owned()));
    ensure!(
        options.approval != Some(Approval::Deny),
        Usage("a preset can't be denied. Leave it out instead".to_owned())
    );
    let new = NewPreset { preset, secret: options.secret()?, scopes: options.scope.clone(), asking: options.asking() };
    let new = new.with_login(&editing.policy()?, &editing.lookup(), editing.home()).await;
    new.map_err(|why| anyhow!("{why}, with --secret REF."))
}
