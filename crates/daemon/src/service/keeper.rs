//! Holds each service's credential between requests, and wipes it on time.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use lend_platform::elapsed_with_sleep;
use lend_policy::Service;
use lend_protocol::record::{AllowedBy, State};
use lend_protocol::refusal::RefusalCode;
use tokio::sync::Mutex;

use super::{Credential, Lent};
use crate::approval::Approved;
use crate::ledger::Ledger;
use crate::process::Launcher;
use crate::request::Call;
use crate::secrets;
use crate::stop::Stop;

const LIFE: Duration = Duration::from_secs(5 * 60);

/// A name isn't enough of a key: one service may send its credential in another form to git.
#[derive(Default)]
pub struct Keeper(RefCell<HashMap<Arc<Service>, Rc<Slot>>>);

#[derive(Default)]
struct Slot {
    /// Requests that arrive together read the secret once.
    reading: Mutex<()>,
    held: RefCell<Option<Held>>,
}

struct Held {
    lent: Rc<Lent>,
    read: Moment,
}

#[derive(Clone, Copy)]
struct Moment {
    /// On the clock that counts sleep.
    time: Duration,
    era: u64,
    locks: u64,
}

impl Moment {
    fn now(ledger: &Ledger) -> Self {
        Self { time: elapsed_with_sleep(), era: ledger.era(), locks: ledger.lock_state().interruptions }
    }

    /// Whether a credential that was read then may be held `now`. Under a lease that outlasts a lock it is kept,
    /// since the vault will be locked too.
    fn stands(self, now: Self, has_lasting_lease: impl FnOnce() -> bool) -> bool {
        self.era == now.era && ((now.time < self.time + LIFE && self.locks == now.locks) || has_lasting_lease())
    }
}

impl Keeper {
    pub async fn lend(
        &self,
        launcher: &Launcher,
        approved: &Approved<'_, Call>,
        timeout: Duration,
    ) -> Result<Rc<Lent>, Stop> {
        let (service, ledger) = (&approved.grant().service, &approved.docket.ledger);
        let slot = self.0.borrow_mut().entry(service.clone()).or_default().clone();
        // The last use of a lease has ended it by now.
        let lease = approved.permit().terms.lease.filter(|_| approved.allowed_by == AllowedBy::Lease);
        let kept = || slot.standing(ledger, &service.name, lease.is_some_and(|lease| lease.while_locked));
        if let Some((lent, _)) = kept() {
            return Ok(lent);
        }
        approved.docket.set_state(State::Credentials);
        let unread = |problem: &str| Stop::new(RefusalCode::Credentials, problem);
        let reading = async {
            let _turn = slot.reading.lock().await;
            if let Some((lent, _)) = kept() {
                return Ok(lent);
            }
            let read = Moment::now(ledger);
            let secret = secrets::read(launcher, approved, &service.credential.secret().source).await?;
            let lent = Rc::new(Lent::new(Credential::new(&service.credential, secret.expose()).map_err(unread)?));
            slot.held.replace(Some(Held { lent: lent.clone(), read }));
            tokio::task::spawn_local(slot.clone().wipe_on_time(ledger.clone(), service.name.clone(), read));
            Ok(lent)
        };
        let lent = tokio::time::timeout(timeout, reading).await;
        lent.unwrap_or_else(|_| Err(unread("it wasn't read within the command timeout"))).map_err(|stop| {
            match stop.refusal.code {
                RefusalCode::Credentials => Stop { cause: format!("{}: {}", service.name, stop.cause), ..stop }
                    .advising("The service's credential couldn't be read. Try again once its owner has checked it."),
                _ => stop,
            }
        })
    }

    /// For one that its server has refused.
    pub fn forget(&self, lent: &Rc<Lent>) {
        for slot in self.0.borrow().values() {
            slot.held.borrow_mut().take_if(|held| Rc::ptr_eq(&held.lent, lent));
        }
    }
}

impl Slot {
    /// Every use wipes a stale credential first, so none depends on a timer.
    fn standing(&self, ledger: &Ledger, service: &str, is_leased: bool) -> Option<(Rc<Lent>, Moment)> {
        let has_lasting_lease = || is_leased || ledger.has_lasting_lease(service);
        let mut held = self.held.borrow_mut();
        held.take_if(|held| {
            held.lent.credential.has_expired() || !held.read.stands(Moment::now(ledger), has_lasting_lease)
        });
        held.as_ref().map(|held| (held.lent.clone(), held.read))
    }

    /// Ends with the credential that was read at this moment.
    async fn wipe_on_time(self: Rc<Self>, ledger: Rc<Ledger>, service: String, read: Moment) {
        loop {
            let change = ledger.next_change();
            if self.standing(&ledger, &service, false).is_none_or(|(_, held)| held.time != read.time) {
                return;
            }
            match (read.time + LIFE).checked_sub(elapsed_with_sleep()) {
                Some(left) => drop(tokio::time::timeout(left, change).await),
                None => change.await,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lasting_lease_outlives_the_time_and_a_lock_but_not_a_pause() {
        let read = Moment { time: Duration::from_secs(7), era: 1, locks: 1 };
        let stands = |now| [false, true].map(|is_leased| read.stands(now, || is_leased));
        assert_eq!(stands(Moment { time: Duration::from_secs(306), ..read }), [true, true]);
        assert_eq!(stands(Moment { time: Duration::from_secs(307), ..read }), [false, true]);
        assert_eq!(stands(Moment { locks: 2, ..read }), [false, true]);
        assert_eq!(stands(Moment { era: 2, ..read }), [false, false]);
    }
}
