//! Keeps a link up: it dials again after a failure, but never in a way that keeps asking the person.

use std::cell::Cell;
use std::time::Duration;

use lend_protocol::control::LinkState;
use tokio::net::UnixStream;
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep, timeout};

use crate::ends::{doubted, laptop_end};
use crate::{Dialing, Failure};

const FIRST_DELAY: Duration = Duration::from_millis(250);
const LONGEST_DELAY: Duration = Duration::from_secs(60);
/// A link that lasts this long has worked.
const SETTLED: Duration = Duration::from_secs(30);
/// Each login is a signature, for which some agents ask.
const MAX_BRIEF_LOGINS: u32 = 10;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Report {
    pub state: LinkState,
    pub problem: Option<String>,
}

#[derive(Default)]
pub struct Keeper {
    pub report: watch::Sender<Report>,
    doubts: watch::Sender<()>,
    resumed: Notify,
    moves: watch::Sender<()>,
    started: Cell<Option<Instant>>,
}

impl Keeper {
    /// For a wake: tests the link now, or dials now.
    pub fn doubt(&self) {
        self.doubts.send_replace(());
    }

    /// The same for a change of network, which also starts a login afresh.
    pub fn note_move(&self) {
        self.moves.send_replace(());
        self.doubt();
    }

    /// As for a wake, and also after the retries have stopped.
    pub fn reconnect(&self) {
        self.resumed.notify_waiters();
        self.doubt();
    }

    /// Never returns. Each of the link's connections goes to `arrive`.
    pub async fn run(&self, dialing: &Dialing, token: &str, laptop: &str, arrive: impl AsyncFn(UnixStream)) {
        self.keep_trying(async || {
            let linked = dialing.with_shell::<()>(async |mut shell| {
                let (doubts, mut moves) = (self.doubts.subscribe(), self.moves.subscribe());
                // A login that began on another network may hang until its time is up.
                let report = tokio::select! {
                    report = dialing.log_in(&mut shell) => report?,
                    () = async { sleep(Duration::from_secs(1)).await; doubted(&mut moves).await } => {
                        return Err(Failure::passing("The network changed during the login."));
                    }
                };
                self.started.set(Some(Instant::now()));
                dialing.install_if_needed(&mut shell, &report).await?;
                shell.start_end(token, laptop).await?;
                let note_holder = |holder| match holder {
                    None => self.set(LinkState::Connected, None),
                    Some(name) => {
                        let problem = format!("Another link, from {name}, has this account. This one follows it.");
                        self.set(LinkState::Waiting, Some(problem));
                    }
                };
                Err(laptop_end((shell.input, shell.output), doubts, &arrive, note_holder).await.into())
            });
            linked.await
        })
        .await;
    }

    pub(crate) async fn keep_trying(&self, mut attempt: impl AsyncFnMut() -> Result<(), Failure>) {
        let (mut delay, mut brief_logins) = (FIRST_DELAY, 0);
        loop {
            let mut doubts = self.doubts.subscribe();
            let Err(mut failure) = attempt().await else { continue };
            match self.started.take() {
                Some(since) if since.elapsed() >= SETTLED => (delay, brief_logins) = (FIRST_DELAY, 0),
                _ => brief_logins += u32::from(failure.has_logged_in),
            }
            if brief_logins == MAX_BRIEF_LOGINS {
                failure = Failure::lasting(format!("The link ended soon after each of ten logins.\n{failure}"));
            }
            if failure.is_final {
                self.set(LinkState::Stopped, Some(failure.cause));
                self.resumed.notified().await;
                self.set(LinkState::Connecting, None);
                (delay, brief_logins) = (FIRST_DELAY, 0);
            } else {
                self.set(LinkState::Retrying, Some(failure.cause));
                let is_doubted = timeout(delay, doubted(&mut doubts)).await.is_ok();
                delay = if is_doubted { FIRST_DELAY } else { (2 * delay).min(LONGEST_DELAY) };
            }
        }
    }

    fn set(&self, state: LinkState, problem: Option<String>) {
        let report = Report { state, problem };
        self.report.send_if_modified(|before| std::mem::replace(before, report.clone()) != report);
    }
}
