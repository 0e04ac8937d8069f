use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use jiff::Timestamp;
use lend_policy::{Admitted, Policy, Terms, Verdict};
use lend_protocol::prompt::Description;
use lend_protocol::record::{AllowedBy, Kind, Record, State};
use lend_protocol::refusal::RefusalCode;
use tokio::time::Instant;

use super::quota::Reservation;
use super::{Books, Cancel, Ledger, Live, QuotaRule};
use crate::describe::Describe;
use crate::provenance::Provenance;
use crate::stop::Stop;

const MAX_WAITING: usize = 256;
const MAX_RUNNING_COMMANDS: usize = 64;
/// A client may close its sending half and still read, so work that needs nobody gets a moment to finish.
const HALF_CLOSE_GRACE: Duration = Duration::from_secs(1);
/// Nobody saw a prompt that went sooner than this. Prompts take turns, so at most 300 a minute last longer.
const GLIMPSE: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
enum Prompted {
    Never,
    Since(Instant),
    Answered,
}

/// A request's entry in the ledger. Dropping it, for whatever reason, makes the request's one record.
pub struct Activity {
    ledger: Rc<Ledger>,
    number: u64,
    kind: Kind,
    provenance: Rc<Provenance>,
    cancel: Rc<Cancel>,
    began: Instant,
    prompted: Cell<Prompted>,
}

impl Activity {
    pub(super) fn new(ledger: Rc<Ledger>, number: u64, live: &Live) -> Self {
        let (provenance, cancel) = (live.provenance.clone(), live.cancel.clone());
        let kind = live.record.kind;
        Self { ledger, number, kind, provenance, cancel, began: Instant::now(), prompted: Cell::new(Prompted::Never) }
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    pub fn policy(&self) -> Rc<Policy> {
        self.ledger.policy()
    }

    pub fn provenance(&self) -> &Rc<Provenance> {
        &self.provenance
    }

    pub fn id(&self) -> String {
        self.ledger.read(|books| self.live(books).record.id.clone())
    }

    pub fn description(&self) -> Description {
        self.ledger.read(|books| books.describe(&books.requests[&self.number]).unwrap_or_default())
    }

    /// Adds what Lend has learned to the entry. Nothing that the requester wrote belongs here.
    pub fn note(&self, change: impl FnOnce(&mut Record)) {
        self.ledger.update(|books| change(&mut self.live(books).record));
    }

    /// Unwraps a verdict, and notes what a rejection knows.
    pub fn take_verdict<G>(&self, verdict: Verdict<G>) -> Result<Admitted<G>, Stop> {
        let rejection = match verdict {
            Verdict::Admit(admitted) => return Ok(admitted),
            Verdict::Refuse(rejection) => rejection,
        };
        self.note(|record| {
            record.rule = rejection.rule.map(|place| place.to_string());
            record.executable = rejection.executable.map(|path| path.to_string_lossy().into_owned());
        });
        let advice = rejection.advice.unwrap_or_else(|| rejection.code.advice().to_owned());
        Err(Stop::new(rejection.code, rejection.cause).advising(advice))
    }

    /// Notes the policy's terms. A command that couldn't run for lack of room isn't put to the person.
    pub fn admit(&self, terms: &Terms, case: Rc<dyn Describe>) -> Result<(), Stop> {
        self.ledger.update(|books| {
            let live = self.live(books);
            live.record.rule = terms.rule.map(|place| place.to_string());
            live.record.requirement = Some(terms.requirement);
            live.case = Some(case);
            self.check_room_to_run(books)
        })
    }

    pub fn reserve(&self, rule: QuotaRule) -> Result<Reservation, Stop> {
        Reservation::take(&self.ledger, rule)
    }

    pub fn enqueue(&self) -> Result<(), Stop> {
        self.ledger.update(|books| {
            if books.requests.values().filter(|live| live.record.state.is_waiting()).count() >= MAX_WAITING {
                return Err(Stop::new(RefusalCode::Busy, format!("{MAX_WAITING} requests were already waiting")));
            }
            self.live(books).record.state = State::Queued;
            Ok(())
        })
    }

    pub fn begin_prompt(&self) {
        self.prompted.set(Prompted::Since(Instant::now()));
        self.note(|record| record.state = State::Prompting);
    }

    pub fn end_prompt(&self, was_answered: bool) {
        self.prompted.set(if was_answered { Prompted::Answered } else { Prompted::Never });
    }

    /// Moves an approved request on to its work.
    pub fn start(&self, allowed_by: AllowedBy) -> Result<(), Stop> {
        self.ledger.update(|books| {
            self.live(books).record.allowed_by = Some(allowed_by);
            self.check_room_to_run(books)?;
            self.live(books).record.state = State::Running;
            Ok(())
        })
    }

    pub async fn cancelled(&self) -> Stop {
        self.cancel.wait().await.into()
    }

    /// Finishes when the end of the requester's input should end this request.
    pub async fn abandoned(&self, hangup: impl Future<Output = Stop>) -> Stop {
        let stop = hangup.await;
        if self.kind != Kind::Command {
            let needs_person = self.ledger.wait_until(|books| books.requests[&self.number].record.state.is_waiting());
            let _ = tokio::time::timeout(HALF_CLOSE_GRACE, needs_person).await;
        }
        stop
    }

    pub fn finish(self, stop: Option<&Stop>) {
        self.note(|record| {
            record.state = stop.map_or(State::Completed, Stop::state);
            record.refusal = stop.map(|stop| stop.refusal.code);
            record.cause = stop.map(|stop| stop.cause.clone());
            record.finished = Some(Timestamp::now());
        });
    }

    fn check_room_to_run(&self, books: &Books) -> Result<(), Stop> {
        let is_running = |live: &&Live| {
            live.record.kind == Kind::Command && matches!(live.record.state, State::Credentials | State::Running)
        };
        if self.kind == Kind::Command && books.requests.values().filter(is_running).count() >= MAX_RUNNING_COMMANDS {
            return Err(Stop::new(RefusalCode::Busy, format!("{MAX_RUNNING_COMMANDS} commands were already running")));
        }
        Ok(())
    }

    fn live<'a>(&self, books: &'a mut Books) -> &'a mut Live {
        books.requests.get_mut(&self.number).expect("an entry lasts as long as its activity")
    }
}

impl Drop for Activity {
    fn drop(&mut self) {
        let flood_ends = self.ledger.update(|books| {
            let mut record = books.requests.remove(&self.number)?.record;
            if record.finished.is_none() {
                record.state = State::Failed;
                record.refusal = Some(RefusalCode::Failed);
                record.finished = Some(Timestamp::now());
            }
            record.duration = Some(u64::try_from(self.began.elapsed().as_nanos()).unwrap_or(u64::MAX));
            if !books.policy.history().log_arguments {
                record.args = None;
            }
            let went_unseen = match self.prompted.get() {
                Prompted::Never => record.allowed_by.is_none(),
                Prompted::Since(shown) => shown.elapsed() < GLIMPSE,
                Prompted::Answered => false,
            };
            books.history.add(record, went_unseen)
        });
        if let Some(deadline) = flood_ends {
            let ledger = self.ledger.clone();
            tokio::task::spawn_local(async move {
                tokio::time::sleep_until(deadline).await;
                ledger.update(|books| books.history.end_window_if_due());
            });
        }
    }
}
