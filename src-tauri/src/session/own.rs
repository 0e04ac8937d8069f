//! The default session, which runs in this process.

use std::sync::Arc;
use std::time::Duration;

use lend_daemon::{AppReviewer, Session};
use tauri::{AppHandle, Manager};
use tokio::sync::{Mutex, MutexGuard};

use crate::launch;
use crate::problem::{self, Problem, Trouble};
use crate::route::Page;
use crate::state::{Parts, Topic};

/// A daemon that is ending closes its control socket a moment before its proxy socket.
const TAKE_OVER_DELAYS: [Duration; 3] = [Duration::ZERO, Duration::from_millis(250), Duration::from_secs(3)];

#[derive(Default)]
pub struct OwnSession(Mutex<Stage>);

#[derive(Default)]
enum Stage {
    #[default]
    Stopped,
    /// A session that has ended itself stays here, so that only [`restart`] replaces it.
    Started(Session),
    Quit,
}

async fn stage(app: &AppHandle) -> MutexGuard<'_, Stage> {
    app.state::<OwnSession>().inner().0.lock().await
}

async fn is_started(app: &AppHandle) -> bool {
    matches!(*stage(app).await, Stage::Started(_))
}

/// Does nothing if it has started already. A failure is shown as a problem.
pub async fn start(app: AppHandle) {
    let mut stage = stage(&app).await;
    if matches!(*stage, Stage::Stopped) {
        run(&app, &mut stage).await;
    }
}

pub async fn restart(app: &AppHandle) {
    let mut stage = stage(app).await;
    match std::mem::take(&mut *stage) {
        Stage::Quit => return *stage = Stage::Quit,
        Stage::Started(session) => session.stop().await,
        Stage::Stopped => {}
    }
    run(app, &mut stage).await;
}

/// Starts the default session once a `lend agent` has given up its socket.
pub async fn take_over(app: AppHandle) {
    for delay in TAKE_OVER_DELAYS {
        tokio::time::sleep(delay).await;
        start(app.clone()).await;
        if is_started(&app).await {
            return;
        }
    }
}

pub async fn stop_for_good(app: &AppHandle) {
    if let Stage::Started(session) = std::mem::replace(&mut *stage(app).await, Stage::Quit) {
        session.stop().await;
    }
}

async fn run(app: &AppHandle, stage: &mut Stage) {
    let launch = launch::of(app);
    let started = match launch.config() {
        Ok(config) => Session::start(config, Arc::new(AppReviewer::new(&launch.locations)))
            .await
            .map_err(|error| Problem::new("The app can't run the default session", &error.to_string(), Page::Activity)),
        Err(cause) => Err(Problem::new("The default session is off: its settings are broken", &cause, Page::Settings)),
    };
    problem::report(app, Trouble::DefaultSession, started.as_ref().err().cloned());
    if let Ok(session) = started {
        let (app, ended) = (app.clone(), session.ended());
        tauri::async_runtime::spawn(async move {
            let Some(cause) = ended.await else { return };
            let problem = Problem::new("The default session has stopped lending", &cause, Page::Activity);
            problem::report(&app, Trouble::DefaultSession, Some(Problem { can_restart: true, ..problem }));
        });
        *stage = Stage::Started(session);
    }
    app.announce(Topic::Settings);
}
