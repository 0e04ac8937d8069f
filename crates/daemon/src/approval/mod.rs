//! Getting a yes: from the policy, a lease, or the person and their device.

mod app;
mod reviewer;

use std::ops::Deref;
use std::path::PathBuf;
use std::pin::pin;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use lend_platform::{Device, Proof, ProofError};
use lend_protocol::prompt::{Answer, Prompt};
use lend_protocol::record::AllowedBy;
use lend_protocol::refusal::RefusalCode;
use lend_protocol::terms::Requirement;
use lend_protocol::text::Text;
use tokio::sync::{Mutex, MutexGuard, Notify};

pub use app::AppReviewer;
pub use reviewer::{FirstAvailable, Review, ReviewMode, Reviewer, Unreachable};

use crate::describe;
use crate::ledger::{Activity, Offer};
use crate::pipeline::Case;
use crate::stop::Stop;

const MAX_NOTE_CHARACTERS: usize = 2048;

/// What running or signing takes. Only [`Approver::approve`] makes one.
pub struct Approved<C>(Rc<C>);

impl<C> Deref for Approved<C> {
    type Target = C;

    fn deref(&self) -> &C {
        &self.0
    }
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

    pub async fn approve<C: Case>(&self, case: Rc<C>, activity: &Activity) -> Result<Approved<C>, Stop> {
        let terms = case.admitted().terms();
        let requirement = terms.requirement.effective();
        let coverage = terms.lease.and_then(|lease| case.coverage(lease.scope));
        let offer = coverage.and_then(|coverage| Offer::new(terms, activity.provenance(), coverage));

        let allowed_by = if requirement == Requirement::None {
            AllowedBy::Policy
        } else if is_leased(offer.as_ref(), activity) {
            AllowedBy::Lease
        } else {
            activity.enqueue()?;
            let expires = Timestamp::now().saturating_add(self.timeout).unwrap_or(Timestamp::MAX);
            let asking = Box::pin(async {
                match self.wait_for_turn(offer.as_ref(), activity).await {
                    Some(_turn) => self.ask(requirement, offer, expires, activity).await,
                    None => Ok(AllowedBy::Lease),
                }
            });
            // The deadline is looked at first, so an answer that comes with it is too late.
            tokio::select! {
                biased;
                () = tokio::time::sleep(self.timeout) => {
                    let cause = format!("nobody answered within {}", describe::duration(self.timeout));
                    return Err(Stop::new(RefusalCode::Expired, cause));
                }
                allowed_by = asking => allowed_by?,
            }
        };
        activity.start(allowed_by)?;
        Ok(Approved(case))
    }

    /// `None` when a lease granted meanwhile has taken the request out of the queue.
    async fn wait_for_turn(&self, offer: Option<&Offer>, activity: &Activity) -> Option<MutexGuard<'_, ()>> {
        let mut turn = pin!(self.turn.lock());
        loop {
            let turn = tokio::select! {
                turn = &mut turn => Some(turn),
                () = self.lease_granted.notified() => None,
            };
            if is_leased(offer, activity) {
                return None;
            }
            if turn.is_some() {
                return turn;
            }
        }
    }

    async fn ask(
        &self,
        requirement: Requirement,
        offer: Option<Offer>,
        expires: Timestamp,
        activity: &Activity,
    ) -> Result<AllowedBy, Stop> {
        let proof = match requirement {
            Requirement::Prompt => None,
            Requirement::Authenticate => Some(Proof::Owner),
            _ => Some(Proof::Biometric),
        };
        if let Some(proof) = proof {
            self.device.check(proof).await?;
        }

        let ledger = activity.ledger();
        let offer = offer.filter(|offer| offer.can_stand(ledger.lock_state()));
        let prompt = Prompt {
            lease_spans: Vec::new(),
            id: activity.id(),
            socket: self.socket.clone(),
            session: Text::new(&ledger.label),
            description: activity.description(),
            requirement,
            lease: offer.as_ref().map(describe::lease_offer),
            expires,
        };
        activity.begin_prompt();
        let review = self.reviewer.review(&prompt).await;
        activity.end_prompt(review.is_ok());
        let Review { answer, hold: _until_proved } = review?;
        let offer = match answer {
            Answer::Once => None,
            Answer::Lease => offer,
            Answer::Deny { note } => return Err(denied(note)),
            Answer::Failed { cause } => return Err(Stop::new(RefusalCode::ProofUnavailable, cause)),
            Answer::Locked => return Err(Stop::new(RefusalCode::Locked, "the screen was locked")),
        };

        let answered_under = ledger.lock_state();
        if let Some(proof) = proof {
            self.device.prove(proof, &describe::proof_reason(&prompt.description, offer.as_ref())).await?;
        }
        let granted = offer.is_some_and(|offer| {
            let scope = describe::lease_scope(&offer, activity.provenance());
            ledger.grant_lease(offer, scope, answered_under)
        });
        if granted {
            self.lease_granted.notify_waiters();
        }
        Ok(if granted { AllowedBy::LeaseGranted } else { AllowedBy::Once })
    }
}

fn is_leased(offer: Option<&Offer>, activity: &Activity) -> bool {
    offer.is_some_and(|offer| activity.ledger().use_lease(offer))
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
