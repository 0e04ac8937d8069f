use lend_frontend::fleet::Event;
use lend_protocol::control::Status;

use crate::view::{self, Page, Tone};

/// More than the view shows.
const KEPT_RECORDS: usize = 32;

/// The latest state of each session, in the order that they appeared.
#[derive(Default)]
pub struct Board(pub Vec<Status>);

impl Board {
    pub fn apply(&mut self, event: Event) {
        let mut status = match event {
            Event::Changed(status) => *status,
            Event::Ended { session_id, .. } => return self.0.retain(|known| known.session_id != session_id),
        };
        let Some(known) = self.0.iter_mut().find(|known| known.session_id == status.session_id) else {
            return self.0.push(status);
        };
        let (mut records, changed) = (known.history.take().unwrap_or_default(), status.history.unwrap_or_default());
        records.retain(|record| changed.iter().all(|newer| newer.id != record.id));
        records.extend(changed);
        status.history = Some(records.split_off(records.len().saturating_sub(KEPT_RECORDS)));
        *known = status;
    }

    pub fn page(&self, mut page: Page) -> Page {
        if self.0.is_empty() {
            page.paragraph("", "No session is running.", Tone::Faint);
        }
        view::status::add(&mut page, &self.0);
        page
    }
}
