//! Starting and stopping a session.

mod config;
mod serve;
mod sockets;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{oneshot, watch};

pub use self::config::{Placement, SessionConfig};
use crate::approval::Reviewer;
use crate::error::StartError;
use crate::wrapper::Wrapper;

/// A thread that has run a lane's job goes soon after, so that an idle daemon has none.
const SPARE_THREAD_LIFE: Duration = Duration::from_millis(500);

/// A running session. It has a thread to itself, so its state needs no locks and its steps can't race.
/// Dropping it starts the same clean end that [`Session::stop`] waits for.
pub struct Session {
    pub socket: PathBuf,
    pub wrapper: Arc<Wrapper>,
    keep_running: oneshot::Sender<()>,
    /// Closed when the thread ends.
    cause_of_end: watch::Receiver<Option<String>>,
}

impl Session {
    pub async fn start(config: SessionConfig, reviewer: Arc<dyn Reviewer>) -> Result<Self, StartError> {
        let failed = |cause| StartError::failed("start the session", cause);
        let wrapper = Arc::<Wrapper>::default();
        let (report_start, mut started) = tokio::sync::mpsc::unbounded_channel();
        let (keep_running, stop) = oneshot::channel();
        let (report_end, cause_of_end) = watch::channel(Some("its thread crashed".to_owned()));

        let shared = wrapper.clone();
        let thread = std::thread::Builder::new().name("session".to_owned()).spawn(move || {
            let mut builder = tokio::runtime::Builder::new_current_thread();
            let runtime = builder.enable_all().thread_keep_alive(SPARE_THREAD_LIFE).build_local(Default::default());
            let ran = runtime.map_err(failed).and_then(|runtime| {
                let report = |socket| drop(report_start.send(Ok(socket)));
                let ran = runtime.block_on(serve::run(config, reviewer, shared, report, stop));
                // A Keychain dialog or a dead mount may be holding a thread.
                runtime.shutdown_background();
                ran
            });
            match ran {
                Ok(cause) => drop(report_end.send(cause)),
                Err(error) => drop(report_start.send(Err(error))),
            }
        });
        thread.map_err(failed)?;
        let socket = started.recv().await.ok_or_else(|| failed(io::Error::other("its thread ended")))??;
        Ok(Self { socket, wrapper, keep_running, cause_of_end })
    }

    /// Finishes once the session has ended, with the cause if it ended itself.
    pub fn ended(&self) -> impl Future<Output = Option<String>> + Send + use<> {
        let mut cause = self.cause_of_end.clone();
        async move {
            while cause.changed().await.is_ok() {}
            cause.borrow().clone()
        }
    }

    /// Cancels all work, records it, and removes the sockets.
    pub async fn stop(self) {
        let ended = self.ended();
        drop(self.keep_running);
        ended.await;
    }
}
