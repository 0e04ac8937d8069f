//! Which command rule decides a request, and what it grants.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lend_protocol::extension::CommandListing;
use lend_protocol::refusal::RefusalCode;

use super::{Access, Environment, Secret, SecretReader};
use crate::program::{file_name, is_interpreter, steps_back};
use crate::{Admitted, Lookup, Program, Rejection, RulePlace};

/// One answer for a program that is denied and for one that isn't there, so that it doesn't tell them apart.
const DENIED_OR_MISSING: &str = "The laptop has no such program, or its policy doesn't admit this. \
    Check the name; trying again unchanged won't help.";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CommandGrant {
    /// The canonical path, which is what runs.
    pub executable: PathBuf,
    pub argv0: PathBuf,
    pub prefix: Vec<String>,
    pub secrets: BTreeMap<String, Secret>,
    pub environment: Environment,
    pub takes_stdin: bool,
    pub redact: bool,
    pub description: Option<String>,
    pub limits_flags: bool,
    /// A shell, an interpreter, or a launcher such as `env`.
    pub is_interpreter: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct CommandRule {
    pub executable: PathBuf,
    pub prefix: Vec<String>,
    pub access: Access,
    /// Variable name to reference.
    pub secrets: BTreeMap<String, String>,
    pub flags: Option<Vec<String>>,
    pub takes_stdin: bool,
    pub environment: Arc<Environment>,
    pub redact: bool,
    pub description: Option<String>,
}

impl CommandRule {
    pub fn matches(&self, arguments: &[String]) -> bool {
        if self.access.admits() {
            return arguments.starts_with(&self.prefix);
        }
        let mut rest = arguments.iter();
        self.prefix.iter().all(|word| rest.any(|argument| argument == word))
    }

    /// `--` is a flag like any other, and what follows it is still checked: not every program stops there.
    pub fn unlisted_flag<'a>(&self, arguments: &'a [String]) -> Option<&'a String> {
        let flags = self.flags.as_ref()?;
        let is_listed = |argument: &str| {
            let name = argument.split_once('=').map_or(argument, |(name, _)| name);
            flags.iter().any(|flag| flag == argument || flag == name)
        };
        let mut after_prefix = arguments.iter().skip(self.prefix.len());
        after_prefix.find(|argument| argument.starts_with('-') && *argument != "-" && !is_listed(argument))
    }

    /// The longest prefix wins, and a denial wins a tie.
    fn rank(&self) -> (usize, bool) {
        (self.prefix.len(), !self.access.admits())
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Commands {
    pub default: Access,
    pub environment: Arc<Environment>,
    pub require_reason: bool,
    pub reader: Option<SecretReader>,
    pub rules: Vec<CommandRule>,
    /// The rules that name each path, so that a request resolves a path once.
    pub by_path: BTreeMap<PathBuf, Vec<usize>>,
}

impl Commands {
    pub fn judge(&self, args: &[String], reason: &str, lookup: &Lookup) -> Result<Admitted<CommandGrant>, Rejection> {
        let (name, arguments) =
            args.split_first().ok_or_else(|| Rejection::new(RefusalCode::Invalid, None, "the command is empty"))?;
        let program = lookup.find(name);
        let mut outcome = match &program {
            Some(program) => self.judge_program(program, arguments),
            None if steps_back(name) => Err(Rejection::not_allowed(None, "the program's path has `..` after a name")),
            None => Err(Rejection::not_allowed(None, "the laptop has no such program")),
        };
        // Under an allowing default, a request with no reason mustn't be a silent way to ask what is installed.
        if self.require_reason && reason.trim().is_empty() && (outcome.is_ok() || self.default.admits()) {
            let rule = outcome.as_ref().map_or(None, |admitted| admitted.terms().rule);
            outcome = Err(Rejection::new(RefusalCode::ReasonRequired, rule, "the policy requires a reason"));
        }
        outcome.map_err(|rejection| Rejection {
            advice: (rejection.code == RefusalCode::NotAllowed && self.default.admits())
                .then(|| DENIED_OR_MISSING.into()),
            executable: program.map(|program| program.canonical),
            ..rejection
        })
    }

    fn judge_program(&self, program: &Program, arguments: &[String]) -> Result<Admitted<CommandGrant>, Rejection> {
        let Some(index) = self.select(program, arguments)? else {
            let terms = self.default.terms(None, "command")?;
            return Ok(Admitted::new(terms, plain_grant(program, &program.path, &self.environment)));
        };
        let (place, rule) = (RulePlace::Command(index), &self.rules[index]);
        let terms = rule.access.terms(Some(place), "command")?;
        if rule.unlisted_flag(arguments).is_some() {
            let cause = format!("a flag isn't one that {place} lists");
            return Err(Rejection::new(RefusalCode::FlagNotAllowed, Some(place), cause));
        }
        let secrets = rule.secrets.iter().map(|(name, reference)| {
            let secret = Secret::locate(reference, self.reader.as_ref());
            Ok((name.clone(), secret.map_err(|cause| Rejection::new(RefusalCode::Credentials, Some(place), cause))?))
        });
        let grant = CommandGrant {
            prefix: rule.prefix.clone(),
            secrets: secrets.collect::<Result<_, Rejection>>()?,
            takes_stdin: rule.takes_stdin,
            redact: rule.redact,
            description: rule.description.clone(),
            limits_flags: rule.flags.is_some(),
            ..plain_grant(program, &rule.executable, &rule.environment)
        };
        Ok(Admitted::new(terms, grant))
    }

    /// The one rule that decides, or `None` to leave it to the default.
    fn select(&self, program: &Program, arguments: &[String]) -> Result<Option<usize>, Rejection> {
        let candidates = self.rules_for(program)?;
        let matching = candidates.iter().copied().filter(|&index| self.rules[index].matches(arguments));
        let best = matching.clone().map(|index| self.rules[index].rank()).max();
        let mut winners = matching.filter(|&index| Some(self.rules[index].rank()) == best);
        match (winners.next(), winners.next()) {
            (Some(first), Some(second)) if self.rules[first].access.admits() => {
                let [first, second] = [first, second].map(RulePlace::Command);
                Err(Rejection::not_allowed(Some(first), format!("{first} and {second} are rules for the same command")))
            }
            (Some(index), _) => Ok(Some(index)),
            (None, _) => self.check_name(program, &candidates).map(|()| None),
        }
    }

    /// The default runs a program under the requested name, and `git-push` is `git push` with none of its words.
    fn check_name(&self, program: &Program, candidates: &[usize]) -> Result<(), Rejection> {
        let is_dodged = |rule: &CommandRule| !rule.access.admits() && !has_name_of(&rule.executable, program);
        match candidates.iter().find(|&&index| self.default.admits() && is_dodged(&self.rules[index])) {
            Some(&index) => {
                let place = RulePlace::Command(index);
                Err(Rejection::not_allowed(Some(place), format!("{place} restricts this file under another name")))
            }
            None => Ok(()),
        }
    }

    pub fn rules_for(&self, program: &Program) -> Result<Vec<usize>, Rejection> {
        let mut paths: Vec<_> = self.by_path.iter().filter(|(path, _)| program.is_at(path)).collect();
        if paths.len() > 1 {
            paths.retain(|(path, _)| has_name_of(path, program));
            if paths.is_empty() {
                return Err(Rejection::not_allowed(None, "the rules for this multi-call program are for other names"));
            }
        }
        let mut indexes: Vec<usize> = paths.into_iter().flat_map(|(_, indexes)| indexes).copied().collect();
        indexes.sort_unstable();
        Ok(indexes)
    }

    pub fn listing(&self) -> Vec<CommandListing> {
        let list = |rule: &CommandRule| CommandListing {
            program: file_name(&rule.executable),
            args_prefix: rule.prefix.clone(),
            flags: rule.flags.clone(),
            description: rule.description.clone(),
            asks: rule.access.asks(),
        };
        self.rules.iter().filter(|rule| rule.access.admits()).map(list).collect()
    }
}

fn has_name_of(path: &Path, program: &Program) -> bool {
    path.file_name() == program.path.file_name()
}

fn plain_grant(program: &Program, argv0: &Path, environment: &Environment) -> CommandGrant {
    CommandGrant {
        executable: program.canonical.clone(),
        argv0: argv0.to_owned(),
        prefix: Vec::new(),
        secrets: BTreeMap::new(),
        environment: environment.clone(),
        takes_stdin: true,
        redact: false,
        description: None,
        limits_flags: false,
        is_interpreter: is_interpreter(argv0, &program.canonical),
    }
}
