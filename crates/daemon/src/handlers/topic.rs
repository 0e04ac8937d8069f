use std::sync::Arc;

use lend_policy::Policy;
use lend_protocol::extension::ApproveRequest;

use crate::approval::Approved;
use crate::pipeline::Handler;
use crate::request::Topic;
use crate::stop::Stop;

pub struct TopicHandler<'a> {
    pub json: &'a [u8],
}

impl Handler for TopicHandler<'_> {
    type Subject = Topic;
    type Reply = ();

    async fn read(&mut self, _: &Arc<Policy>) -> Result<Topic, Stop> {
        Ok(Topic(ApproveRequest::parse(self.json)?))
    }

    async fn act(&mut self, approved: Approved<'_, Topic>) -> Result<(), Stop> {
        approved.docket.commit().await
    }
}
