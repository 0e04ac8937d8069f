//! `lend allow`.

mod options;
mod report;

use std::process::ExitCode;

use anyhow::{Context, ensure};
use lend_frontend::edit::{Edited, NewRule, PolicyFile, add_preset, add_rule, add_url};
use lend_frontend::presets::{Asking, Preset};
use lend_frontend::{Setup, Usage};
use lend_policy::{Approval, Lookup, Policy};
use lend_protocol::text::Text;

pub use self::options::Options;
use super::answer::answer;
use crate::options::set_variable;

pub const EXAMPLES: &str = "\
Examples:
  lend allow --service github
  lend allow --service npm --scope @acme
  lend allow --url 'https://api.example.com/v1/**' --method GET --secret op://Work/Example/token
  lend allow -- gh pr create
  lend allow --approval biometric --lease 10m -- kubectl rollout status
  lend allow --approval deny -- git push";

const NEXT_FOR_A_SERVICE: &str =
    "Run `lend reload --keep-leases` to apply it to running sessions. Then, on the remote: lend use -- COMMAND";

pub async fn run(options: Options) -> anyhow::Result<ExitCode> {
    let setup = Setup::of_cli(options.policy.choices())?;
    let (source, home) = (setup.policy()?, &setup.locations.home);
    let path = source.path().context("there is no policy file to add to")?;
    ensure!(
        path.symlink_metadata().is_ok(),
        "{} doesn't exist. Write it with `lend init`, then add the rule.",
        Text::path(path)
    );
    let file = PolicyFile { path, profile: source.profile(), home };
    let (directory, search_path) = (std::env::current_dir().unwrap_or(home.clone()), set_variable("PATH"));
    let lookup = Lookup { directory: &directory, path: search_path.as_deref() };
    let asking = Asking { approval: options.approval, lease: options.lease.clone() };

    let (edited, note) = if let Some(preset) = options.service {
        let policy = source.load(home)?;
        // `lend init` may have added it.
        if preset.is_lent_by(&policy) && options.is_preset_alone() {
            return answer(&format!("{} already lends {preset}. Edit it to change the rules.", Text::path(path)), true);
        }
        (allow_preset(&options, preset, &policy, file, &lookup, &asking).await?, None)
    } else if let Some(url) = options.new_url()? {
        let is_exact = url.git.is_none() && !url.path.to_string().contains('*');
        let note =
            is_exact.then(|| "The rule is for that one path. To match all below it, end the URL with /**.".to_owned());
        (add_url(file, &lookup, &url, &asking)?, note)
    } else {
        return answer(&allow_command(&options, file, &lookup)?.join("\n"), true);
    };
    let mut lines = [report::services(&edited, &Text::path(path)), report::warnings(&edited, &lookup)].concat();
    lines.extend(note.into_iter().chain([NEXT_FOR_A_SERVICE.to_owned()]));
    answer(&lines.join("\n"), true)
}

async fn allow_preset(
    options: &Options,
    preset: Preset,
    policy: &Policy,
    file: PolicyFile<'_>,
    lookup: &Lookup<'_>,
    asking: &Asking,
) -> anyhow::Result<Edited> {
    ensure!(options.scope.is_empty() || preset == Preset::Npm, Usage("--scope is for --service npm".to_owned()));
    ensure!(
        asking.approval != Some(Approval::Deny),
        Usage("a preset can't be denied. Leave it out instead".to_owned())
    );
    let mut secret = options.secret()?;
    if secret.is_none() && preset.place_in(policy).is_none() {
        secret = Some(preset.login(lookup, file.home).await.with_context(|| {
            format!(
                "this laptop has no {preset} login that Lend can read. To log in, {}. Or say where the credential is \
                 kept, with --secret REF.",
                preset.way_to_log_in()
            )
        })?);
    }
    Ok(add_preset(file, lookup, (preset, secret.as_ref()), &options.scope, asking)?)
}

fn allow_command(options: &Options, file: PolicyFile, lookup: &Lookup) -> anyhow::Result<Vec<String>> {
    let (name, prefix) = options.command.split_first().context("name a command")?;
    let program = lookup.find(name).with_context(|| {
        format!("{} isn't a program here. Install it, or give its whole path.", Text::argument(name))
    })?;
    let rule = NewRule { program, prefix: prefix.to_vec(), approval: options.approval, lease: options.lease.clone() };
    let edited = add_rule(file, &rule)?;

    let mut lines = [report::command(&edited, &Text::path(file.path)), report::warnings(&edited, lookup)].concat();
    if rule.approval != Some(Approval::Deny) {
        lines.extend(report::override_warning(&edited, &options.command, lookup));
        lines.push("It admits any flags and has no secrets. To change that, edit the rule.".to_owned());
    }
    lines.push("Run `lend reload --keep-leases` to apply it to running sessions.".to_owned());
    Ok(lines)
}
