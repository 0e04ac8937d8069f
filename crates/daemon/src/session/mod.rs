//! Starting and stopping a session.

mod config;
mod core;
mod serve;
mod sockets;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};

use tokio::sync::oneshot;

pub use self::config::{DEFAULT_APPROVAL_TIMEOUT, DEFAULT_COMMAND_TIMEOUT, Placement, SessionConfig};
pub use self::core::Core;
pub use self::sockets::Sockets;
use crate::{Reviewer, StartError};

/// A running session. It has a thread to itself, so its state needs no locks and its steps can't race.
/// Dropping it starts the same clean end that [`Session::stop`] waits for.
pub struct Session {
    socket: PathBuf,
    wrapper: Arc<Wrapper>,
    keep_running: oneshot::Sender<()>,
    stopped: oneshot::Receiver<()>,
}

/// What `lend ssh` or `lend run` and its session tell each other. A pid of 0 is no process.
#[derive(Default)]
struct Wrapper {
    child: AtomicI32,
    trusted_ssh: AtomicI32,
    login_blocked: AtomicBool,
    login_admitted: AtomicBool,
}

impl Session {
    pub async fn start(config: SessionConfig, reviewer: Arc<dyn Reviewer>) -> Result<Self, StartError> {
        let failed = |cause| StartError::Io { action: "start the session".to_owned(), cause };
        let wrapper = Arc::<Wrapper>::default();
        let (report_start, started) = oneshot::channel();
        let (keep_running, stop) = oneshot::channel();
        let (report_stop, stopped) = oneshot::channel::<()>();

        let shared = wrapper.clone();
        let thread = std::thread::Builder::new().name("session".to_owned()).spawn(move || {
            let _until_stopped = report_stop;
            match tokio::runtime::Builder::new_current_thread().enable_all().build_local(Default::default()) {
                Ok(runtime) => {
                    runtime.block_on(serve::run(config, reviewer, shared, report_start, stop));
                    // A Keychain dialog may be holding a blocking thread.
                    runtime.shutdown_background();
                }
                Err(error) => drop(report_start.send(Err(failed(error)))),
            }
        });
        thread.map_err(failed)?;
        let socket = started.await.map_err(|_| failed(io::Error::other("its thread ended")))??;
        Ok(Self { socket, wrapper, keep_running, stopped })
    }

    pub fn socket(&self) -> &Path {
        &self.socket
    }

    /// The wrapper's child.
    pub fn adopt_child(&self, pid: i32) {
        self.wrapper.child.store(pid, Ordering::SeqCst);
    }

    /// Call it once the child has been waited for: its pid may then go to any process.
    pub fn release_child(&self) {
        self.wrapper.child.store(0, Ordering::SeqCst);
        self.wrapper.trusted_ssh.store(0, Ordering::SeqCst);
    }

    /// Only for an ssh that binds each connection it makes to this socket: OpenSSH 8.9 or later, with
    /// no remote forward that could lead here.
    pub fn trust_ssh(&self, pid: i32) {
        self.wrapper.trusted_ssh.store(pid, Ordering::SeqCst);
    }

    /// Whether the policy withheld a key from the child's own login, and admitted no other.
    pub fn policy_blocked_login(&self) -> bool {
        self.wrapper.login_blocked.load(Ordering::SeqCst) && !self.wrapper.login_admitted.load(Ordering::SeqCst)
    }

    /// Cancels all work, records it, and removes the sockets.
    pub async fn stop(self) {
        drop(self.keep_running);
        let _ = self.stopped.await;
    }
}
