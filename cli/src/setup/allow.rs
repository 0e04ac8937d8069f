//! `lend allow`.

use std::process::ExitCode;

use anyhow::{Context, ensure};
use lend_frontend::Setup;
use lend_frontend::audit::audit;
use lend_frontend::edit::{NewRule, add_rule};
use lend_policy::{Approval, Explanation, Lookup, parse_lease_duration};
use lend_protocol::text::Text;

use super::answer::answer;
use crate::options::{PolicyOptions, set_variable};

pub const EXAMPLES: &str = "\
Examples:
  lend allow -- gh pr create
  lend allow --approval biometric --lease 10m -- kubectl rollout status
  lend allow --approval deny -- git push";

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    policy: PolicyOptions,
    /// none, prompt, authenticate, biometric, auto or deny [default: the policy's default_approval]
    #[arg(long, value_name = "MODE")]
    approval: Option<Approval>,
    /// Offer a lease this long, for 50 uses of anything that the rule admits
    #[arg(long, value_name = "DURATION",
        value_parser = |text: &str| parse_lease_duration(text).map(|_| text.to_owned()))]
    lease: Option<String>,
    /// The program, then the arguments that a request must start with
    #[arg(required = true, last = true)]
    command: Vec<String>,
}

pub fn run(options: Options) -> anyhow::Result<ExitCode> {
    let setup = Setup::of_cli(options.policy.choices())?;
    let (source, locations) = (setup.policy()?, setup.locations);
    let file = source.path().context("there is no policy file to add to")?;
    ensure!(
        file.symlink_metadata().is_ok(),
        "{} doesn't exist. Write it with `lend init`, then add the rule.",
        Text::path(file)
    );
    let (name, prefix) = options.command.split_first().context("name a command")?;
    let (directory, path) = (std::env::current_dir().unwrap_or(locations.home.clone()), set_variable("PATH"));
    let lookup = Lookup { directory: &directory, path: path.as_deref() };
    let program = lookup.find(name).with_context(|| {
        format!("{} isn't a program here. Install it, or give its whole path.", Text::argument(name))
    })?;

    let rule = NewRule { program, prefix: prefix.to_vec(), approval: options.approval, lease: options.lease };
    let before = source.load(&locations.home)?;
    let (place, policy) = add_rule(file, source.profile(), &locations.home, &rule)?;

    let mut lines = vec![format!("Added {place} to {}:", Text::path(file))];
    let summaries = policy.describe().into_iter().flat_map(|section| section.rules);
    for summary in summaries.filter(|summary| summary.place == place.to_string()) {
        lines.push(format!("  {}: {}", summary.subject, summary.approval));
        lines.extend(summary.details.iter().map(|detail| format!("  {detail}")));
    }
    let known = audit(&before, &lookup);
    let findings = audit(&policy, &lookup).into_iter().filter(|finding| !known.contains(finding));
    lines.extend(findings.map(|finding| format!("Warning: {} {}", finding.message, finding.fix)));
    if rule.approval != Some(Approval::Deny) {
        let [old, new] = [&before, &policy].map(|policy| policy.explain_command(&options.command, "any", &lookup));
        lines.extend(warn_of_override(old, &new));
        lines.push("It admits any flags and has no secrets. To change that, edit the rule.".to_owned());
    }
    lines.push("Run `lend reload` to apply it to running sessions.".to_owned());
    answer(&lines.join("\n"), true)
}

/// A refused requester suggests this command, and can't tell that a rule refused it on purpose.
fn warn_of_override(old: Explanation, new: &Explanation) -> Option<String> {
    let place = old.rule.filter(|place| new.allowed && Some(place) != new.rule.as_ref())?;
    let lost = if old.allowed { "whose approval, flags and secrets no longer apply" } else { "which refused them" };
    Some(format!("Warning: it takes these requests from {place}, {lost}."))
}
