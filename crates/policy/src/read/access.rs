//! Reads what all sections share: defaults, approvals, leases, and lists of rules.

use std::collections::HashMap;
use std::hash::Hash;

use lend_protocol::terms::Requirement;

use super::node::{Fields, Node, Read};
use crate::rules::{Access, Lease};
use crate::shape::{LEASE, MAX_LEASE_USES};
use crate::{Approval, LeaseScope, LeaseTerms, WrittenLease, parse_lease_duration};

pub(super) struct Defaults {
    /// For a request that no rule matches.
    pub access: Access,
    /// For a rule that names no approval.
    pub approval: Approval,
}

impl Defaults {
    pub fn read(section: &Fields) -> Read<Self> {
        let allows = section.or_default("default", |node| node.either([("deny", false), ("allow", true)]))?;
        let approval = section.optional("default_approval", |node| match node.parsed()? {
            Approval::Deny => Err(node.mistake("this can't be deny. Write \"default\": \"deny\" instead")),
            approval => Ok(approval),
        })?;
        let approval = approval.unwrap_or(Approval::Require(Requirement::Auto));
        let lease = section.optional("default_lease", |node| lease(node, approval))?;
        Ok(Self { access: if allows { Access { approval, lease } } else { Access::default() }, approval })
    }

    pub fn rule_access(&self, rule: &Fields) -> Read<Access> {
        let approval = rule.optional("approval", Node::parsed)?.unwrap_or(self.approval);
        Ok(Access { approval, lease: rule.optional("lease", |node| lease(node, approval))? })
    }
}

fn lease(node: &Node, approval: Approval) -> Read<Lease> {
    let fields = node.fields(&LEASE)?;
    if approval == Approval::Require(Requirement::None) {
        return Err(node.mistake("a lease needs a prompt, and the approval is none. Remove the lease, or ask"));
    }
    let written = WrittenLease {
        duration: fields.required("duration")?.text()?,
        uses: fields.required("uses")?.count(1, MAX_LEASE_USES)?,
        scope: fields
            .optional("scope", |node| node.either([("exact", LeaseScope::Exact), ("rule", LeaseScope::Rule)]))?,
        while_locked: fields.optional("while_locked", Node::boolean)?,
        extend: fields.optional("extend", Node::boolean)?,
    };
    let duration = fields.required("duration")?.converted(parse_lease_duration)?;
    let (scope, while_locked) = (written.scope.unwrap_or(LeaseScope::Exact), written.while_locked.unwrap_or(false));
    Ok(Lease {
        terms: LeaseTerms { duration, uses: written.uses, scope, while_locked, extend: written.extend == Some(true) },
        written,
    })
}

/// A list of rules, no two of them with the same `subject`.
pub(super) fn distinct_rules<R, S: Eq + Hash>(
    list: &Node,
    noun: &str,
    read: impl Fn(&Node) -> Read<R>,
    subject: impl Fn(&R) -> S,
) -> Read<Vec<R>> {
    let mut places = HashMap::new();
    list.list(|node| {
        let rule = read(node)?;
        match places.insert(subject(&rule), node.place.clone()) {
            Some(earlier) => {
                Err(node.mistake(format!("{earlier} is already a rule for this {noun}. Keep one of them")))
            }
            None => Ok(rule),
        }
    })
}
