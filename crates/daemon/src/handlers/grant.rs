use std::sync::Arc;

use lend_platform::LockState;
use lend_policy::Policy;
use lend_protocol::control::GrantRequest;
use lend_protocol::refusal::RefusalCode;

use crate::approval::{Approved, Approver};
use crate::pipeline::Handler;
use crate::request::{Admitted, Grant};
use crate::stop::Stop;

pub struct GrantHandler<'a> {
    pub asked: GrantRequest,
    pub approver: &'a Approver,
    pub asked_under: LockState,
}

impl Handler for GrantHandler<'_> {
    type Subject = Grant;
    type Reply = ();

    async fn read(&mut self, _: &Arc<Policy>) -> Result<Grant, Stop> {
        Ok(Grant(self.asked.clone()))
    }

    async fn confirm(&mut self, admitted: &Admitted<Grant>) -> Result<(), Stop> {
        let can_stand = |rule| Grant::offer(rule, &admitted.provenance).can_stand(self.asked_under);
        let cause = "the screen is locked or its lock isn't tracked, so these leases need --while-locked";
        admitted.grant().iter().all(can_stand).then_some(()).ok_or_else(|| Stop::new(RefusalCode::Locked, cause))
    }

    async fn act(&mut self, approved: Approved<'_, Grant>) -> Result<(), Stop> {
        approved.docket.commit().await?;
        let offers = approved.grant().iter().map(|rule| Grant::offer(rule, &approved.provenance));
        let all_stand = approved.docket.ledger.grant_ahead(offers, self.asked_under);
        self.approver.release_queue();
        all_stand.then_some(()).ok_or_else(|| Stop::new(RefusalCode::Locked, "the screen was locked meanwhile"))
    }
}
