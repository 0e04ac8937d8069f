//! A session's link to its machine.

use std::future::pending;
use std::sync::Arc;

use lend_link::{Dialing, Keeper};
use lend_platform::{LockState, Network};
use lend_protocol::control::MachineStatus;
use lend_protocol::ssh::Bindings;
use tokio::sync::{mpsc, watch};

use crate::endpoint::Arrival;
use crate::ledger::Ledger;
use crate::provenance::{LinkOrigin, Provenance};

pub struct Machine {
    dialing: Dialing,
    pub provenance: Provenance,
    pub keeper: Keeper,
}

impl Machine {
    /// `seed` makes the key that signs the forwarding binding, and is then forgotten.
    pub fn new(dialing: Dialing, seed: [u8; 32]) -> Self {
        let (binding, bindings) = Bindings::forwarded_by(&seed);
        let origin = LinkOrigin { name: dialing.machine.clone(), way: dialing.way.clone(), binding, bindings };
        let provenance = Provenance { machine: Some(Arc::new(origin)), ..Provenance::default() };
        Self { dialing, provenance, keeper: Keeper::default() }
    }

    pub fn status(&self) -> MachineStatus {
        let report = self.keeper.report.borrow();
        MachineStatus { name: self.dialing.machine.clone(), state: report.state, problem: report.problem.clone() }
    }

    /// Never returns.
    pub async fn keep_linked(
        &self,
        ledger: &Ledger,
        mut lock: watch::Receiver<LockState>,
        arrivals: mpsc::Sender<Arrival>,
    ) {
        let laptop = nix::unistd::gethostname().unwrap_or_default();
        let arrive = async |stream| drop(arrivals.send((stream, self.provenance.clone())).await);
        let showing = async {
            let (mut reports, mark_change) = (self.keeper.report.subscribe(), ledger.change_marker());
            while reports.changed().await.is_ok() {
                mark_change();
            }
        };
        // The lock's watcher also reports each sleep and wake.
        let waking = async {
            while lock.changed().await.is_ok() {
                self.keeper.doubt();
            }
        };
        let roaming = async {
            let Ok(mut network) = Network::watch() else { return pending::<()>().await };
            loop {
                network.changed().await;
                self.keeper.note_move();
            }
        };
        let laptop = laptop.to_string_lossy();
        tokio::join!(self.keeper.run(&self.dialing, &ledger.id, &laptop, arrive), showing, waking, roaming);
    }
}
