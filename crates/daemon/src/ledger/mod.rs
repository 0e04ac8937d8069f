//! A session's state: what is live, what is leased, what is counted and what has ended.

mod activity;
mod cancel;
mod connected;
mod history;
mod leases;
mod quota;
mod status;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use jiff::Timestamp;
use lend_platform::LockState;
use lend_policy::Policy;
use lend_protocol::record::{Kind, Record, State};
use tokio::sync::watch;

pub use activity::Activity;
use cancel::Cancel;
pub use cancel::Interruption;
pub use connected::Connected;
use history::History;
use leases::Leases;
pub use leases::{Coverage, Offer, Target};
pub use quota::QuotaRule;
use quota::Quotas;

use crate::describe::Describe;
use crate::journal::Journal;
use crate::provenance::Provenance;

pub struct Ledger {
    pub label: String,
    pub id: String,
    books: RefCell<Books>,
    lock: watch::Receiver<LockState>,
    /// Marked at each change, for whoever watches.
    changes: watch::Sender<()>,
}

struct Books {
    policy: Rc<Policy>,
    paused: bool,
    last_number: u64,
    connections: BTreeMap<u64, Live>,
    requests: BTreeMap<u64, Live>,
    leases: Leases,
    quotas: Quotas,
    history: History,
}

/// A connection or request that hasn't ended.
struct Live {
    record: Record,
    provenance: Rc<Provenance>,
    /// Set once the policy has admitted the request.
    case: Option<Rc<dyn Describe>>,
    cancel: Rc<Cancel>,
}

impl Ledger {
    pub fn new(label: String, id: String, lock: watch::Receiver<LockState>) -> Rc<Self> {
        let books = Books {
            policy: Rc::new(Policy::deny_all()),
            paused: false,
            last_number: 0,
            connections: BTreeMap::new(),
            requests: BTreeMap::new(),
            leases: Leases::default(),
            quotas: Quotas::default(),
            history: History::default(),
        };
        Rc::new(Self { label, id, books: RefCell::new(books), lock, changes: watch::Sender::new(()) })
    }

    pub fn policy(&self) -> Rc<Policy> {
        self.books.borrow().policy.clone()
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

    /// Puts a policy in force. Counts stay; leases and waiting requests belonged to the old one.
    pub fn adopt_policy(&self, policy: Policy, journal: Option<Rc<Journal>>) {
        self.update(|books| {
            books.policy = Rc::new(policy);
            books.history.set_journal(journal);
            books.leases.clear();
            let unapproved = books.requests.values().filter(|live| live.record.allowed_by.is_none());
            unapproved.for_each(|live| live.cancel.set(Interruption::Reloaded));
        });
    }

    pub fn journal(&self) -> Option<Rc<Journal>> {
        self.books.borrow().history.journal()
    }

    pub fn pause(&self, why: Interruption) {
        self.update(|books| {
            books.paused = true;
            books.leases.clear();
            books.connections.values().chain(books.requests.values()).for_each(|live| live.cancel.set(why));
        });
    }

    pub fn resume(&self) {
        self.update(|books| books.paused = false);
    }

    /// Cancels a request, or a connection with its request. False if nothing live has the ID.
    pub fn revoke(&self, id: &str) -> bool {
        self.update(|books| {
            let is_named = |live: &&Live| live.record.id == id || live.record.connection.as_deref() == Some(id);
            let named: Vec<&Live> =
                books.connections.values().chain(books.requests.values()).filter(is_named).collect();
            named.iter().for_each(|live| live.cancel.set(Interruption::Revoked));
            if !named.is_empty() {
                books.leases.clear();
            }
            !named.is_empty()
        })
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
        self.wait_until(|books| books.requests.values().all(|live| !live.cancel.is_set())).await;
    }

    /// Hands the journal what it still lacks, and lets it go.
    pub fn close_history(&self) {
        self.update(|books| books.history.set_journal(None));
    }

    /// Every use of the books ends stale leases first, so none depends on a timer or on being told in time.
    fn read<T>(&self, look: impl FnOnce(&mut Books) -> T) -> T {
        let mut books = self.books.borrow_mut();
        books.leases.prune(|| (lend_platform::elapsed_with_sleep(), self.lock_state()));
        look(&mut books)
    }

    fn update<T>(&self, change: impl FnOnce(&mut Books) -> T) -> T {
        let result = self.read(change);
        self.changes.send_replace(());
        result
    }

    async fn wait_until(&self, holds: impl Fn(&Books) -> bool) {
        let _ = self.changes.subscribe().wait_for(|()| holds(&self.books.borrow())).await;
    }

    fn next_id(&self, books: &mut Books) -> (u64, String) {
        books.last_number += 1;
        (books.last_number, format!("{}-{}", self.id, books.last_number))
    }

    fn new_live(&self, id: String, kind: Kind, state: State, provenance: Rc<Provenance>) -> Live {
        let mut record = Record::new(id, kind, state, Timestamp::now());
        record.session.clone_from(&self.label);
        record.session_id.clone_from(&self.id);
        provenance.stamp(&mut record);
        Live { record, provenance, case: None, cancel: Rc::default() }
    }
}
