use std::io;

use futures_util::future::{FutureExt, select_all};
use nix::sys::signal::Signal;
use tokio::signal::unix::{self, SignalKind};

/// The signals that ask a program to end.
pub const ENDING: [Signal; 4] = [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP, Signal::SIGQUIT];

/// Signals that are caught from now on, and kept until asked for.
pub struct Signals(Vec<(Signal, unix::Signal)>);

impl Signals {
    pub fn catch(signals: impl IntoIterator<Item = Signal>) -> io::Result<Self> {
        let catch = |signal| Ok((signal, unix::signal(SignalKind::from_raw(signal as i32))?));
        signals.into_iter().map(catch).collect::<io::Result<_>>().map(Self)
    }

    pub async fn next(&mut self) -> Signal {
        let arrivals = self.0.iter_mut().map(|(signal, stream)| Box::pin(stream.recv().map(|_| *signal)));
        select_all(arrivals).await.0
    }
}
