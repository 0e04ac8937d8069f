//! The sockets that requests arrive at. Whoever connects to one starts with its provenance.

use tokio::net::{UnixListener, UnixStream};
use tokio::sync::mpsc;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::listener::accept_own_user;
use crate::provenance::Provenance;

pub type Arrival = (UnixStream, Provenance);

/// Passes each connection on, until it is dropped. Those that are open then take no further request.
pub struct Endpoint {
    _open: DropGuard,
}

impl Endpoint {
    pub fn open(listener: UnixListener, provenance: Provenance, arrivals: mpsc::Sender<Arrival>) -> Self {
        let gone = CancellationToken::new();
        let provenance = Provenance { endpoint_gone: gone.clone(), ..provenance };
        tokio::task::spawn_local(gone.clone().run_until_cancelled_owned(async move {
            loop {
                let (stream, peer) = accept_own_user(&listener).await;
                let peer_path = peer.pid.and_then(lend_platform::process_path);
                let provenance = Provenance { peer_pid: peer.pid, peer_path, ..provenance.clone() };
                let _ = arrivals.send((stream, provenance)).await;
            }
        }));
        Self { _open: gone.drop_guard() }
    }
}
