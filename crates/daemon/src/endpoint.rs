//! The sockets that requests arrive at. Whoever connects to one starts with its provenance.

use tokio::net::{UnixListener, UnixStream};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use crate::listener::accept_own_user;
use crate::provenance::Provenance;

pub type Arrival = (UnixStream, Provenance);

/// Passes each connection on, until it is dropped.
pub struct Endpoint {
    _accepting: AbortOnDropHandle<()>,
}

impl Endpoint {
    pub fn open(listener: UnixListener, provenance: Provenance, arrivals: mpsc::Sender<Arrival>) -> Self {
        let accepting = tokio::task::spawn_local(async move {
            loop {
                let (stream, peer) = accept_own_user(&listener).await;
                let peer_path = peer.pid.and_then(lend_platform::process_path);
                let provenance = Provenance { peer_pid: peer.pid, peer_path, ..provenance.clone() };
                let _ = arrivals.send((stream, provenance)).await;
            }
        });
        Self { _accepting: AbortOnDropHandle::new(accepting) }
    }
}
