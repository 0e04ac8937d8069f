//! The menu and the icon as data, computed from the state.

use lend_frontend::words::counted;
use lend_protocol::control::{Action as Control, ControlRequest, Entry, LeaseStatus, Status};
use lend_protocol::record::State;
use lend_protocol::text::Text;
use serde::{Deserialize, Serialize};

use crate::history::{Outcome, Unseen};
use crate::problem::Problem;
use crate::route::{Page, Route};
use crate::session::requests;

/// Of each session's requests, and of its leases. A flood must not push Quit off the screen.
pub const MAX_ROWS: usize = 6;
const MAX_NAME_CHARS: usize = 44;
const MAX_PROBLEM_CHARS: usize = 64;
const INDENT: &str = "    ";

/// What a click does. It is the item's ID, so a click acts on what was drawn, whatever has moved since.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Action {
    /// With no socket, on every session.
    Control {
        socket: Option<String>,
        control: ControlRequest,
    },
    Copy {
        text: String,
    },
    /// `from` tells apart the items that lead to one place.
    Open {
        route: Route,
        from: String,
    },
    FocusPopup,
    Quit,
}

impl Action {
    pub fn id(&self) -> String {
        serde_json::to_string(self).expect("an action holds only strings and enums")
    }

    pub fn from_id(id: &str) -> Option<Self> {
        serde_json::from_str(id).ok()
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Item {
    /// Unique among its siblings, and the same for as long as the item means the same.
    pub id: String,
    /// With `&` doubled, since alone it marks a mnemonic.
    pub label: String,
    pub role: Role,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Role {
    Caption,
    Button,
    Separator,
    Submenu(Vec<Item>),
}

impl Item {
    fn new(id: impl Into<String>, label: &str, role: Role) -> Self {
        Self { id: id.into(), label: Text::new(label).as_str().replace('&', "&&"), role }
    }

    fn button(label: &str, action: &Action) -> Self {
        Self::new(action.id(), label, Role::Button)
    }

    fn control(label: &str, session: Option<&Status>, action: Control, id: Option<&String>) -> Self {
        let (socket, id) = (session.map(|status| status.socket.clone()), id.cloned());
        Self::button(label, &Action::Control { socket, control: ControlRequest::new(action, id) })
    }

    fn link(label: &str, route: impl Into<Route>, from: &str) -> Self {
        Self::button(label, &Action::Open { route: route.into(), from: from.to_owned() })
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Glyph {
    Idle,
    InUse,
    Waiting,
    Paused,
    Problem,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Badge {
    pub glyph: Glyph,
    pub waiting: usize,
}

pub struct Overview<'a> {
    pub sessions: &'a [Status],
    pub problems: &'a [Problem],
    pub unseen: Unseen,
    /// The popup is up.
    pub is_asking: bool,
}

impl Overview<'_> {
    pub fn badge(&self) -> Badge {
        let all_requests = || self.sessions.iter().flat_map(requests);
        let waiting = all_requests().filter(|entry| entry.record.state.is_waiting()).count();
        let glyph = if waiting > 0 {
            Glyph::Waiting
        } else if self.paused() > 0 && self.paused() == self.sessions.len() {
            Glyph::Paused
        } else if !self.problems.is_empty() {
            Glyph::Problem
        } else if all_requests().next().is_some() {
            Glyph::InUse
        } else {
            Glyph::Idle
        };
        Badge { glyph, waiting }
    }

    /// The toggle comes before all that varies, so that it never moves under the pointer.
    pub fn items(&self) -> Vec<Item> {
        let mut items = vec![Item::new("headline", &self.headline(), Role::Caption)];
        if self.paused() < self.sessions.len() {
            items.push(Item::control("Pause Lend", None, Control::Pause, None));
        }
        if self.paused() > 0 {
            items.push(Item::control("Resume Lend", None, Control::Resume, None));
        }
        let footer = vec![
            Item::link("Activity…", Page::Activity, "footer"),
            Item::link("History…", Page::History, "footer"),
            Item::link("Policy…", Page::Policy, "footer"),
            Item::link("Settings…", Page::Settings, "footer"),
            Item::button("Quit", &Action::Quit),
        ];
        let sessions = self.sessions.iter().flat_map(session_items).collect();
        for (name, group) in [("notices", self.notices()), ("sessions", sessions), ("footer", footer)] {
            if !group.is_empty() {
                items.push(Item::new(name, "", Role::Separator));
                items.extend(group);
            }
        }
        items
    }

    fn paused(&self) -> usize {
        self.sessions.iter().filter(|status| status.paused).count()
    }

    fn headline(&self) -> String {
        match (self.paused(), self.sessions.len()) {
            (_, 0) => "No session is running".to_owned(),
            (0, all) => format!("Lend is on · {}", counted(all, "session")),
            (paused, all) if paused == all => format!("Lend is paused · {}", counted(all, "session")),
            (paused, all) => format!("{paused} of {all} paused"),
        }
    }

    fn notices(&self) -> Vec<Item> {
        let mut items = Vec::new();
        for (index, problem) in self.problems.iter().enumerate() {
            let title = format!("⚠ {}", problem.title.shortened(MAX_PROBLEM_CHARS));
            items.push(Item::link(&title, problem.page, &format!("problem {index}")));
            let cause = Text::new(problem.detail.lines().next().unwrap_or_default()).shortened(MAX_PROBLEM_CHARS);
            items.push(Item::new(format!("cause {index}"), &format!("{INDENT}{cause}"), Role::Caption));
        }
        if self.is_asking {
            items.push(Item::button("Review Request", &Action::FocusPopup));
        }
        let counts =
            [(self.unseen.missed, Outcome::Missed, "missed"), (self.unseen.refused, Outcome::Refused, "refused")];
        for (count, outcome, verb) in counts.into_iter().filter(|(count, ..)| *count > 0) {
            let route = Route { page: Page::History, outcome: Some(outcome) };
            items.push(Item::link(&format!("{} {verb}…", counted(count, "request")), route, "count"));
        }
        items
    }
}

fn session_items(status: &Status) -> Vec<Item> {
    let session = Some(status);
    let mut title = Text::new(&status.session).shortened(MAX_NAME_CHARS).to_string();
    if let Some(profile) = &status.profile {
        title = format!("{title} ({})", Text::new(profile).shortened(MAX_NAME_CHARS));
    }
    if let Some(machine) = &status.machine {
        title = format!("{title} · {}", machine.state);
    }
    let toggle = if status.paused {
        title.push_str(" · paused");
        Item::control("Resume this session", session, Control::Resume, None)
    } else {
        Item::control("Pause this session", session, Control::Pause, None)
    };
    let mut actions = vec![
        toggle,
        Item::control("Clear leases", session, Control::ClearLeases, None),
        Item::button("Copy socket path", &Action::Copy { text: status.socket.clone() }),
    ];

    actions.extend(status.machine.as_ref().map(|_| Item::control("Reconnect", session, Control::Reconnect, None)));

    // A Linux panel isn't told when a submenu is renamed, so a new title makes a new item.
    let mut items = vec![Item::new(format!("{} {title}", status.socket), &title, Role::Submenu(actions))];
    items.extend(requests(status).take(MAX_ROWS).map(|entry| request_item(status, entry)));
    items.extend(status.leases.iter().take(MAX_ROWS).map(|lease| lease_item(status, lease)));
    let left_out = requests(status).count().saturating_sub(MAX_ROWS) + status.leases.len().saturating_sub(MAX_ROWS);
    if left_out > 0 {
        items.push(Item::link(&format!("{INDENT}{left_out} more…"), Page::Activity, &status.socket));
    }
    items
}

fn request_item(status: &Status, entry: &Entry) -> Item {
    let (mark, state) = match entry.record.state {
        State::Running | State::Credentials => ('●', "running"),
        _ => ('○', "waiting"),
    };
    let label = format!("{INDENT}{mark} {} · {state}", entry.summary.shortened(MAX_NAME_CHARS));
    Item::control(&label, Some(status), Control::Revoke, Some(&entry.record.id))
}

fn lease_item(status: &Status, lease: &LeaseStatus) -> Item {
    let label = format!("{INDENT}◷ Lease: {} · {} left", lease.summary.shortened(MAX_NAME_CHARS), lease.remaining);
    Item::control(&label, Some(status), Control::ClearLeases, Some(&lease.id))
}
