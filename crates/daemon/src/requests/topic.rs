use lend_policy::{Admitted, Policy};
use lend_protocol::extension::{ApproveRequest, Caller};
use lend_protocol::prompt::FactStyle;
use lend_protocol::record::Kind;
use lend_protocol::text::Text;

use crate::approval::Approved;
use crate::describe::{Describe, Page, SENTENCE_LIMIT};
use crate::ledger::Activity;
use crate::pipeline::{Case, Request};
use crate::stop::Stop;

/// A yes or no for the requester's own use. Nothing runs on the laptop.
pub struct TopicRequest<'a> {
    pub json: &'a [u8],
}

pub struct TopicCase {
    admitted: Admitted<()>,
    request: ApproveRequest,
}

impl Request for TopicRequest<'_> {
    const KIND: Kind = Kind::Topic;
    type Case = TopicCase;
    type Reply = ();

    async fn judge(&mut self, policy: &Policy, activity: &Activity) -> Result<TopicCase, Stop> {
        let request = ApproveRequest::parse(self.json)?;
        let verdict = policy.judge_topic(&request.topic);
        // A topic that no rule names is the requester's own text.
        activity.note(|record| record.operation = verdict.rule().map(|_| request.topic.clone()));
        Ok(TopicCase { admitted: activity.take_verdict(verdict)?, request })
    }

    async fn act(&mut self, _approved: Approved<TopicCase>, _activity: &Activity) -> Result<(), Stop> {
        Ok(())
    }
}

impl Case for TopicCase {
    type Grant = ();

    fn admitted(&self) -> &Admitted<()> {
        &self.admitted
    }
}

impl Describe for TopicCase {
    fn summary(&self) -> Text {
        Text::new(format!("{}: {}", self.request.topic, self.request.title)).shortened(SENTENCE_LIMIT)
    }

    fn describe(&self, page: &mut Page) {
        page.say("go ahead with its ").name(self.request.topic.as_str()).say(" request");
        page.knows("Topic", FactStyle::Code, [self.request.topic.as_str()]);
        page.knows("Effect", FactStyle::Plain, ["the requester gets a yes, and nothing runs here"]);
        page.claims("Title", FactStyle::Plain, &self.request.title);
        page.claims("Details", FactStyle::Code, &self.request.details);
        page.claims("Reason", FactStyle::Plain, &self.request.reason);
    }

    fn caller(&self) -> Option<&Caller> {
        self.request.caller.as_ref()
    }
}
