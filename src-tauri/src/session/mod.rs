//! Every live session, the app's own among them, as their control sockets report them.

pub mod control;
pub mod launch;
pub mod loaded_policy;
pub mod login_shell;
pub mod own;

use std::path::{Path, PathBuf};

use lend_frontend::fleet::{self, Event};
use lend_protocol::control::{Entry, Status};
use lend_protocol::record::Kind;
use tauri::AppHandle;

use crate::main_window::Page;
use crate::problem::{self, Problem, Trouble};
use crate::state::{LendHandle, Topic};

/// The default session first, then the others as they appeared.
pub struct Sessions {
    statuses: Vec<Status>,
    default_socket: PathBuf,
}

impl Sessions {
    pub fn new(default_socket: &Path) -> Self {
        Self { statuses: Vec::new(), default_socket: default_socket.to_owned() }
    }

    pub fn all(&self) -> &[Status] {
        &self.statuses
    }

    pub fn default_session(&self) -> Option<&Status> {
        self.statuses.first().filter(|status| self.is_default(&status.socket))
    }

    pub fn waiting_ids(&self) -> impl Iterator<Item = &str> {
        let records = self.statuses.iter().flat_map(requests).map(|entry| &entry.record);
        records.filter(|record| record.state.is_waiting()).map(|record| record.id.as_str())
    }

    fn is_default(&self, socket: &str) -> bool {
        self.default_socket == Path::new(socket)
    }

    fn update(&mut self, status: Status) {
        match self.statuses.iter().position(|known| known.socket == status.socket) {
            Some(index) => self.statuses[index] = status,
            None if self.is_default(&status.socket) => self.statuses.insert(0, status),
            None => self.statuses.push(status),
        }
    }
}

pub fn requests(status: &Status) -> impl Iterator<Item = &Entry> {
    status.active.iter().filter(|entry| entry.record.kind != Kind::Connection)
}

pub async fn follow(app: AppHandle) {
    let mut events = match fleet::watch_all(&app.lend().locations) {
        Ok(events) => events,
        Err(error) => {
            let problem = Problem::new("Sessions can't be followed", &error.to_string(), Page::Activity);
            return problem::report(&app, Trouble::Following, Some(problem));
        }
    };
    while let Some(event) = events.recv().await {
        match event {
            Event::Changed(status) => changed(&app, *status),
            Event::Ended { socket, session_id } => ended(&app, &socket, &session_id),
        }
        app.announce(Topic::Activity);
    }
}

fn changed(app: &AppHandle, mut status: Status) {
    let lend = app.lend();
    let records = status.history.take().unwrap_or_default();
    let has_news = lend.recent.lock().absorb(records, status.journal.as_deref());
    if lend.sessions.lock().is_default(&status.socket) {
        loaded_policy::follow(app, &status);
    }
    lend.sessions.lock().update(status);
    if has_news {
        app.announce(Topic::History);
    }
}

fn ended(app: &AppHandle, socket: &str, session_id: &str) {
    let mut sessions = app.lend().sessions.lock();
    sessions.statuses.retain(|status| status.session_id != session_id);
    if sessions.is_default(socket) {
        tauri::async_runtime::spawn(own::take_over(app.clone()));
    }
}
