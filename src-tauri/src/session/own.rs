//! The default session, which runs in this process.

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;

use lend_daemon::{AppReviewer, Session, SessionConfig};
use lend_frontend::Settings;
use tauri::AppHandle;
use tokio::sync::Mutex;

use super::launch::Launch;
use crate::main_window::Page;
use crate::problem::{self, Problem, Trouble};
use crate::state::{Lend, LendHandle, Topic};

/// A daemon that is ending closes its control socket a moment before its proxy socket.
const TAKE_OVER_DELAYS: [Duration; 3] = [Duration::ZERO, Duration::from_millis(250), Duration::from_secs(3)];

pub struct OwnSession {
    stage: Mutex<Stage>,
    /// The login shell's.
    environment: Vec<(OsString, OsString)>,
}

#[derive(Default)]
enum Stage {
    #[default]
    Stopped,
    Running(Session),
    Quit,
}

impl OwnSession {
    pub fn new(environment: Vec<(OsString, OsString)>) -> Self {
        Self { stage: Mutex::default(), environment }
    }

    pub async fn is_running(&self) -> bool {
        matches!(*self.stage.lock().await, Stage::Running(_))
    }
}

pub fn launch(app: &AppHandle) -> Launch<'_> {
    let lend = app.lend();
    Launch { lend, environment: &lend.own.environment }
}

/// How the default session is set up, by the settings as they are now.
pub fn config(app: &AppHandle) -> Result<SessionConfig, String> {
    let settings = Settings::load(&app.lend().locations).map_err(problem::sentence)?;
    launch(app).config(&settings)
}

/// Does nothing if it runs already. A failure is shown as a problem.
pub async fn start(app: AppHandle) {
    let config = config(&app);
    let mut stage = app.lend().own.stage.lock().await;
    if matches!(*stage, Stage::Stopped) {
        run(&app, &mut stage, config).await;
    }
}

pub async fn restart(app: &AppHandle) {
    let config = config(app);
    let mut stage = app.lend().own.stage.lock().await;
    match std::mem::take(&mut *stage) {
        Stage::Quit => return *stage = Stage::Quit,
        Stage::Running(session) => session.stop().await,
        Stage::Stopped => {}
    }
    run(app, &mut stage, config).await;
}

/// Starts the default session once a `lend agent` has given up its socket.
pub async fn take_over(app: AppHandle) {
    for delay in TAKE_OVER_DELAYS {
        tokio::time::sleep(delay).await;
        start(app.clone()).await;
        if app.lend().own.is_running().await {
            return;
        }
    }
}

pub async fn stop_for_good(lend: &Lend) {
    if let Stage::Running(session) = std::mem::replace(&mut *lend.own.stage.lock().await, Stage::Quit) {
        session.stop().await;
    }
}

async fn run(app: &AppHandle, stage: &mut Stage, config: Result<SessionConfig, String>) {
    let reviewer = Arc::new(AppReviewer::new(&app.lend().locations));
    let started = match config {
        Ok(config) => Session::start(config, reviewer)
            .await
            .map_err(|error| Problem::new("The app can't run the default session", &error.to_string(), Page::Activity)),
        Err(cause) => Err(Problem::new("The default session is off: its settings are broken", &cause, Page::Settings)),
    };
    problem::report(app, Trouble::DefaultSession, started.map(|session| *stage = Stage::Running(session)).err());
    app.announce(Topic::Settings);
}
