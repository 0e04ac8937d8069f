//! Notices the end of a requester's input without reading it, since a pipelined request may come first.

use std::io;
use std::os::fd::{AsFd, OwnedFd};

use lend_protocol::refusal::RefusalCode;
use tokio::io::Interest;
use tokio::net::UnixStream;

use crate::body::Body;
use crate::stop::Stop;

/// Costs no system call while the requester is silent.
pub async fn of(body: &Body) -> Stop {
    match body.input.get_ref().ready(Interest::READABLE).await {
        Ok(ready) if !ready.is_read_closed() => detached(body).await,
        _ => Stop::disconnected(),
    }
}

/// Watches a copy of the descriptor, which leaves the stream free to be read.
pub fn detached(body: &Body) -> impl Future<Output = Stop> + use<> {
    let copy = body.input.get_ref().as_ref().as_fd().try_clone_to_owned();
    async move {
        match wait_for_close(copy).await {
            Ok(()) => Stop::disconnected(),
            Err(error) => Stop::new(RefusalCode::Busy, format!("the connection couldn't be watched: {error}")),
        }
    }
}

async fn wait_for_close(copy: io::Result<OwnedFd>) -> io::Result<()> {
    let copy = UnixStream::from_std(copy?.into())?;
    while !copy.ready(Interest::READABLE).await?.is_read_closed() {
        // Reporting "would block" makes the copy wait for the next event, with the data left unread.
        let _ = copy.try_io(Interest::READABLE, || Err::<(), _>(io::ErrorKind::WouldBlock.into()));
    }
    Ok(())
}
