use lend_policy::{Admitted, Policy};
use lend_protocol::frame::Frame;
use lend_protocol::message::{FAILURE, SUCCESS};
use lend_protocol::prompt::FactStyle;
use lend_protocol::record::Kind;
use lend_protocol::refusal::RefusalCode;
use lend_protocol::ssh::Management;
use lend_protocol::terms::Operation;
use lend_protocol::text::Text;
use lend_protocol::wire::Malformed;

use crate::approval::Approved;
use crate::describe::{Describe, Page};
use crate::ledger::Activity;
use crate::pipeline::{Case, Request};
use crate::stop::Stop;
use crate::upstream::Link;

pub struct ManagementRequest<'a> {
    pub frame: &'a Frame,
    pub link: &'a mut Link,
}

pub struct ManagementCase {
    admitted: Admitted<()>,
    request: Management,
}

impl Request for ManagementRequest<'_> {
    const KIND: Kind = Kind::SshManagement;
    type Case = ManagementCase;
    type Reply = Frame;

    async fn judge(&mut self, policy: &Policy, activity: &Activity) -> Result<ManagementCase, Stop> {
        let request = Management::parse(self.frame.body())?;
        activity.note(|record| {
            record.operation = Some(request.operation.to_string());
            record.fingerprint = request.key.as_ref().map(|key| key.fingerprint.to_string());
        });
        let verdict = policy.judge_management(request.operation, request.key.as_ref(), request.provider.as_deref());
        Ok(ManagementCase { admitted: activity.take_verdict(verdict)?, request })
    }

    async fn act(&mut self, _approved: Approved<ManagementCase>, activity: &Activity) -> Result<Frame, Stop> {
        let mut leases = EndLeases(Some(activity));
        let reply = self.link.exchange(self.frame).await?;
        match reply.body() {
            [SUCCESS] => Ok(reply),
            [FAILURE] => {
                leases.0 = None;
                Err(Stop::new(RefusalCode::Upstream, "the upstream agent declined"))
            }
            _ => Err(self.link.reject_reply(Malformed("it is neither success nor failure"))),
        }
    }
}

/// A change that was sent may have happened, even if the requester leaves before the reply. So leases
/// end unless the upstream says that it failed.
struct EndLeases<'a>(Option<&'a Activity>);

impl Drop for EndLeases<'_> {
    fn drop(&mut self) {
        if let Some(activity) = self.0 {
            activity.ledger().clear_leases();
        }
    }
}

impl Case for ManagementCase {
    type Grant = ();

    fn admitted(&self) -> &Admitted<()> {
        &self.admitted
    }
}

/// The action, and how the sentence goes on.
const fn words(operation: Operation) -> (&'static str, &'static str) {
    match operation {
        Operation::AddKey => ("add a key", " to your SSH agent"),
        Operation::RemoveKey => ("remove a key", " from your SSH agent"),
        Operation::RemoveAllKeys => ("remove all keys", " from your SSH agent"),
        Operation::Lock => ("lock", " your SSH agent"),
        Operation::Unlock => ("unlock", " your SSH agent"),
        Operation::AddProvider => ("load a key provider", " into your SSH agent"),
        Operation::RemoveProvider => ("remove a key provider", " from your SSH agent"),
    }
}

impl Describe for ManagementCase {
    fn summary(&self) -> Text {
        let (action, rest) = words(self.request.operation);
        Text::new(format!("{}{}{rest}", action[..1].to_uppercase(), &action[1..]))
    }

    fn describe(&self, page: &mut Page) {
        let request = &self.request;
        let (action, rest) = words(request.operation);
        page.name(action).say(rest);
        let loads_provider = matches!(request.operation, Operation::AddProvider | Operation::AddKey);
        if loads_provider && request.provider.as_deref().is_some_and(|provider| provider != "internal") {
            page.warn("A provider is a library that your agent will load and run.");
        }
        if request.operation == Operation::Lock {
            page.warn("Only the requester will know the passphrase that unlocks it.");
        }

        page.knows("Operation", FactStyle::Plain, [request.operation.into_str()]);
        let key = request.key.as_ref().map(|key| format!("{} ({})", key.fingerprint, key.algorithm));
        page.knows("Key", FactStyle::Code, key);
        page.knows("Provider", FactStyle::Code, request.provider.as_deref().map(Text::argument));
        page.knows("Constraints", FactStyle::Plain, request.constraints.iter().cloned());
        page.claims("Comment", FactStyle::Plain, request.comment.as_ref().map_or("", Text::as_str));
    }
}
