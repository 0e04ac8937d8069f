//! The records that wait for the writer's thread.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use lend_protocol::record::Record;

use super::JournalError;

pub const MAX_WAITING: usize = 4096;
const MAX_BATCH: usize = 512;
/// After a write, records gather for this long, so that a busy daemon makes few large writes.
const GATHER: Duration = Duration::from_millis(5);
/// Runs only while records wait after a failure: a daemon with nothing to write has no timer.
const RETRY: Duration = Duration::from_secs(1);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(3);

pub struct Backlog {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// A record stays here until it is on disk.
    waiting: VecDeque<Arc<Record>>,
    failure: Option<String>,
    dropped: u64,
    closing: bool,
    finished: bool,
}

impl Backlog {
    pub fn new(failure: Option<String>) -> Self {
        Self { state: Mutex::new(State { failure, ..State::default() }), changed: Condvar::new() }
    }

    pub fn push(&self, record: Arc<Record>) {
        let mut state = self.state();
        // Refusals leave half of the room to other records.
        if state.waiting.len() >= if record.is_refusal() { MAX_WAITING / 2 } else { MAX_WAITING } {
            state.dropped += 1;
            return;
        }
        state.waiting.push_back(record);
        if state.waiting.len() == 1 {
            self.changed.notify_all();
        }
    }

    pub fn error(&self) -> Option<String> {
        let state = self.state();
        let failure = state.failure.clone().map(|failure| match state.waiting.len() {
            0 => failure,
            waiting => format!("{failure} ({} waiting to be written)", records(waiting as u64)),
        });
        let loss = (state.dropped > 0).then(|| format!("{} dropped from the journal", records(state.dropped)));
        failure.into_iter().chain(loss).reduce(|failure, loss| format!("{failure}; {loss}"))
    }

    /// The writer's thread. `write` returns how many of a batch it wrote.
    pub fn drain(&self, write: impl Fn(&[Arc<Record>]) -> Result<usize, JournalError>, on_error_change: impl Fn()) {
        let mut reported = self.error();
        while let Some((batch, closing)) = self.next_batch() {
            let outcome = write(&batch);
            let pause = self.settle(&outcome);
            let error = self.error();
            if closing && outcome.is_err() {
                break;
            }
            if error != reported && !closing {
                reported = error;
                on_error_change();
            }
            drop(self.changed.wait_timeout_while(self.state(), pause, |state| !state.closing));
        }
        self.state().finished = true;
        self.changed.notify_all();
    }

    /// Gives the writer one last try, and says what it had to leave.
    pub fn close(&self) {
        let mut state = self.state();
        state.closing = true;
        self.changed.notify_all();
        let waited = self.changed.wait_timeout_while(state, CLOSE_TIMEOUT, |state| !state.finished);
        let (state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        let lost = state.waiting.len() as u64 + state.dropped;
        if lost > 0 {
            let cause = state.failure.as_deref().unwrap_or("it couldn't be written in time");
            tracing::error!("{} never reached the journal: {cause}", records(lost));
        }
    }

    fn next_batch(&self) -> Option<(Vec<Arc<Record>>, bool)> {
        let waited = self.changed.wait_while(self.state(), |state| state.waiting.is_empty() && !state.closing);
        let state = waited.unwrap_or_else(PoisonError::into_inner);
        let batch: Vec<_> = state.waiting.iter().take(MAX_BATCH).cloned().collect();
        (!batch.is_empty()).then_some((batch, state.closing))
    }

    /// Takes note of a write, and returns how long to wait before the next.
    fn settle(&self, outcome: &Result<usize, JournalError>) -> Duration {
        let mut state = self.state();
        match outcome {
            Ok(written) => {
                state.waiting.drain(..*written);
                state.failure = None;
                if state.waiting.len() < MAX_BATCH { GATHER } else { Duration::ZERO }
            }
            Err(error) => {
                state.failure = Some(error.to_string());
                RETRY
            }
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn records(count: u64) -> String {
    format!("{count} {}", if count == 1 { "record" } else { "records" })
}
