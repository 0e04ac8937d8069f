//! Notices the end of a requester's input without reading it, since a pipelined request may come first.

use std::io;
use std::os::fd::AsFd;

use lend_protocol::frame::FrameReader;
use lend_protocol::refusal::RefusalCode;
use tokio::io::Interest;
use tokio::net::UnixStream;
use tokio::net::unix::OwnedReadHalf;

use crate::stop::Stop;

/// Costs no system call while the requester is silent.
pub async fn of(input: &FrameReader<OwnedReadHalf>) -> Stop {
    match input.get_ref().ready(Interest::READABLE).await {
        Ok(ready) if !ready.is_read_closed() => detached(input).await,
        _ => Stop::disconnected(),
    }
}

pub fn detached(input: &FrameReader<OwnedReadHalf>) -> impl Future<Output = Stop> + use<> {
    let watch = Watch::new(input);
    async move { watch.ended().await }
}

/// Watches a copy of the descriptor, which leaves the stream free to be read.
pub struct Watch(io::Result<UnixStream>);

impl Watch {
    pub fn new(input: &FrameReader<OwnedReadHalf>) -> Self {
        let copy = input.get_ref().as_ref().as_fd().try_clone_to_owned();
        Self(copy.and_then(|copy| UnixStream::from_std(copy.into())))
    }

    pub fn is_watching(&self) -> bool {
        self.0.is_ok()
    }

    pub async fn ended(&self) -> Stop {
        let unwatched =
            |error: &io::Error| Stop::new(RefusalCode::Busy, format!("the connection couldn't be watched: {error}"));
        match &self.0 {
            Ok(copy) => wait_for_close(copy).await.map_or_else(|error| unwatched(&error), |()| Stop::disconnected()),
            Err(error) => unwatched(error),
        }
    }
}

async fn wait_for_close(copy: &UnixStream) -> io::Result<()> {
    while !copy.ready(Interest::READABLE).await?.is_read_closed() {
        // Reporting "would block" makes the copy wait for the next event, with the data left unread.
        let _ = copy.try_io(Interest::READABLE, || Err::<(), _>(io::ErrorKind::WouldBlock.into()));
    }
    Ok(())
}
