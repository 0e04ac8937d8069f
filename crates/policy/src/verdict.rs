//! The policy's answer to a request.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use lend_protocol::refusal::RefusalCode;
use lend_protocol::terms::Requirement;

/// Where a rule is in its policy or profile.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RulePlace {
    Command(usize),
    Key(usize),
    Operation(usize),
    Topic(usize),
}

/// What a rule or default says, wherever it stands in the file. It means something only within one process.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RuleId(u64);

impl fmt::Display for RulePlace {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Command(index) => write!(formatter, "commands[{index}]"),
            Self::Key(index) => write!(formatter, "ssh.keys[{index}]"),
            Self::Operation(index) => write!(formatter, "ssh.management.operations[{index}]"),
            Self::Topic(index) => write!(formatter, "approvals.topics[{index}]"),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum LeaseScope {
    Exact,
    Rule,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct LeaseTerms {
    pub duration: Duration,
    pub uses: u32,
    pub scope: LeaseScope,
    pub while_locked: bool,
}

/// On what terms a request may go ahead.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Terms {
    /// `None` when a default decided.
    pub rule: Option<RulePlace>,
    pub requirement: Requirement,
    pub lease: Option<LeaseTerms>,
}

/// Proof that a policy admitted a request: nothing outside this crate can make one.
#[derive(Debug, Clone, PartialEq)]
pub struct Permit<G> {
    terms: Terms,
    rule_id: RuleId,
    grant: G,
}

impl<G> Permit<G> {
    pub(crate) fn new(terms: Terms, rule: impl Hash, grant: G) -> Self {
        let mut hasher = DefaultHasher::new();
        rule.hash(&mut hasher);
        Self { terms, rule_id: RuleId(hasher.finish()), grant }
    }

    pub fn rule_id(&self) -> RuleId {
        self.rule_id
    }

    pub fn terms(&self) -> &Terms {
        &self.terms
    }

    pub fn grant(&self) -> &G {
        &self.grant
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rejection {
    pub code: RefusalCode,
    pub rule: Option<RulePlace>,
    /// For the laptop's history. It holds none of the requester's text.
    pub cause: String,
    /// For the requester, when it says more than the code does. It shows nothing of the laptop's files.
    pub advice: Option<String>,
}

impl Rejection {
    pub(crate) fn new(code: RefusalCode, rule: Option<RulePlace>, cause: impl Into<String>) -> Self {
        Self { code, rule, cause: cause.into(), advice: None }
    }

    pub(crate) fn not_allowed(rule: Option<RulePlace>, cause: impl Into<String>) -> Self {
        Self::new(RefusalCode::NotAllowed, rule, cause)
    }
}

pub type Verdict<G> = Result<Permit<G>, Rejection>;

/// The rule that decided, if it wasn't a default.
pub(crate) fn deciding_rule<G>(verdict: &Verdict<G>) -> Option<RulePlace> {
    verdict.as_ref().map_or_else(|rejection| rejection.rule, |permit| permit.terms.rule)
}
