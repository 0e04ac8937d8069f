//! Asking the person. The daemon that sent a prompt gets the answer and runs the proof, so no page can skip that.

pub mod popup;
pub mod queue;

use std::time::Duration;

use jiff::Timestamp;
use lend_platform::LockState;
use lend_protocol::control::{LineError, write_json_line};
use lend_protocol::prompt::{Answer, Prompt};
use tauri::AppHandle;
use tokio::io::{AsyncReadExt, BufReader};
use tokio::net::UnixStream;
use tokio::sync::watch;

use self::queue::Queue;
use crate::state::Parts;

/// A daemon withdraws its own expired prompt, unless it is suspended. Then this frees the popup for the others.
const EXPIRY_GRACE: Duration = Duration::from_secs(2);

/// Shows `prompt` until its asker hangs up, which it does to withdraw it or once the proof is over.
pub async fn review(
    app: &AppHandle,
    prompt: Prompt,
    mut asker: BufReader<UnixStream>,
    mut lock: watch::Receiver<LockState>,
) -> Result<(), LineError> {
    if lock.borrow().locked {
        return write_json_line(&mut asker, &Answer::Locked).await;
    }
    let time_left = Duration::try_from(prompt.expires.duration_since(Timestamp::now())).unwrap_or_default();
    let (ticket, answer) = app.part::<Queue>().push(prompt);
    scopeguard::defer! {
        app.part::<Queue>().withdraw(&ticket);
        app.redraw();
    }
    app.redraw();

    let exchange = async {
        let locked = async { lock.wait_for(|state| state.locked).await.is_ok() };
        let answer = tokio::select! {
            biased;
            _ = asker.read_u8() => return Ok(()),
            true = locked => Answer::Locked,
            answer = answer => answer.unwrap_or(Answer::Deny { note: None }),
        };
        write_json_line(&mut asker, &answer).await?;
        if answer.allows() {
            let _ = asker.read_u8().await;
        }
        Ok(())
    };
    tokio::time::timeout(time_left + EXPIRY_GRACE, exchange).await.unwrap_or(Ok(()))
}
