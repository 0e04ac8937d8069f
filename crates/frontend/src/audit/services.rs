//! What won't work in a service, or never decides anything.

use lend_policy::{LentService, Policy};
use lend_protocol::text::Text;

use super::finding::{Concern, Finding, finding};

pub(super) fn check(policy: &Policy) -> Vec<Finding> {
    let check = |(index, lent)| check_roots(index, lent).into_iter().chain(check_order(index, lent));
    policy.services.iter().enumerate().flat_map(check).collect()
}

fn check_roots(index: usize, lent: &LentService) -> Option<Finding> {
    let file = lent.service.ca_file.as_ref().filter(|file| !file.is_file())?;
    let says = format!("can trust no server: its ca_file {} is missing", Text::path(file));
    Some(finding(Concern::MissingRoots, format!("services[{index}]"), says, "Correct \"ca_file\", or remove it."))
}

/// Among commands the narrowest rule wins, so a strict rule that comes after a wide one is an easy slip.
fn check_order(index: usize, lent: &LentService) -> impl Iterator<Item = Finding> {
    lent.places(index).filter(|(_, rule)| rule.access.admits()).filter_map(move |(place, rule)| {
        let wider = lent.places(index).filter(|(_, other)| other.covers(rule));
        let (first, other) =
            wider.min_by_key(|(_, other)| other.access.admits()).filter(|(first, _)| *first != place)?;
        let (verb, fix) = if other.access.admits() {
            ("comes first and admits", "The first match decides. Move the narrower rule up, or remove it.")
        } else {
            ("denies", "Any matching denial refuses. Narrow the denial, or remove the rule.")
        };
        Some(finding(Concern::Shadowed, place, format!("never decides: {first} {verb} all that it matches"), fix))
    })
}
