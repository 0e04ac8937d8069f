use std::collections::HashSet;
use std::time::Duration;

use jiff::Timestamp;
use lend_platform::LockState;
use lend_policy::RuleId;
use lend_protocol::control::LeaseStatus;

use crate::request::Offer;

struct Lease {
    id: String,
    offer: Offer,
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

    pub fn keep_only(&mut self, rules: &HashSet<RuleId>) {
        self.0.retain(|lease| rules.contains(&lease.offer.rule));
    }

    pub fn remove(&mut self, id: &str) -> bool {
        self.0.extract_if(.., |lease| lease.id == id).count() > 0
    }

    pub fn has_lasting(&self, service: &str) -> bool {
        self.0.iter().any(|lease| lease.offer.terms.while_locked && lease.offer.is_for_service(service))
    }

    pub fn time_to_next_end(&self) -> Option<Duration> {
        let first = self.0.iter().map(|lease| lease.ends).min()?;
        Some(first.saturating_sub(lend_platform::elapsed_with_sleep()))
    }

    pub fn statuses(&self) -> Vec<LeaseStatus> {
        let status = |lease: &Lease| {
            let (scope, scope_spans) = lease.offer.scope();
            LeaseStatus {
                id: lease.id.clone(),
                scope,
                scope_spans,
                summary: lease.offer.summary(),
                expires: lease.expires,
                remaining: lease.remaining,
                while_locked: lease.offer.terms.while_locked,
            }
        };
        self.0.iter().map(status).collect()
    }

    /// Spends one use of a lease that covers this request, if there is one.
    pub fn spend(&mut self, offer: &Offer) -> bool {
        self.0.iter_mut().find(|lease| lease.offer.covers(offer)).map(|lease| lease.remaining -= 1).is_some()
    }

    /// `spent` is 1 for a request in hand. False if the screen has locked since the answer.
    pub fn grant(&mut self, id: String, offer: Offer, spent: u32, answered_under: LockState, lock: LockState) -> bool {
        let now = lend_platform::elapsed_with_sleep();
        let lease = Lease {
            id,
            remaining: offer.terms.uses,
            ends: now + offer.terms.duration,
            expires: Timestamp::now() + offer.terms.duration,
            interruptions: answered_under.interruptions,
            offer,
        };
        let stands = lease.stands(now, lock);
        if stands {
            self.0.retain(|earlier| !earlier.offer.covers(&lease.offer));
            self.0.push(Lease { remaining: lease.remaining - spent, ..lease });
        }
        stands
    }
}
