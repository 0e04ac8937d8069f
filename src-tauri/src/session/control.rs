//! Acting on sessions, through their control sockets as the CLI does.

use std::path::PathBuf;

use lend_daemon::Locations;
use lend_frontend::fleet;
use lend_protocol::control::{ControlError, ControlRequest, ErrorCode};

use crate::problem::sentence;

/// Acts on the session at `socket`, or on every session.
pub async fn apply(locations: &Locations, socket: Option<&str>, control: ControlRequest) -> Result<(), String> {
    let mut sockets = locations.session_sockets();
    sockets.retain(|known| socket.is_none_or(|wanted| known == wanted));
    send(&sockets, &control).await
}

/// A session, request or lease that has ended in the meantime is no failure.
pub async fn send(sockets: &[PathBuf], request: &ControlRequest) -> Result<(), String> {
    let replies = fleet::call_all(sockets, request).await;
    let failures: Vec<String> = replies
        .into_iter()
        .filter_map(|(socket, reply)| match reply {
            Ok(status) if status.error_code == Some(ErrorCode::UnknownId) => None,
            Ok(status) => status.error,
            Err(ControlError::NotRunning) => None,
            Err(error) => Some(format!("The session at {} couldn't be reached: {error}.", socket.display())),
        })
        .collect();
    if failures.is_empty() { Ok(()) } else { Err(sentence(failures.join("\n"))) }
}
