use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use lend_platform::LockState;
use lend_policy::{Policy, Proposal};
use lend_protocol::control::Refused;
use lend_protocol::record::Record;
use tokio::sync::watch;

use super::cancel::Interruption;
use super::history::History;
use super::leases::Leases;
use super::live::Live;
use super::quota::Quotas;
use super::refusals::Refusals;
use crate::journal::Journal;
use crate::request::Offer;
use crate::stop::Stop;
use crate::tether::Tether;

pub struct Ledger {
    pub label: String,
    pub id: String,
    pub tether: Tether,
    books: RefCell<Books>,
    pub(super) lock: watch::Receiver<LockState>,
    /// Marked at each change, for whoever watches.
    pub(super) changes: watch::Sender<()>,
}

#[derive(Default)]
pub(super) struct Books {
    pub policy: Arc<Policy>,
    pub paused: bool,
    era: u64,
    last_number: u64,
    pub connections: BTreeMap<u64, Live>,
    pub requests: BTreeMap<u64, Live>,
    pub leases: Leases,
    pub quotas: Quotas,
    pub history: History,
    pub refusals: Refusals,
}

impl Books {
    pub fn next_number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }
}

impl Ledger {
    pub fn new(label: String, id: String, lock: watch::Receiver<LockState>, tether: Tether) -> Rc<Self> {
        let books = RefCell::new(Books { policy: Arc::new(Policy::deny_all()), ..Books::default() });
        Rc::new(Self { label, id, tether, books, lock, changes: watch::Sender::new(()) })
    }

    pub fn policy(&self) -> Arc<Policy> {
        self.books.borrow().policy.clone()
    }

    /// Rises at each pause and reload.
    pub fn era(&self) -> u64 {
        self.books.borrow().era
    }

    /// Whether a service has a lease that outlasts a screen lock.
    pub fn has_lasting_lease(&self, service: &str) -> bool {
        self.read(|books| books.leases.has_lasting(service))
    }

    pub fn journal(&self) -> Option<Rc<Journal>> {
        self.books.borrow().history.journal()
    }

    pub fn lock_state(&self) -> LockState {
        // A watcher that has gone can't report the next lock.
        let state = *self.lock.borrow();
        LockState { tracking: state.tracking && self.lock.has_changed().is_ok(), ..state }
    }

    /// For changes that happen outside the ledger and show in status.
    pub fn change_marker(&self) -> impl Fn() + Send + Sync + use<> {
        let changes = self.changes.clone();
        move || changes.send_replace(())
    }

    /// Puts a policy in force. Counts stay. Leases, and requests that haven't acted yet, belonged to the old one, and
    /// with `keeps_leases` they stay if their rule does.
    pub fn adopt_policy(&self, policy: Policy, keeps_leases: bool) {
        self.update(|books| {
            let before = std::mem::replace(&mut books.policy, Arc::new(policy));
            books.era += 1;
            books.history.end_bursts();
            books.leases.keep_only(&if keeps_leases { books.policy.rule_ids() } else { HashSet::new() });
            let outlasts =
                |live: &Live| live.request.as_ref().is_some_and(|request| request.outlasts(&before, &books.policy));
            let ended = books
                .requests
                .values()
                .filter(|live| !(live.is_committed || keeps_leases && (live.is_spared || outlasts(live))));
            // A rule that is made of a request keeps the limits of the rule before it, so that rule's grant still holds.
            let rule_of =
                |live: &Live| Some((live.kind, live.request.as_ref()?.rule(), Arc::as_ptr(live.policy.as_ref()?)));
            let remade: Vec<_> =
                books.requests.values().filter(|live| keeps_leases && live.is_spared).filter_map(rule_of).collect();
            let is_released = |live: &Live| {
                let is_alike = live.state.is_waiting() && rule_of(live).is_some_and(|rule| remade.contains(&rule));
                let wish = live.request.as_ref().filter(|_| is_alike).and_then(|request| request.wish());
                wish.is_some_and(|wish| books.policy.admits_unasked(&wish))
            };
            for live in ended {
                if is_released(live) { _ = live.released.set(()) } else { live.interrupt(Interruption::Reloaded) }
            }
        });
    }

    /// Hands the journal before it what that still lacks, and lets it go.
    pub fn set_journal(&self, journal: Option<Rc<Journal>>, earlier: Vec<Record>) {
        self.update(|books| books.history.set_journal(journal, earlier));
    }

    pub fn pause(&self, why: Interruption) {
        self.update(|books| {
            books.paused = true;
            books.era += 1;
            books.leases.clear();
            books.connections.values().chain(books.requests.values()).for_each(|live| live.interrupt(why));
        });
    }

    pub fn resume(&self) {
        self.update(|books| books.paused = false);
    }

    /// Cancels a request, or a connection with its request. False if nothing live has the ID.
    pub fn revoke(&self, id: &str) -> bool {
        self.update(|books| {
            let is_named = |(number, live): &(&u64, &Live)| {
                live.connection.iter().chain([*number]).any(|number| self.id_of(*number) == id)
            };
            let named = books.connections.iter().chain(&books.requests).filter(is_named);
            let is_live = named.map(|(_, live)| live.interrupt(Interruption::Revoked)).count() > 0;
            if is_live {
                books.leases.clear();
            }
            is_live
        })
    }

    /// Denies the request with this ID, or each, if it waits for the person. False if the ID names none that does.
    pub fn deny(&self, id: Option<&str>) -> bool {
        self.each_waiting(id, |live| live.interrupt(Interruption::Denied)) > 0 || id.is_none()
    }

    /// Lets a request leave its place in the queue. False if none with the ID waits.
    pub fn call_for(&self, id: &str) -> bool {
        self.each_waiting(Some(id), |live| _ = live.called_for.set(())) > 0
    }

    /// While it is spared, a reload that keeps leases doesn't cancel the request.
    pub fn spare(&self, id: &str, is_spared: bool) {
        self.read(|books| {
            let named = books.requests.iter_mut().filter(|(number, _)| self.id_of(**number) == id);
            named.for_each(|(_, live)| live.is_spared = is_spared);
        });
    }

    pub fn refused(&self, id: Option<&str>) -> Vec<Refused> {
        self.read(|books| books.refusals.list(id, &books.policy))
    }

    pub fn proposal_for_refused(&self, id: &str, number: usize) -> Option<Proposal> {
        self.read(|books| books.refusals.proposal(id, number, &books.policy))
    }

    fn each_waiting(&self, id: Option<&str>, act: impl Fn(&Live)) -> usize {
        self.update(|books| {
            let is_named = |number: u64| id.is_none_or(|id| self.id_of(number) == id);
            let waiting = books.requests.iter().filter(|(number, live)| live.state.is_waiting() && is_named(**number));
            waiting.map(|(_, live)| act(live)).count()
        })
    }

    pub fn spend_lease(&self, offer: Option<&Offer>) -> bool {
        offer.is_some_and(|offer| self.update(|books| books.leases.spend(offer)))
    }

    pub fn grant_lease(&self, offer: Offer, answered_under: LockState) -> bool {
        self.update(|books| {
            let id = self.id_of(books.next_number());
            books.leases.grant(id, offer, 1, answered_under, self.lock_state())
        })
    }

    /// Whether all of them stand.
    pub fn grant_ahead(&self, offers: impl Iterator<Item = Offer>, asked_under: LockState) -> bool {
        let grant = |books: &mut Books, offer| {
            let id = self.id_of(books.next_number());
            books.leases.grant(id, offer, 0, asked_under, self.lock_state())
        };
        self.update(|books| offers.filter(|offer| !grant(books, offer.clone())).count() == 0)
    }

    pub fn clear_leases(&self) {
        self.update(|books| books.leases.clear());
    }

    /// False if no lease has the ID.
    pub fn clear_lease(&self, id: &str) -> bool {
        self.update(|books| books.leases.remove(id))
    }

    /// Waits until each cancelled request has been stopped and recorded.
    pub async fn settled(&self) {
        self.wait_until(|books| books.requests.values().all(|live| live.cancel.get().is_none())).await;
    }

    /// Waits until some request is live.
    pub async fn busy(&self) {
        self.wait_until(|books| !books.requests.is_empty()).await;
    }

    /// Waits for a change, and then for no request to be live when `rest` has passed.
    pub async fn rested(&self, rest: Duration) {
        loop {
            let _ = self.changes.subscribe().changed().await;
            tokio::time::sleep(rest).await;
            if self.books.borrow().requests.is_empty() {
                return;
            }
        }
    }

    pub(super) fn id_of(&self, number: u64) -> String {
        format!("{}-{number}", self.id)
    }

    pub(super) fn record(&self, number: u64, live: &Live, stop: Option<&Stop>) -> Record {
        let mut record = Record::new(self.id_of(number), live.kind, live.state, live.started);
        record.connection = live.connection.map(|number| self.id_of(number));
        record.session.clone_from(&self.label);
        record.session_id.clone_from(&self.id);
        live.stamp(stop, &mut record);
        record
    }

    /// Every use of the books ends stale leases first, so none depends on a timer or on being told in time.
    pub(super) fn read<T>(&self, look: impl FnOnce(&mut Books) -> T) -> T {
        let mut books = self.books.borrow_mut();
        books.leases.prune(|| (lend_platform::elapsed_with_sleep(), self.lock_state()));
        look(&mut books)
    }

    pub(super) fn update<T>(&self, change: impl FnOnce(&mut Books) -> T) -> T {
        let result = self.read(change);
        // Fails only when nobody watches.
        let _ = self.changes.send(());
        result
    }

    pub(super) async fn wait_until(&self, holds: impl Fn(&Books) -> bool) {
        let _ = self.changes.subscribe().wait_for(|()| holds(&self.books.borrow())).await;
    }
}
