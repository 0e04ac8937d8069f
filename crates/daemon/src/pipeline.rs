//! The one path that every request takes.

use std::rc::Rc;
use std::sync::Arc;

use lend_policy::Policy;
use lend_protocol::record::Record;

use crate::approval::{Approved, Approver};
use crate::ledger::Connected;
use crate::request::{Admitted, Request, Subject};
use crate::stop::Stop;

/// The I/O round one kind of request. Whatever may block or take long goes to a `Lane`.
pub trait Handler {
    type Subject: Subject;
    type Reply;

    /// Parses the request, and looks up what the policy will need. Nothing is run, read or signed here.
    async fn read(&mut self, policy: &Arc<Policy>) -> Result<Self::Subject, Stop>;

    /// Checks that are too costly to make for a request that the policy refuses.
    async fn confirm(&mut self, _admitted: &Admitted<Self::Subject>) -> Result<(), Stop> {
        Ok(())
    }

    /// Reads any credentials, commits, and does what was approved.
    async fn act(&mut self, approved: Approved<'_, Self::Subject>) -> Result<Self::Reply, Stop>;

    fn stamp(_reply: &Self::Reply, _record: &mut Record) {}
}

/// Takes a request to its end and its one record. `hangup` finishes when the requester's input does.
///
/// A session has one thread, and a cancellation is looked at before each step. So once a pause or
/// revoke has been answered, no step of a cancelled request can follow.
pub async fn handle<H: Handler>(
    approver: &Approver,
    connection: &Connected,
    mut handler: H,
    hangup: impl Future<Output = Stop>,
) -> Result<H::Reply, Stop> {
    let docket = connection.begin(H::Subject::KIND);
    let steps = async {
        connection.turned_away().cloned().map_or(Ok(()), Err)?;
        let policy = docket.ledger.policy();
        let subject = handler.read(&policy).await?;
        let request = Rc::new(Request { provenance: connection.provenance.clone(), subject });
        docket.show(request.clone());
        let admitted = Rc::new(request.judge(&policy)?);
        handler.confirm(&admitted).await?;
        docket.show(admitted.clone());
        docket.reserve(admitted.subject.quota(admitted.grant()))?;
        let approved = approver.approve(admitted, &docket).await?;
        handler.act(approved).await
    };
    let outcome = tokio::select! {
        biased;
        stop = docket.cancelled() => Err(stop),
        stop = docket.abandoned(hangup) => Err(stop),
        outcome = steps => outcome,
    };
    docket.finish(outcome.as_ref().err(), |record| outcome.iter().for_each(|reply| H::stamp(reply, record)));
    outcome
}

#[cfg(test)]
mod model;
