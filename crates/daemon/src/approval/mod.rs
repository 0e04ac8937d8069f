//! Getting a yes: from the policy, a lease, or the person and their device.

mod app;
mod reviewer;

use std::path::PathBuf;
use std::pin::pin;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use lend_platform::{Device, Proof, ProofError};
use lend_protocol::prompt::{Answer, Description, LongerLease, Prompt};
use lend_protocol::record::AllowedBy;
use lend_protocol::refusal::RefusalCode;
use lend_protocol::terms::Requirement;
use lend_protocol::text::Text;
use tokio::sync::{Mutex, MutexGuard, Notify};

pub use app::AppReviewer;
pub use reviewer::{FirstAvailable, Review, ReviewMode, Reviewer, Unreachable};

use crate::ledger::Docket;
use crate::request::{Admitted, Offer, Subject, duration};
use crate::stop::Stop;

const MAX_NOTE_CHARACTERS: usize = 2048;

/// What spawning, signing and sending take, and read their bytes from. Only [`Approver::approve`] makes one.
#[derive(derive_more::Deref)]
pub struct Approved<'a, S: Subject> {
    #[deref(forward)]
    admitted: Rc<Admitted<S>>,
    pub allowed_by: AllowedBy,
    pub docket: &'a Docket,
}

pub struct Approver {
    reviewer: Arc<dyn Reviewer>,
    device: Arc<dyn Device>,
    timeout: Duration,
    socket: PathBuf,
    /// The queue: the lock is fair, and its holder has the person's attention.
    turn: Mutex<()>,
    lease_granted: Notify,
}

impl Approver {
    pub fn new(reviewer: Arc<dyn Reviewer>, device: Arc<dyn Device>, timeout: Duration, socket: PathBuf) -> Self {
        Self { reviewer, device, timeout, socket, turn: Mutex::new(()), lease_granted: Notify::new() }
    }

    pub async fn approve<'a, S: Subject>(
        &self,
        admitted: Rc<Admitted<S>>,
        docket: &'a Docket,
    ) -> Result<Approved<'a, S>, Stop> {
        let requirement = admitted.permit().terms.requirement.effective();
        let (grace, offer) = (admitted.grace(), admitted.offer());
        let allowed_by = if requirement == Requirement::None {
            AllowedBy::Policy
        } else if is_leased([grace.as_ref(), offer.as_ref()], docket) {
            AllowedBy::Lease
        } else {
            docket.enqueue()?;
            let expires = Timestamp::now().saturating_add(self.timeout).unwrap_or(Timestamp::MAX);
            let asking = Box::pin(async {
                match self.wait_for_turn([grace.as_ref(), offer.as_ref()], docket).await {
                    Some(_turn) => self.ask(&admitted, offer, expires, docket).await,
                    None => Ok(AllowedBy::Lease),
                }
            });
            // The deadline is looked at first, so an answer that comes with it is too late.
            tokio::select! {
                biased;
                () = tokio::time::sleep(self.timeout) => {
                    let cause = format!("nobody answered within {}", duration(self.timeout));
                    return Err(Stop::new(RefusalCode::Expired, cause));
                }
                allowed_by = asking => allowed_by?,
            }
        };
        docket.start(allowed_by)?;
        Ok(Approved { admitted, allowed_by, docket })
    }

    /// Lets each waiting request see whether a new lease covers it.
    pub fn release_queue(&self) {
        self.lease_granted.notify_waiters();
    }

    /// `None` when a lease granted meanwhile has taken the request out of the queue.
    async fn wait_for_turn(&self, offers: Offers<'_>, docket: &Docket) -> Option<MutexGuard<'_, ()>> {
        let mut turn = pin!(self.turn.lock());
        loop {
            let turn = tokio::select! {
                turn = &mut turn => Some(turn),
                () = self.lease_granted.notified() => None,
            };
            if is_leased(offers, docket) {
                return None;
            }
            if turn.is_some() {
                return turn;
            }
        }
    }

    async fn ask<S: Subject>(
        &self,
        admitted: &Admitted<S>,
        offer: Option<Offer>,
        expires: Timestamp,
        docket: &Docket,
    ) -> Result<AllowedBy, Stop> {
        let requirement = admitted.permit().terms.requirement.effective();
        let proof = match requirement {
            Requirement::Prompt => None,
            Requirement::Authenticate => Some(Proof::Owner),
            _ => Some(Proof::Biometric),
        };
        if let Some(proof) = proof {
            self.device.check(proof).await?;
        }

        let ledger = &docket.ledger;
        let offer = offer.filter(|offer| offer.can_stand(ledger.lock_state()));
        let (lease, lease_spans) = offer.as_ref().map(Offer::invitation).unzip();
        let longer: Vec<_> =
            offer.iter().flat_map(Offer::longer).filter(|(_, more)| more.can_stand(ledger.lock_state())).collect();
        let choice = |(hours, more): &(u8, Offer)| {
            let (lease, lease_spans) = more.invitation();
            LongerLease { hours: *hours, while_locked: more.terms.while_locked, lease, lease_spans }
        };
        let prompt = Prompt {
            id: docket.id(),
            socket: self.socket.clone(),
            session: Text::new(&ledger.label),
            description: docket.description(),
            requirement,
            lease,
            lease_spans: lease_spans.unwrap_or_default(),
            longer_leases: longer.iter().map(choice).collect(),
            expires,
        };
        docket.begin_prompt();
        let review = self.reviewer.review(&prompt).await;
        let answer = review.as_ref().map(|review| &review.answer);
        docket.end_prompt(answer.is_ok_and(|answer| answer.allows() || matches!(answer, Answer::Deny { .. })));
        let Review { answer, hold: _until_proved } = review?;
        let offer = match answer {
            Answer::Once => None,
            Answer::Lease => offer,
            Answer::Longer { hours, while_locked } => {
                let is_chosen = |(time, more): &(u8, Offer)| (*time, more.terms.while_locked) == (hours, while_locked);
                longer.into_iter().find(is_chosen).map(|(_, more)| more)
            }
            Answer::Deny { note } => return Err(denied(note)),
            Answer::Failed { cause } => return Err(Stop::new(RefusalCode::ProofUnavailable, cause)),
            Answer::Locked => return Err(Stop::new(RefusalCode::Locked, "the screen was locked")),
        };

        let answered_under = ledger.lock_state();
        if let Some(proof) = proof {
            // The system's sheet puts "Lend is trying to" before it.
            let sentence = Description { sentence: admitted.sentence(&ledger.label, " "), ..Description::default() };
            let lease = offer.as_ref().map(|offer| format!(", with a lease for {}", duration(offer.terms.duration)));
            self.device.prove(proof, &format!("let {}{}", sentence.sentence_text(), lease.unwrap_or_default())).await?;
        }
        let granted = offer.is_some_and(|offer| ledger.grant_lease(offer, answered_under));
        let graced = admitted.grace().is_some_and(|grace| ledger.grant_lease(grace, answered_under));
        if granted || graced {
            self.release_queue();
        }
        Ok(if granted { AllowedBy::LeaseGranted } else { AllowedBy::Once })
    }
}

/// A request's grace and its lease, in the order in which they are spent.
type Offers<'a> = [Option<&'a Offer>; 2];

fn is_leased(offers: Offers, docket: &Docket) -> bool {
    offers.into_iter().any(|offer| docket.ledger.spend_lease(offer))
}

fn denied(note: Option<String>) -> Stop {
    let mut stop = Stop::new(RefusalCode::Denied, "the person didn't allow it");
    let note = note.as_deref().map(str::trim).filter(|note| !note.is_empty());
    stop.refusal.note = note.map(|note| note.chars().take(MAX_NOTE_CHARACTERS).collect());
    stop
}

impl From<ProofError> for Stop {
    fn from(error: ProofError) -> Self {
        match error {
            ProofError::Unavailable(cause) => Self::new(RefusalCode::ProofUnavailable, cause),
            ProofError::Refused(cause) => Self::new(RefusalCode::Denied, cause),
        }
    }
}

impl From<Unreachable> for Stop {
    fn from(Unreachable(cause): Unreachable) -> Self {
        Self::new(RefusalCode::ProofUnavailable, format!("there is no way to ask: {cause}"))
    }
}
