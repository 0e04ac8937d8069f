//! What in a valid policy won't work on this machine, or admits more than it seems to.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use lend_policy::{
    CommandRule, Commands, Lookup, Policy, Program, RulePlace, Secret, SecretSource, describe, file_name,
    is_interpreter,
};
use lend_protocol::text::Text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Concern {
    MissingProgram,
    NotOnPath,
    TwinRules,
    OddPrefix,
    UnreadableSecret,
    NeverAsks,
    Interpreter,
    Unredacted,
    Undercut,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub concern: Concern,
    /// The rule or key that it is about.
    pub place: String,
    /// A sentence that starts with the place.
    pub message: String,
    pub fix: String,
}

fn finding(concern: Concern, place: impl ToString, says: impl AsRef<str>, fix: &str) -> Finding {
    let place = place.to_string();
    Finding { concern, message: format!("{place} {}.", says.as_ref()), place, fix: fix.to_owned() }
}

pub fn audit(policy: &Policy, lookup: &Lookup) -> Vec<Finding> {
    let commands = &policy.commands;
    let mut findings = Vec::new();
    // Rules compete when they are for one file under one name, whatever their paths.
    let mut rivals = BTreeMap::<(PathBuf, String), Vec<usize>>::new();
    for (path, indexes) in &commands.by_path {
        let program = Program::at(path);
        findings.extend(check_program(commands, path, program.as_ref(), indexes, lookup));
        let file = program.map_or(path.clone(), |program| program.canonical);
        findings.extend(indexes.iter().flat_map(|&index| check_rule(commands, index, &file)));
        rivals.entry((file, file_name(path))).or_default().extend(indexes);
    }
    findings.extend(rivals.values().flat_map(|indexes| check_rivals(commands, indexes)));
    findings.extend(check_reader(commands));
    findings.extend(policy.accesses().filter(|(_, access)| !access.asks()).map(|(place, _)| {
        let fix = "Keep the approval none only for what any remote may do at any time. A lease asks once.";
        finding(Concern::NeverAsks, place, "admits requests without asking you", fix)
    }));
    findings
}

fn check_program(
    commands: &Commands,
    path: &Path,
    program: Option<&Program>,
    indexes: &[usize],
    lookup: &Lookup,
) -> Option<Finding> {
    let (place, name) = (RulePlace::Command(*indexes.first()?), file_name(path));
    if program.is_none() {
        let says = format!("matches nothing: {} is missing or can't be run", Text::path(path));
        return Some(finding(Concern::MissingProgram, place, says, "Install the program, or correct \"executable\"."));
    }
    let (shown, name_shown) = (Text::path(path), Text::argument(&name));
    let says = match lookup.find(&name) {
        Some(found) if found.is_at(path) => return None,
        Some(found) => format!("is for {shown}, but {name_shown} on the PATH is {}", Text::path(&found.path)),
        None if !indexes.iter().any(|&index| commands.rules[index].access.admits()) => return None,
        None => format!("is for {shown}, but {name_shown} isn't on the PATH"),
    };
    let fix = "Put its directory first on the session's PATH, or request it by its whole path.";
    Some(finding(Concern::NotOnPath, place, says, fix))
}

fn check_rule(commands: &Commands, index: usize, file: &Path) -> Vec<Finding> {
    let (place, rule) = (RulePlace::Command(index), &commands.rules[index]);
    let mut findings = Vec::new();
    if let Some((_, word)) = rule.prefix.iter().enumerate().find(|(position, word)| looks_mistyped(*position, word)) {
        let says = format!("matches only where {} is one whole argument, exactly so", Text::argument(word));
        let fix = "Write each argument as a string of its own, with plain dashes and no stray space or wildcard.";
        findings.push(finding(Concern::OddPrefix, place, says, fix));
    }
    if !rule.access.admits() {
        return findings;
    }
    if is_interpreter(&rule.executable, file) {
        let says = format!("admits `{}`, a shell or interpreter that can run anything", describe::command(rule));
        let fix = "Admit the program that it would run, or a script of your own.";
        findings.push(finding(Concern::Interpreter, place, says, fix));
    }
    if !rule.secrets.is_empty() && !rule.redact {
        let says = "has secrets that aren't masked if the program prints them";
        findings.push(finding(Concern::Unredacted, place, says, "Add \"redact\": true to the rule."));
    }
    if !cfg!(target_os = "macos")
        && sources(commands, rule).any(|source| matches!(source, SecretSource::Keychain { .. }))
    {
        let says = "reads the Keychain, which only macOS has";
        findings.push(finding(Concern::UnreadableSecret, place, says, "Use a \"secret_reader\" on this system."));
    }
    findings
}

/// Such a word can be meant, but a denial or a strict rule with a slip in it would quietly never apply.
fn looks_mistyped(position: usize, word: &str) -> bool {
    let is_joined_subcommand = position == 0 && word.contains(' ') && !word.contains('/');
    let has_stray_character = word.trim() != word || word.starts_with(['–', '—']) || Text::new(word).as_str() != word;
    is_joined_subcommand || has_stray_character || word == "*"
}

fn sources(commands: &Commands, rule: &CommandRule) -> impl Iterator<Item = SecretSource> {
    let secrets =
        rule.secrets.values().filter_map(|reference| Secret::locate(reference, commands.reader.as_ref()).ok());
    secrets.map(|secret| secret.source)
}

fn check_reader(commands: &Commands) -> Option<Finding> {
    let program = &commands.reader.as_ref().filter(|reader| Program::at(&reader.program).is_none())?.program;
    let mut sources =
        commands.rules.iter().filter(|rule| rule.access.admits()).flat_map(|rule| sources(commands, rule));
    let is_needed = sources.any(|source| matches!(source, SecretSource::Reader { .. }));
    let concern = if is_needed { Concern::UnreadableSecret } else { Concern::MissingProgram };
    let says = format!("is {}, which is missing or can't be run", Text::path(program));
    Some(finding(concern, "secret_reader", says, "Install the program, or correct \"secret_reader\"."))
}

fn check_rivals(commands: &Commands, indexes: &[usize]) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut by_prefix = HashMap::new();
    for &index in indexes {
        if let Some(twin) = by_prefix.insert(commands.rules[index].prefix.as_slice(), index) {
            let says = format!("is for the same command as {}, by another path", RulePlace::Command(twin));
            findings.push(finding(Concern::TwinRules, RulePlace::Command(index), says, "Keep one of the two rules."));
        }
    }
    for &index in indexes {
        let (place, rule) = (RulePlace::Command(index), &commands.rules[index]);
        let shorter = (0..rule.prefix.len()).rev().filter_map(|length| by_prefix.get(&rule.prefix[..length]));
        let mut shorter = shorter.map(|&other| (RulePlace::Command(other).to_string(), &commands.rules[other].access));
        let default = ("the default".to_owned(), &commands.default);
        let laxer = shorter
            .by_ref()
            .chain([default])
            .find(|(_, other)| other.approval.strictness() < rule.access.approval.strictness());
        if let Some((other, access)) = laxer {
            let says = format!(
                "sets {} for `{}`, but an option or alias can reach the same thing through {other}, which sets {}",
                rule.access.approval,
                describe::command(rule),
                access.approval
            );
            let fix = "Make the wider rule as strict, or replace it with a rule for each subcommand that you need.";
            findings.push(finding(Concern::Undercut, place, says, fix));
        } else if let Some(longer) = outranker(commands, indexes, rule) {
            let says =
                format!("denies a flag that {} still admits, as its prefix is longer", RulePlace::Command(longer));
            findings.push(finding(Concern::Undercut, place, says, "Give the longer rule a \"flags\" list."));
        }
    }
    findings
}

/// A longer rule that admits the flag that `denial` is about.
fn outranker(commands: &Commands, indexes: &[usize], denial: &CommandRule) -> Option<usize> {
    let flag = denial.prefix.last().filter(|word| !denial.access.admits() && word.starts_with('-'))?;
    indexes.iter().copied().find(|&index| {
        let longer = &commands.rules[index];
        if !longer.access.admits() || longer.prefix.len() <= denial.prefix.len() || longer.prefix.contains(flag) {
            return false;
        }
        let request = [longer.prefix.as_slice(), std::slice::from_ref(flag)].concat();
        denial.matches(&request) && longer.unlisted_flag(&request).is_none()
    })
}
