//! One connection to an endpoint: a request at a time, and one reply for each.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use lend_protocol::classify::Message;
use lend_protocol::extension::{self, InvalidRequest, ServiceRefusal};
use lend_protocol::frame::{Frame, FrameError, MAX_FRAME};
use lend_protocol::message::{EXIT_STATUS, EXTENSION_FAILURE, FAILURE, STREAM_ERROR, SUCCESS};
use lend_protocol::record::Kind;
use lend_protocol::refusal::{Refusal, RefusalCode};
use lend_protocol::ssh::Bindings;

use super::lockstep::{self, Lockstep};
use super::{Proxy, hangup, listing};
use crate::body::Body;
use crate::confine;
use crate::handlers::{CommandHandler, ManagementHandler, ServiceHandler, SignatureHandler, TopicHandler};
use crate::ledger::Connected;
use crate::pipeline;
use crate::provenance::Provenance;
use crate::service::{Inbound, Place};
use crate::stop::Stop;
use crate::upstream::Links;

/// How long a connection that the laptop has closed or turned away may take to learn why, or one that has
/// ended its input may wait for a listing.
pub const PARTING_TIME: Duration = Duration::from_millis(900);
/// In place of a reply that its handler has written.
const ALREADY_QUEUED: Vec<u8> = Vec::new();

pub struct Connection {
    proxy: Rc<Proxy>,
    connected: Connected,
    body: Body,
    bindings: Bindings,
    link: Links,
    /// Until the listing that a login starts with. Later ones may be other clients', behind a forwarder.
    is_starting_login: bool,
    lockstep: Lockstep,
    wants_reasons: bool,
    is_last_reply: bool,
    /// In the body of the latest request to a service.
    place: Place,
    /// Kept from one such request to the next.
    watch: Option<hangup::Watch>,
}

impl Connection {
    pub fn new(proxy: Rc<Proxy>, connected: Connected, body: Body) -> Self {
        let upstreams = if connected.provenance.is_own_login() { &proxy.login_upstreams } else { &proxy.upstreams };
        let (mut link, mut bindings) = (Links::new(upstreams), Bindings::default());
        // A lent command's own connections are made on the laptop.
        if let Some(machine) = connected.provenance.machine.as_ref().filter(|_| connected.provenance.command.is_none())
        {
            link.bind(&Frame::from_body(&machine.binding));
            bindings = machine.bindings.clone();
        }
        Self {
            proxy,
            connected,
            body,
            bindings,
            link,
            is_starting_login: false,
            lockstep: Lockstep::default(),
            wants_reasons: false,
            is_last_reply: false,
            place: Place::Ended,
            watch: None,
        }
    }

    pub async fn serve(mut self) {
        while let Some(frame) = self.next_request().await {
            let reply = self.answer(Arc::new(frame)).await;
            if !self.send(&reply).await || !self.skip_body().await || self.is_last_reply {
                break;
            }
            // A client that pipelines its requests mustn't keep the session's one thread to itself.
            tokio::task::yield_now().await;
        }
    }

    async fn next_request(&mut self) -> Option<Frame> {
        let frame = tokio::select! {
            biased;
            _ = self.connected.closed() => return None,
            frame = self.lockstep.next_frame(&mut self.body) => frame,
        };
        if let Err(error) = &frame {
            tracing::debug!("closed a connection: {error}");
            if matches!(error, FrameError::OverBudget) {
                self.send(&[FAILURE]).await;
            }
        }
        let frame = frame.ok().flatten()?;
        self.proxy.ledger.tether.give_way().await.ok().map(|()| frame)
    }

    /// False if no request can follow.
    async fn skip_body(&mut self) -> bool {
        tokio::select! {
            biased;
            _ = self.connected.closed() => false,
            can_go_on = Inbound::new(&mut self.body.input, &mut self.place).skip() => can_go_on,
        }
    }

    async fn send(&mut self, body: &[u8]) -> bool {
        if body != ALREADY_QUEUED {
            self.body.output.queue(&[body]);
        }
        tokio::select! {
            biased;
            sent = self.body.output.flush() => sent.is_ok(),
            () = async { self.connected.closed().await; tokio::time::sleep(PARTING_TIME).await } => false,
        }
    }

    /// The larger futures are boxed, so that an idle connection stays small.
    async fn answer(&mut self, frame: Arc<Frame>) -> Vec<u8> {
        let message = Message::classify(frame.body());
        let turned_away = self.connected.turned_away().map(|stop| stop.refusal.clone());
        // Ssh binds a forwarded connection before the remote's own request can come through.
        self.is_last_reply = turned_away.is_some() && !matches!(message, Message::Bind(_) | Message::Reasons([]));
        if self.connected.provenance.is_confined
            && let Some(kind) = confine::kind_withheld(&message)
        {
            return self.refuse_unread(kind, &confine::only_signs());
        }
        match (message, turned_away) {
            (Message::Sign, _) => Box::pin(self.sign(frame)).await.map_or_else(|_| vec![FAILURE], |()| ALREADY_QUEUED),
            (Message::SignGit(_), _) => match Box::pin(self.sign(frame)).await {
                Ok(()) => ALREADY_QUEUED,
                Err(stop) => self.refuse(&stop.refusal),
            },
            (Message::Management, _) => Box::pin(self.manage(frame)).await,
            (Message::Exec(_) | Message::Files(_), _) if self.lockstep.is_found => {
                self.refuse_unread(Kind::Command, &lockstep::refusal())
            }
            (Message::Service(_), _) if self.lockstep.is_found => {
                self.refuse_unread(Kind::Service, &lockstep::refusal())
            }
            (Message::Routes(_), _) if self.lockstep.is_found => self.refuse(&lockstep::refusal().refusal),
            (Message::Exec(json), _) => Box::pin(self.exec(json, false)).await,
            (Message::Files(json), _) => Box::pin(self.exec(json, true)).await,
            (Message::Approve(json), _) => Box::pin(self.approve(json)).await,
            (Message::Service(json), _) => Box::pin(self.call(json)).await,
            (Message::Bind(_), turned_away) => match Box::pin(self.bind(frame)).await {
                _ if turned_away.is_some() => vec![FAILURE],
                true => vec![SUCCESS],
                false => vec![EXTENSION_FAILURE],
            },
            (Message::Reasons([]), _) => {
                if std::mem::replace(&mut self.wants_reasons, true) {
                    Box::pin(self.look_for_lockstep()).await;
                }
                vec![SUCCESS]
            }
            (Message::Rules(_) | Message::Routes(_), Some(refusal)) => self.refuse(&refusal),
            (_, Some(_)) => vec![FAILURE],
            (Message::List, _) => Box::pin(self.list()).await,
            (Message::Query([]), _) => extension::query_response(),
            (Message::Rules([]), _) => self.rules().unwrap_or_else(|stop| self.refuse(&stop)),
            (Message::Routes([]), _) => self.routes().unwrap_or_else(|stop| self.refuse(&stop)),
            (Message::Query(_), _) => vec![EXTENSION_FAILURE],
            (Message::Reasons(_) | Message::Rules(_) | Message::Routes(_), _) => {
                self.refuse(&Stop::from(InvalidRequest("this extension takes no contents".to_owned())).refusal)
            }
            (Message::LoopCheck(tokens), _) if Box::pin(self.proxy.upstreams.answer_probe(tokens)).await => {
                vec![SUCCESS]
            }
            (Message::LoopCheck(_) | Message::Unsupported, _) => vec![FAILURE],
        }
    }

    async fn look_for_lockstep(&mut self) {
        tokio::select! {
            biased;
            _ = self.connected.closed() => {}
            () = self.lockstep.look(&mut self.body) => {}
        }
    }

    fn refuse_unread(&self, kind: Kind, stop: &Stop) -> Vec<u8> {
        self.connected.begin(kind).finish(Some(stop), |_| {});
        self.refuse(&stop.refusal)
    }

    async fn list(&mut self) -> Vec<u8> {
        let is_for_login = std::mem::take(&mut self.is_starting_login);
        let destination = self.bindings.login_host().filter(|_| is_for_login);
        let listing = listing::list(&self.proxy, &self.connected, &mut self.link, destination);
        let abandoned = async {
            hangup::of(&self.body.input).await;
            tokio::time::sleep(PARTING_TIME).await;
        };
        tokio::select! {
            biased;
            _ = self.connected.closed() => vec![FAILURE],
            listing = listing => listing.unwrap_or_else(|_| vec![FAILURE]),
            () = abandoned => vec![FAILURE],
        }
    }

    async fn sign(&mut self, frame: Arc<Frame>) -> Result<(), Stop> {
        let Proxy { approver, origins, .. } = &*self.proxy;
        let (Body { input, output }, links) = (&mut self.body, &mut self.link);
        let handler = SignatureHandler { frame, bindings: &self.bindings, origins, links, output, holder: 0 };
        let outcome = pipeline::handle(approver, &self.connected, handler, hangup::of(input)).await;
        origins.wrapper.note_signature(&self.connected.provenance, outcome.as_ref().err());
        outcome
    }

    async fn manage(&mut self, frame: Arc<Frame>) -> Vec<u8> {
        let Proxy { approver, arithmetic, origins, .. } = &*self.proxy;
        let is_from_own_ssh = origins.wrapper.speaks_for_itself(&self.connected.provenance);
        let handler = ManagementHandler { frame, arithmetic, link: self.link.first(), is_from_own_ssh };
        let outcome = pipeline::handle(approver, &self.connected, handler, hangup::of(&self.body.input)).await;
        if let Some(stop) = outcome.as_ref().err().filter(|_| is_from_own_ssh) {
            // Ssh itself says nothing.
            tracing::warn!("ssh's key wasn't added to your agent, so the remote won't see it: {}", stop.cause);
        }
        outcome.map_or_else(|_| vec![FAILURE], |reply| reply.body().to_vec())
    }

    async fn approve(&mut self, json: &[u8]) -> Vec<u8> {
        let hangup = hangup::of(&self.body.input);
        match pipeline::handle(&self.proxy.approver, &self.connected, TopicHandler { json }, hangup).await {
            Ok(()) => vec![SUCCESS],
            Err(stop) => self.refuse(&stop.refusal),
        }
    }

    async fn exec(&mut self, json: &[u8], has_files: bool) -> Vec<u8> {
        self.is_last_reply = true;
        let Proxy { approver, programs, inputs, launcher, command_timeout, .. } = &*self.proxy;
        let (hangup, is_streaming, has_started) = (hangup::detached(&self.body.input), &mut false, &mut false);
        let handler = CommandHandler {
            json,
            has_files,
            confiner: &self.proxy.confiner,
            policy: None,
            workspace: None,
            programs,
            inputs,
            launcher,
            timeout: *command_timeout,
            body: &mut self.body,
            is_streaming,
            has_started,
        };
        match pipeline::handle(approver, &self.connected, handler, hangup).await {
            Ok(status) => [&[EXIT_STATUS], &status.to_be_bytes()[..]].concat(),
            Err(stop) if *has_started => stream_error(&stop.refusal),
            Err(stop) if *is_streaming => {
                // A client that knows nothing of review stops at the error. Others read on to the refusal.
                self.body.output.queue(&[&stream_error(&stop.refusal)]);
                self.refuse(&stop.refusal)
            }
            Err(stop) => self.refuse(&stop.refusal),
        }
    }

    async fn call(&mut self, json: &[u8]) -> Vec<u8> {
        self.place = Place::Inside;
        let Proxy { approver, services, launcher, command_timeout: timeout, .. } = &*self.proxy;
        self.watch.take_if(|watch| !watch.is_watching());
        let (hangup, has_replied) =
            (self.watch.get_or_insert_with(|| hangup::Watch::new(&self.body.input)).ended(), &mut false);
        let (inbound, output) = (Inbound::new(&mut self.body.input, &mut self.place), &mut self.body.output);
        let handler =
            ServiceHandler { json, services, launcher, timeout: *timeout, inbound, output, has_replied, room: None };
        match pipeline::handle(approver, &self.connected, handler, hangup).await {
            Ok(()) => vec![EXIT_STATUS],
            Err(stop) if *has_replied => stream_error(&stop.refusal),
            Err(Stop { refusal, is_unmatched, .. }) => {
                let refusal = serde_json::to_vec(&ServiceRefusal { refusal, unmatched: is_unmatched });
                [vec![EXTENSION_FAILURE], refusal.unwrap_or_default()].concat()
            }
        }
    }

    /// Whether the binding is sound. If that can't be learned, the connection ends.
    async fn bind(&mut self, frame: Arc<Frame>) -> bool {
        // The upstream has heard a login's binding and one after it, and no more can tell it anything.
        if self.bindings.has_failed() && self.bindings.has_login() {
            return false;
        }
        let (mut bindings, binding) = (self.bindings.clone(), frame.clone());
        let checking = async {
            let check = move || {
                let is_sound = matches!(Message::classify(binding.body()), Message::Bind(contents) if bindings.bind(contents).is_ok());
                (bindings, is_sound)
            };
            let (bindings, is_sound) = self.proxy.arithmetic.run(check).await?;
            let before = Provenance::clone(&self.connected.provenance);
            let provenance = self.proxy.origins.extend(before, &bindings, &self.proxy.ledger.policy()).await?;
            Ok((bindings, provenance, is_sound))
        };
        let checked: Result<_, Stop> = tokio::select! {
            biased;
            why = self.connected.closed() => Err(why.into()),
            checked = checking => checked,
        };
        self.is_last_reply = checked.is_err() || !self.link.bind(&frame);
        let Ok((bindings, provenance, is_sound)) = checked else { return false };
        (self.bindings, self.is_starting_login) = (bindings, true);
        self.connected.set_provenance(provenance);
        is_sound
    }

    fn rules(&self) -> Result<Vec<u8>, Refusal> {
        let hidden =
            || refusal(RefusalCode::NotAllowed, "The laptop doesn't list its rules. Ask its owner what you may run.");
        listing_reply(extension::RULES, &self.proxy.ledger.policy().listing().ok_or_else(hidden)?)
    }

    fn routes(&self) -> Result<Vec<u8>, Refusal> {
        listing_reply(extension::ROUTES, &self.proxy.ledger.policy().routes())
    }

    /// The body that refuses one of Lend's extensions.
    fn refuse(&self, refusal: &Refusal) -> Vec<u8> {
        let reasons = serde_json::to_vec(refusal).ok().filter(|_| self.wants_reasons);
        [vec![EXTENSION_FAILURE], reasons.unwrap_or_default()].concat()
    }
}

fn refusal(code: RefusalCode, message: &str) -> Refusal {
    Refusal { message: message.to_owned(), ..code.into() }
}

fn listing_reply(name: &str, listing: &impl serde::Serialize) -> Result<Vec<u8>, Refusal> {
    let too_long = || refusal(RefusalCode::Failed, "The laptop has too many rules to list. Trying again won't help.");
    let body = extension::response(name, &serde_json::to_vec(listing).unwrap_or_default());
    Some(body).filter(|body| body.len() <= MAX_FRAME).ok_or_else(too_long)
}

fn stream_error(refusal: &Refusal) -> Vec<u8> {
    [&[STREAM_ERROR], format!("{}: {}", refusal.code, refusal.message).as_bytes()].concat()
}
