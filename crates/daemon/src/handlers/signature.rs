use std::sync::Arc;

use futures_util::FutureExt;
use lend_policy::Policy;
use lend_protocol::classify::Message;
use lend_protocol::extension::{self, SignGitRequest};
use lend_protocol::frame::{Frame, FrameWriter};
use lend_protocol::message::FAILURE;
use lend_protocol::refusal::RefusalCode;
use lend_protocol::ssh::{Bindings, Payload, SignRequest, check_signature_reply};
use lend_protocol::wire::Malformed;
use tokio::net::unix::OwnedWriteHalf;

use crate::approval::Approved;
use crate::origins::Origins;
use crate::pipeline::Handler;
use crate::request::{Admitted, Signature};
use crate::stop::Stop;
use crate::upstream::Links;

pub struct SignatureHandler<'a> {
    pub frame: Arc<Frame>,
    pub bindings: &'a Bindings,
    pub origins: &'a Origins,
    pub links: &'a mut Links,
    pub output: &'a mut FrameWriter<OwnedWriteHalf>,
    /// Which upstream signs, once the request is confirmed.
    pub holder: usize,
}

impl Handler for SignatureHandler<'_> {
    type Subject = Signature;
    type Reply = ();

    async fn read(&mut self, policy: &Arc<Policy>) -> Result<Signature, Stop> {
        let (frame, object) = match Message::classify(self.frame.body()) {
            Message::SignGit(contents) => {
                let request = SignGitRequest::parse(contents).map_err(|Malformed(why)| Stop::invalid(why))?;
                (Arc::new(Frame::from_body(request.sign_request)), Some(request.object))
            }
            _ => (self.frame.clone(), None),
        };
        let asked = SignRequest::parse(frame.body())?;
        let destination = match &asked.payload {
            Payload::Login(login) => Some(match self.bindings.destination(login) {
                Ok(key) => Ok(self.origins.identify(key, policy).await?),
                Err(unproven) => Err(unproven),
            }),
            _ => None,
        };
        Ok(Signature { frame, object, comment: self.links.comment_on(&asked.key.fingerprint), asked, destination })
    }

    async fn confirm(&mut self, admitted: &Admitted<Signature>) -> Result<(), Stop> {
        let key = &admitted.subject.asked.key.fingerprint;
        self.holder = self.links.holder_of(key).await?;
        // An agent takes other encodings of a key, whose fingerprints would miss that key's rule.
        if admitted.permit().terms.rule.is_none() && !self.links.at(self.holder).has_listed(key).await? {
            return Err(Stop::new(RefusalCode::NotAllowed, "the key has no rule, and the upstream doesn't list it"));
        }
        Ok(())
    }

    async fn act(&mut self, approved: Approved<'_, Signature>) -> Result<(), Stop> {
        let link = self.links.at(self.holder);
        let reply = link.send(&approved).await?;
        if reply.body() == [FAILURE] {
            return Err(Stop::new(RefusalCode::Upstream, "the upstream agent declined to sign"));
        }
        check_signature_reply(reply.body()).map_err(|error| link.reject_reply(error))?;
        match approved.subject.object {
            Some(_) => self.output.queue(&[&extension::response(extension::SIGN_GIT, reply.body())]),
            None => self.output.queue(&[reply.body()]),
        }
        // The requester needn't wait for the record. Nothing else runs before that is made, since this doesn't wait.
        let _ = self.output.flush().now_or_never();
        Ok(())
    }
}
