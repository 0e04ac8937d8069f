//! The ledger as the control socket shows it.

use lend_platform::LockState;
use lend_protocol::control::{Entry, Status};
use lend_protocol::prompt::Description;
use lend_protocol::record::Kind;
use lend_protocol::text::Text;
use tokio::sync::watch;

use super::{Books, Ledger, Live};
use crate::describe;

impl Ledger {
    /// With `seen`, the status has the records after that serial number, which is moved past them.
    pub fn status(&self, seen: Option<&mut u64>) -> Status {
        self.read(|books| {
            let open_connections = books.connections.iter().filter(|(_, live)| !live.cancel.is_set());
            let mut live: Vec<_> = open_connections.chain(&books.requests).collect();
            live.sort_by_key(|(number, _)| **number);
            let signatures = books.quotas.statuses(&books.policy);
            let journal = books.history.journal();
            Status {
                session: self.label.clone(),
                session_id: self.id.clone(),
                paused: books.paused,
                lease_tracking: self.lock_state().tracking,
                locked: self.lock_state().locked,
                active: live.into_iter().map(|(_, live)| books.entry(live)).collect(),
                history: seen.map(|seen| books.history.since(seen)),
                leases: books.leases.statuses(),
                signature_uses: signatures
                    .iter()
                    .map(|quota| (quota.fingerprint.clone(), quota.used.saturating_add(quota.reserved)))
                    .collect(),
                signatures,
                policy: books.policy.file().map(|path| path.display().to_string()),
                journal: journal.as_ref().map(|journal| journal.path().display().to_string()),
                history_error: journal.and_then(|journal| journal.error()),
                ..Status::default()
            }
        })
    }

    pub fn watch(&self) -> Changes<'_> {
        let mut lock = self.lock.clone();
        lock.mark_unchanged();
        Changes { ledger: self, books: self.changes.subscribe(), lock }
    }
}

pub struct Changes<'a> {
    ledger: &'a Ledger,
    books: watch::Receiver<()>,
    lock: watch::Receiver<LockState>,
}

impl Changes<'_> {
    /// Waits until the status may differ. It sets a timer only while a lease counts down.
    pub async fn next(&mut self) {
        let lease_ends = self.ledger.books.borrow().leases.time_to_next_end();
        tokio::select! {
            _ = self.books.changed() => {}
            Ok(()) = self.lock.changed() => {}
            () = tokio::time::sleep(lease_ends.unwrap_or_default()), if lease_ends.is_some() => {}
        }
    }
}

impl Books {
    pub(super) fn describe(&self, live: &Live) -> Option<Description> {
        let case = live.case.as_deref()?;
        Some(describe::request(case, &live.record, &live.provenance, &|key| self.quotas.taken(key)))
    }

    fn entry(&self, live: &Live) -> Entry {
        let description = self.describe(live);
        let summary = match &live.case {
            Some(case) => case.summary(),
            None if live.record.kind == Kind::Connection => describe::peer_process(&live.provenance),
            None => Text::new("A new request"),
        };
        Entry {
            abridged: false,
            record: live.record.clone(),
            summary,
            caller: live.case.as_ref().and_then(|case| case.caller()).and_then(describe::caller_line),
            info: description.as_ref().map(ToString::to_string),
            description,
        }
    }
}
