//! The policy's answer to a request.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use lend_protocol::refusal::RefusalCode;
use lend_protocol::terms::Requirement;

/// Where a rule is in its policy or profile.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, derive_more::Display)]
pub enum RulePlace {
    #[display("commands[{_0}]")]
    Command(usize),
    #[display("ssh.keys[{_0}]")]
    Key(usize),
    #[display("ssh.management.operations[{_0}]")]
    Operation(usize),
    #[display("approvals.topics[{_0}]")]
    Topic(usize),
    /// The service, and the rule within it.
    #[display("services[{_0}].rules[{_1}]")]
    Service(usize, usize),
}

/// What a rule or default says, wherever it stands in the file. It means something only within one process.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct RuleId(u64);

impl RuleId {
    /// `rule` is all that the rule acts with.
    pub(crate) fn of(rule: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        rule.hash(&mut hasher);
        Self(hasher.finish())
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
    /// The person may choose more.
    pub extend: bool,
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
#[non_exhaustive]
pub struct Permit<G> {
    pub terms: Terms,
    pub rule_id: RuleId,
    pub grant: G,
}

impl<G> Permit<G> {
    pub(crate) fn new(terms: Terms, rule_id: RuleId, grant: G) -> Self {
        Self { terms, rule_id, grant }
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
    /// No rule is about this request to a service, so the remote may send it as it is, with no credential.
    pub is_unmatched: bool,
}

impl Rejection {
    pub(crate) fn new(code: RefusalCode, rule: Option<RulePlace>, cause: impl Into<String>) -> Self {
        Self { code, rule, cause: cause.into(), advice: None, is_unmatched: false }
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
