//! Ending the app, and the default session with it.

use std::time::Duration;

use lend_daemon::SocketFile;
use tauri::AppHandle;
use tauri_plugin_dialog::{DialogExt, MessageDialogButtons, MessageDialogKind};
use tokio::signal::unix::{SignalKind, signal};

use crate::approval::queue::Queue;
use crate::session::{self, Sessions, own};
use crate::state::{Parts, log_failure};

/// Past this the guards finish the job.
const STOP_TIMEOUT: Duration = Duration::from_secs(5);

/// Quits, after asking if that would end someone's work.
pub async fn ask(app: &AppHandle) {
    let owns_default = own::is_started(app).await;
    let has_work = owns_default
        && app.part::<Sessions>().default_session().is_some_and(|status| session::requests(status).next().is_some());
    if !has_work && app.part::<Queue>().is_empty() {
        return app.exit(0);
    }
    let handle = app.clone();
    app.dialog()
        .message("Quitting stops the default session's running commands and refuses the requests that wait.")
        .title("Quit Lend while it's in use?")
        .kind(MessageDialogKind::Warning)
        .buttons(MessageDialogButtons::OkCancelCustom("Quit".to_owned(), "Cancel".to_owned()))
        .show(move |confirmed| {
            if confirmed {
                handle.exit(0);
            }
        });
}

pub async fn on_signal(app: AppHandle) {
    let kinds = [SignalKind::terminate(), SignalKind::interrupt(), SignalKind::hangup()];
    let Ok(mut signals) = kinds.into_iter().map(signal).collect::<Result<Vec<_>, _>>() else {
        return tracing::warn!("couldn't listen for signals");
    };
    futures_util::future::select_all(signals.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
    app.exit(0);
}

/// Runs however the event loop ends, a logout included.
pub fn clean_up(app: &AppHandle) {
    drop(app.part::<Option<SocketFile>>().take());
    let stopped =
        tauri::async_runtime::block_on(async { tokio::time::timeout(STOP_TIMEOUT, own::stop_for_good(app)).await });
    log_failure("stop the default session", stopped);
}
