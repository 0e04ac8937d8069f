//! Adds a command rule.

use std::path::Path;

use jsonc_parser::cst::CstInputValue;
use lend_policy::{Approval, Policy, PolicyError, Program, RulePlace};

use super::file::{Edited, PolicyFile};

const LEASE_USES: usize = 50;

#[derive(Debug, Clone)]
pub struct NewRule {
    pub program: Program,
    pub prefix: Vec<String>,
    /// `None` leaves it to `default_approval`.
    pub approval: Option<Approval>,
    /// The duration, as it will be written, of a lease on the whole rule.
    pub lease: Option<String>,
}

pub fn add_rule(file: PolicyFile, rule: &NewRule) -> Result<Edited, PolicyError> {
    file.edit(|before, document| {
        if let Some(place) = twin(before, rule) {
            return Err(format!("{place} is already a rule for this command, so edit that one"));
        }
        document.change(|policy| Some(policy.array_value_or_set("commands").append(value(rule)?))).map(drop)
    })
}

fn twin(policy: &Policy, rule: &NewRule) -> Option<RulePlace> {
    let is_same_program = |path: &Path| path.file_name() == rule.program.path.file_name() && rule.program.is_at(path);
    let mut rules = policy.commands.rules.iter();
    rules.position(|old| old.prefix == rule.prefix && is_same_program(&old.executable)).map(RulePlace::Command)
}

fn value(rule: &NewRule) -> Option<CstInputValue> {
    let mut fields: Vec<(&str, CstInputValue)> = vec![("executable", rule.program.path.to_str()?.into())];
    if !rule.prefix.is_empty() {
        fields.push(("args_prefix", rule.prefix.clone().into()));
    }
    fields.extend(rule.approval.map(|approval| ("approval", approval.to_string().into())));
    fields.extend(rule.lease.as_deref().map(|duration| {
        ("lease", object(vec![("duration", duration.into()), ("uses", LEASE_USES.into()), ("scope", "rule".into())]))
    }));
    Some(object(fields))
}

fn object(fields: Vec<(&str, CstInputValue)>) -> CstInputValue {
    CstInputValue::Object(fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
}
