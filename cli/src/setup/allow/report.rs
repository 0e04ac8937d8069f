//! What an edit added, and what is risky about it.

use lend_frontend::audit::audit;
use lend_frontend::edit::Edited;
use lend_policy::{Lookup, Policy};
use lend_protocol::control::RuleSummary;
use lend_protocol::text::Text;

const MAX_SUBJECT: usize = 80;

pub fn command(edited: &Edited, file: &Text) -> Vec<String> {
    let summary = |rule: RuleSummary| {
        let heading = [format!("Added {} to {file}:", rule.place), format!("  {}: {}", rule.subject, rule.approval)];
        heading.into_iter().chain(rule.details.into_iter().map(|detail| format!("  {detail}")))
    };
    let old = places(&edited.before);
    rules(&edited.after).filter(|rule| !old.contains(&rule.place)).flat_map(summary).collect()
}

pub fn services(Edited { before, after }: &Edited, file: &Text) -> Vec<String> {
    let mut lines = vec![format!("Added to {file}:")];
    if let (None, Some(reader)) = (&before.commands.reader, &after.commands.reader) {
        lines.push(format!("\nsecret_reader: {}", Text::path(&reader.program)));
    }
    let old = places(before);
    for mut section in after.describe() {
        section.rules.retain(|rule| !old.contains(&rule.place));
        if !section.rules.is_empty() {
            lines.push(format!("\n{}\n  {}", section.title, section.default));
        }
        for rule in section.rules {
            lines.push(format!("  {}: {}", Text::new(rule.subject).shortened(MAX_SUBJECT), rule.approval));
            lines.extend(rule.details.iter().map(|detail| format!("      {detail}")));
        }
    }
    lines.push(String::new());
    for new in after.services.iter().skip(before.services.len()).flat_map(|lent| &lent.service.hosts) {
        let owner = before.service_name(&new.base).filter(|_| !new.is_wildcard);
        lines.extend(
            owner.map(|name| format!("Warning: it takes {new} from {name}, whose rules no longer apply there.")),
        );
    }
    lines
}

pub fn warnings(Edited { before, after }: &Edited, lookup: &Lookup) -> Vec<String> {
    let known = audit(before, lookup);
    let findings = audit(after, lookup).into_iter().filter(|finding| !known.contains(finding));
    findings.map(|finding| format!("Warning: {} {}", finding.message, finding.fix)).collect()
}

/// A refused requester suggests this command, and can't tell that a rule refused it on purpose.
pub fn override_warning(Edited { before, after }: &Edited, args: &[String], lookup: &Lookup) -> Option<String> {
    let [old, new] = [before, after].map(|policy| policy.explain_command(args, "any", lookup));
    let place = old.rule.filter(|place| new.allowed && Some(place) != new.rule.as_ref())?;
    let lost = if old.allowed { "whose approval, flags and secrets no longer apply" } else { "which refused them" };
    Some(format!("Warning: it takes these requests from {place}, {lost}."))
}

fn rules(policy: &Policy) -> impl Iterator<Item = RuleSummary> {
    policy.describe().into_iter().flat_map(|section| section.rules)
}

fn places(policy: &Policy) -> std::collections::HashSet<String> {
    rules(policy).map(|rule| rule.place).collect()
}
