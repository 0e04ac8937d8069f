use std::collections::BTreeMap;

use lend_policy::Policy;
use lend_protocol::control::Quota;
use lend_protocol::refusal::RefusalCode;
use lend_protocol::ssh::Fingerprint;

use crate::request::QuotaRule;
use crate::stop::Stop;

#[derive(Default)]
struct Count {
    used: u32,
    reserved: u32,
}

/// Keys with no limit are counted too, so that one added by a reload applies to the whole session.
#[derive(Default)]
pub struct Quotas(BTreeMap<Fingerprint, Count>);

impl Quotas {
    /// Labels and limits come from the policy in force, since counts outlast a reload.
    pub fn statuses(&self, policy: &Policy) -> Vec<Quota> {
        let status = |(key, count): (&Fingerprint, &Count)| {
            let grant = policy.key_grant(key);
            Quota {
                fingerprint: key.to_string(),
                label: grant.and_then(|grant| grant.label.clone()),
                used: count.used,
                reserved: count.reserved,
                limit: grant.and_then(|grant| grant.max_signatures),
            }
        };
        self.0.iter().map(status).collect()
    }

    pub fn taken(&self, key: &Fingerprint) -> u32 {
        self.0.get(key).map_or(0, |count| count.used.saturating_add(count.reserved))
    }

    /// Sets one signature aside, until it is settled.
    pub fn reserve(&mut self, QuotaRule { key, limit }: QuotaRule) -> Result<Fingerprint, Stop> {
        if let Some(limit) = limit.filter(|limit| self.taken(&key) >= *limit) {
            return Err(Stop::new(
                RefusalCode::Quota,
                format!("all {limit} of the key's signatures are used or reserved"),
            ));
        }
        self.0.entry(key).or_default().reserved += 1;
        Ok(key)
    }

    pub fn settle(&mut self, key: Fingerprint, is_spent: bool) {
        let Some(count) = self.0.get_mut(&key) else { return };
        count.reserved -= 1;
        count.used = count.used.saturating_add(is_spent.into());
        if count.used == 0 && count.reserved == 0 {
            self.0.remove(&key);
        }
    }
}
