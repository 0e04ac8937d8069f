//! Ending the app, and its sessions with it.

use std::time::Duration;

use lend_daemon::SocketFile;
use lend_protocol::control::Status;
use tauri::AppHandle;
use tauri_plugin_dialog::{DialogExt, MessageDialogButtons, MessageDialogKind};
use tokio::signal::unix::{SignalKind, signal};

use crate::approval::queue::Queue;
use crate::session::{self, Sessions, machines, own};
use crate::state::{Parts, log_failure};

/// Past this the guards finish the job.
const STOP_TIMEOUT: Duration = Duration::from_secs(5);

/// Quits, after asking if that would end someone's work.
pub async fn ask(app: &AppHandle) {
    let is_in_use = |status: &Status| {
        let has_grants = status.machine.is_some() && !status.leases.is_empty();
        status.pid == std::process::id() && (has_grants || session::requests(status).next().is_some())
    };
    let has_work = app.part::<Sessions>().all.iter().any(is_in_use);
    if !has_work && app.part::<Queue>().is_empty() {
        return app.exit(0);
    }
    let handle = app.clone();
    app.dialog()
        .message("Quitting ends each link and its leases, stops running commands and refuses the requests that wait.")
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
    let stopping = async { tokio::join!(own::stop_for_good(app), machines::stop_for_good(app)) };
    let stopped = tauri::async_runtime::block_on(async { tokio::time::timeout(STOP_TIMEOUT, stopping).await });
    log_failure("stop the sessions", stopped);
}
