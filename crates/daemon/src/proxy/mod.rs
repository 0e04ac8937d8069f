//! The proxy socket. Every byte that arrives here is hostile.

mod connection;
mod hangup;
mod origin;
mod turn_away;

use std::rc::Rc;
use std::sync::Arc;

use lend_protocol::frame::{FrameReader, FrameWriter};
use lend_protocol::message::EXTENSION_FAILURE;
use lend_protocol::refusal::Refusal;
use nix::sys::resource::{Resource, getrlimit};
use tokio::sync::Semaphore;
use tokio_util::task::TaskTracker;

use crate::accept_own_user;
use crate::session::{Core, Sockets};

const MAX_BUFFERED_BYTES: usize = 8 << 20;
const MAX_CONNECTIONS: usize = 1024;
/// A connection can take three descriptors. The fourth keeps a flood from shutting out `lend pause`.
const DESCRIPTORS_PER_CONNECTION: u64 = 4;

/// Accepts for ever. `tasks` has each connection until it has closed.
pub async fn serve(core: &Rc<Core>, sockets: &Sockets, tasks: &TaskTracker) {
    let budget = Arc::new(Semaphore::new(MAX_BUFFERED_BYTES));
    let descriptors = getrlimit(Resource::RLIMIT_NOFILE).map_or(u64::MAX, |(soft, _)| soft);
    let limit = (descriptors / DESCRIPTORS_PER_CONNECTION).min(MAX_CONNECTIONS as u64) as usize;
    // For connections that are only being told why not. With no room here, they are closed untold.
    let doorway = Arc::new(Semaphore::new(limit / 4));
    loop {
        let (stream, peer) = accept_own_user(&sockets.proxy).await;
        if let Err(cause) = sockets.check() {
            return tracing::error!("{cause}");
        }
        let (reader, writer) = stream.into_split();
        let (mut reader, writer) = (FrameReader::new(reader), FrameWriter::new(writer));
        reader.set_budget(Some(budget.clone()));
        match core.ledger.connect(origin::of_peer(core, peer), limit) {
            Ok(connected) => {
                tasks.spawn_local(connection::serve(core.clone(), connected, reader, writer));
            }
            Err(code) => {
                if let Ok(place) = doorway.clone().try_acquire_owned() {
                    tasks.spawn_local(turn_away::turn_away(reader, writer, code, place));
                }
            }
        }
    }
}

/// The body that refuses one of Lend's extensions.
fn extension_refusal(refusal: &Refusal, wants_reasons: bool) -> Vec<u8> {
    let mut body = vec![EXTENSION_FAILURE];
    if wants_reasons {
        body.extend(serde_json::to_vec(refusal).unwrap_or_default());
    }
    body
}
