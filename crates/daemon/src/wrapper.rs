//! What `lend ssh` or `lend run` and its session tell each other.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI32};

use crate::provenance::Provenance;

/// A pid of 0 is no process.
#[derive(Default)]
pub struct Wrapper {
    child: AtomicI32,
    is_trusted: AtomicBool,
    login_blocked: AtomicBool,
    login_admitted: AtomicBool,
}

impl Wrapper {
    pub fn adopt_child(&self, pid: i32) {
        self.child.store(pid, SeqCst);
    }

    /// Call it once the child has been waited for: its pid may then go to any process.
    pub fn release_child(&self) {
        self.child.store(0, SeqCst);
    }

    /// Only for a child that binds each connection it makes to this socket: OpenSSH 8.9 or later, with
    /// no remote forward that could lead here.
    pub fn trust_child(&self) {
        self.is_trusted.store(true, SeqCst);
    }

    /// Whether the policy withheld a key from the child's own login, and admitted no other.
    pub fn policy_blocked_login(&self) -> bool {
        self.login_blocked.load(SeqCst) && !self.login_admitted.load(SeqCst)
    }

    pub(crate) fn is_trusted_ssh(&self, peer_pid: Option<i32>) -> bool {
        self.is_trusted.load(SeqCst) && peer_pid == Some(self.child.load(SeqCst))
    }

    /// Notes the policy's word on a key, if it was to the child and not to that child's remote.
    pub(crate) fn note_key_verdict(&self, provenance: &Provenance, admitted: bool) {
        if provenance.origin.is_none() && provenance.peer_pid == Some(self.child.load(SeqCst)) {
            (if admitted { &self.login_admitted } else { &self.login_blocked }).store(true, SeqCst);
        }
    }
}
