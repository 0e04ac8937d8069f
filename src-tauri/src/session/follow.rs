//! Keeps the app's picture of every session up to date.

use lend_frontend::fleet::{self, Event};
use lend_protocol::control::Status;
use tauri::AppHandle;

use super::{Sessions, machines, own};
use crate::history::Recent;
use crate::launch;
use crate::problem::{self, Problem, Trouble};
use crate::route::Page;
use crate::state::{Parts, Topic};

pub async fn run(app: AppHandle) {
    let mut events = match fleet::watch_all(&launch::of(&app).locations) {
        Ok(events) => events,
        Err(error) => {
            let problem = Problem::new("Sessions can't be followed", &error.to_string(), Page::Activity);
            return problem::report(&app, Trouble::Following, Some(problem));
        }
    };
    let policy_edition = || {
        let edition = |status: &Status| (status.session_id.clone(), status.policy_loaded, status.policy_error.clone());
        app.part::<Sessions>().default_session().map(edition)
    };
    while let Some(event) = events.recv().await {
        let before = policy_edition();
        match event {
            Event::Changed(mut status) => {
                let records = status.history.take().unwrap_or_default();
                let has_news = app.part::<Recent>().absorb(records, status.journal.as_deref());
                app.part::<Sessions>().update(*status);
                if has_news {
                    app.announce(Topic::History);
                }
            }
            Event::Ended { socket, session_id } => {
                app.part::<Sessions>().remove(&session_id);
                machines::retry(&app);
                if app.part::<Sessions>().is_default(&socket) {
                    tauri::async_runtime::spawn(own::take_over(app.clone()));
                }
            }
        }
        if policy_edition() != before {
            app.announce(Topic::Policy);
        }
        app.announce(Topic::Activity);
    }
}
