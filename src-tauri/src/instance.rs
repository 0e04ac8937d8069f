//! The app's own socket. Whoever holds it is the one running app: daemons send their prompts there,
//! and a second launch asks it to open its window.

use lend_daemon::{Locations, SocketFile, StartError};
use lend_platform::LockState;
use lend_protocol::control::{self, LineError, read_json_line, write_json_line};
use serde::{Deserialize, Serialize};
use tauri::AppHandle;
use tokio::io::{AsyncReadExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::watch;

use crate::approval;
use crate::main_window;
use crate::problem::{self, Problem, Trouble};
use crate::route::Page;
use crate::state::{Parts, log_failure};

#[derive(Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "kebab-case", deny_unknown_fields)]
enum Request {
    Prompt {},
    Open {},
}

pub type Claim = Result<(std::os::unix::net::UnixListener, SocketFile), StartError>;

/// `None` when another app is running, and has been asked to open its window.
pub async fn claim(locations: &Locations) -> Option<Claim> {
    let path = locations.app_socket();
    if let Err(error) = locations.prepare_runtime() {
        return Some(Err(error));
    }
    let claim = lend_daemon::listen(&path);
    if claim.is_err()
        && let Ok(mut first) = UnixStream::connect(&path).await
        && write_json_line(&mut first, &Request::Open {}).await.is_ok()
    {
        // macOS can't name a peer that has left, so the first app would close the connection unread.
        let _ = tokio::time::timeout(control::REQUEST_TIMEOUT, first.read_u8()).await;
        return None;
    }
    Some(claim)
}

pub async fn serve(app: AppHandle, claim: Claim) {
    let listener = claim.map_err(|error| error.to_string()).and_then(|(listener, file)| {
        *app.part::<Option<SocketFile>>() = Some(file);
        UnixListener::from_std(listener).map_err(|error| error.to_string())
    });
    let listener = match listener {
        Ok(listener) => listener,
        Err(cause) => {
            let problem = Problem::new("Requests can't be shown", &cause, Page::Activity);
            return problem::report(&app, Trouble::Prompts, Some(problem));
        }
    };
    let lock = lend_platform::watch_lock().await;
    loop {
        let (stream, _) = lend_daemon::accept_own_user(&listener).await;
        let (app, lock) = (app.clone(), lock.clone());
        tokio::spawn(async move { log_failure("serve the app's socket", respond(&app, stream, lock).await) });
    }
}

async fn respond(app: &AppHandle, stream: UnixStream, lock: watch::Receiver<LockState>) -> Result<(), LineError> {
    let mut stream = BufReader::new(stream);
    match read_in_time(&mut stream, control::MAX_REQUEST_BYTES).await? {
        Some(Request::Prompt {}) => {
            if let Some(prompt) = read_in_time(&mut stream, control::MAX_PROMPT_BYTES).await? {
                approval::review(app, prompt, stream, lock).await?;
            }
        }
        Some(Request::Open {}) => main_window::bring_forward(app),
        None => {}
    }
    Ok(())
}

async fn read_in_time<T: serde::de::DeserializeOwned>(
    stream: &mut BufReader<UnixStream>,
    limit: usize,
) -> Result<Option<T>, LineError> {
    tokio::time::timeout(control::REQUEST_TIMEOUT, read_json_line(stream, limit)).await.map_err(std::io::Error::from)?
}
