//! Acting on sessions, through their control sockets as the CLI does.

use std::path::PathBuf;

use lend_daemon::Locations;
use lend_frontend::fleet;
use lend_protocol::control::{Action, ControlError, ControlRequest, ErrorCode};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::problem::visible_lines;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub enum Control {
    Pause,
    Resume,
    Revoke { id: String },
    ClearLeases { id: Option<String> },
}

impl From<Control> for ControlRequest {
    fn from(control: Control) -> Self {
        match control {
            Control::Pause => Action::Pause.into(),
            Control::Resume => Action::Resume.into(),
            Control::Revoke { id } => Self { action: Action::Revoke, id: Some(id) },
            Control::ClearLeases { id } => Self { action: Action::ClearLeases, id },
        }
    }
}

/// Acts on the session at `socket`, or on every session.
pub async fn apply(locations: &Locations, socket: Option<&str>, control: Control) -> Result<(), String> {
    let mut sockets = locations.session_sockets();
    sockets.retain(|known| socket.is_none_or(|wanted| known == wanted));
    send(&sockets, &control.into()).await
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
    if failures.is_empty() { Ok(()) } else { Err(visible_lines(&failures.join("\n"))) }
}
