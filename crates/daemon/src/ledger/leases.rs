use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use lend_platform::LockState;
use lend_policy::{LeaseTerms, RulePlace, Terms};
use lend_protocol::control::LeaseStatus;
use lend_protocol::ssh::Fingerprint;
use lend_protocol::text::Text;

use super::Ledger;
use crate::provenance::{OriginKey, Provenance};

/// What two requests must share for one's lease to cover the other.
#[derive(Debug, Clone, PartialEq)]
pub enum Target {
    AnyCommand,
    /// The directory is the session's, so it is always the same.
    Command {
        executable: PathBuf,
        argv0: PathBuf,
        args: Vec<String>,
    },
    AnySignature {
        key: Fingerprint,
    },
    Login {
        key: Fingerprint,
        flags: u32,
        user: Vec<u8>,
        destination: Fingerprint,
    },
    Sshsig {
        key: Fingerprint,
        flags: u32,
        namespace: Vec<u8>,
    },
}

pub struct Coverage {
    pub target: Target,
    /// Completes "Allow … for 5 minutes".
    pub reach: String,
    pub summary: Text,
}

/// The lease that a request could be granted, or be covered by.
pub struct Offer {
    key: (OriginKey, Option<RulePlace>, Target),
    pub terms: LeaseTerms,
    pub reach: String,
    summary: Text,
}

impl Offer {
    pub fn new(terms: &Terms, provenance: &Provenance, coverage: Coverage) -> Option<Self> {
        let Coverage { target, reach, summary } = coverage;
        let lease = terms.lease.filter(|_| !provenance.bindings_failed)?;
        Some(Self { key: (provenance.origin_key(), terms.rule, target), terms: lease, reach, summary })
    }

    pub fn can_stand(&self, lock: LockState) -> bool {
        self.terms.while_locked || (lock.tracking && !lock.locked)
    }
}

struct Lease {
    id: String,
    offer: Offer,
    scope: Text,
    remaining: u32,
    /// On the clock that counts sleep.
    ends: Duration,
    expires: Timestamp,
    /// The count of locks and sleeps when the person answered.
    interruptions: u64,
}

impl Lease {
    fn stands(&self, now: Duration, lock: LockState) -> bool {
        let undisturbed = self.offer.terms.while_locked || self.interruptions == lock.interruptions;
        self.remaining > 0 && now < self.ends && self.offer.can_stand(lock) && undisturbed
    }
}

#[derive(Default)]
pub struct Leases(Vec<Lease>);

impl Leases {
    pub fn prune(&mut self, circumstances: impl FnOnce() -> (Duration, LockState)) {
        if !self.0.is_empty() {
            let (now, lock) = circumstances();
            self.0.retain(|lease| lease.stands(now, lock));
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn remove(&mut self, id: &str) -> bool {
        self.0.extract_if(.., |lease| lease.id == id).count() > 0
    }

    pub fn time_to_next_end(&self) -> Option<Duration> {
        let first = self.0.iter().map(|lease| lease.ends).min()?;
        Some(first.saturating_sub(lend_platform::elapsed_with_sleep()))
    }

    pub fn statuses(&self) -> Vec<LeaseStatus> {
        let status = |lease: &Lease| LeaseStatus {
            scope_spans: Vec::new(),
            id: lease.id.clone(),
            scope: lease.scope.clone(),
            summary: lease.offer.summary.clone(),
            expires: lease.expires,
            remaining: lease.remaining,
            while_locked: lease.offer.terms.while_locked,
        };
        self.0.iter().map(status).collect()
    }
}

impl Ledger {
    /// Spends one use of a lease that covers this request, if there is one.
    pub fn use_lease(&self, offer: &Offer) -> bool {
        self.update(|books| {
            let lease = books.leases.0.iter_mut().find(|lease| lease.offer.key == offer.key);
            lease.map(|lease| lease.remaining -= 1).is_some()
        })
    }

    /// The request in hand is the first use. False if the screen has locked since the answer.
    pub fn grant_lease(&self, offer: Offer, scope: Text, answered_under: LockState) -> bool {
        let now = lend_platform::elapsed_with_sleep();
        self.update(|books| {
            let mut lease = Lease {
                id: self.next_id(books).1,
                scope,
                remaining: offer.terms.uses,
                ends: now + offer.terms.duration,
                expires: Timestamp::now() + offer.terms.duration,
                interruptions: answered_under.interruptions,
                offer,
            };
            let stands = lease.stands(now, self.lock_state());
            if stands {
                lease.remaining -= 1;
                books.leases.0.push(lease);
            }
            stands
        })
    }
}
