//! Facts about processes and time.

use std::time::Duration;

use nix::time::clock_gettime;

/// Who connected, as the kernel recorded it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Peer {
    pub uid: u32,
    pub pid: Option<i32>,
}

/// A clock that never goes back and, unlike `Instant`, runs while the machine sleeps.
pub fn elapsed_with_sleep() -> Duration {
    clock_gettime(crate::system::CLOCK_WITH_SLEEP).expect("every supported system has this clock").into()
}

#[cfg(test)]
mod tests {
    use nix::unistd::Pid;
    use tokio::net::UnixStream;

    use super::*;
    use crate::peer;

    #[tokio::test]
    async fn a_peer_is_traced_to_its_program() {
        let (near, _far) = UnixStream::pair().unwrap();
        let peer = peer(&near).unwrap();
        assert_eq!(peer, Peer { uid: nix::unistd::geteuid().as_raw(), pid: Some(Pid::this().as_raw()) });
        assert_eq!(crate::process_path(peer.pid.unwrap()), std::env::current_exe().unwrap().canonicalize().ok());
    }

    #[tokio::test]
    async fn a_peer_that_has_gone_still_has_a_user() {
        let (near, _) = UnixStream::pair().unwrap();
        assert_eq!(peer(&near).unwrap().uid, nix::unistd::geteuid().as_raw());
    }

    #[test]
    fn no_process_has_no_facts() {
        for pid in [0, -1, i32::MAX] {
            assert_eq!(crate::process_path(pid), None);
        }
    }
}
