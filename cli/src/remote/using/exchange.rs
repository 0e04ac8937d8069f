//! One request's trip to the laptop. Its body goes up while the reply comes down.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use http_body_util::{BodyExt, BodyStream, StreamBody};
use hyper::body::{Body as _, Frame, Incoming};
use hyper::{Response, StatusCode};
use lend_net::{Body, headers};
use lend_protocol::client::{ClientError, ServiceConnection, ServiceEvent, ServiceSender};
use lend_protocol::extension::{ServiceRefusal, ServiceReply, ServiceRequest};
use lend_protocol::wire::Malformed;

use super::laptop::Laptop;

/// The most that the laptop reads before it decides. It is kept here too, in case no rule matches.
const OPENING_BYTES: usize = 1 << 20;
const DRAINING_TIME: Duration = Duration::from_secs(30);
const OUT_OF_ORDER: Failure = Failure::Laptop(ClientError::Malformed(Malformed("it isn't a reply to this request")));

pub enum Failure {
    Refused(ServiceRefusal),
    Laptop(ClientError),
    /// The program's own body broke off.
    Upload(hyper::Error),
}

/// A request's body, as far as it has been read.
pub struct Upload {
    pub opening: Vec<u8>,
    pub is_push: bool,
    rest: Incoming,
    is_approved: bool,
    has_ended: bool,
    is_sent: bool,
}

impl Upload {
    pub fn new(rest: Incoming, is_push: bool) -> Self {
        Self { opening: Vec::new(), is_push, rest, is_approved: false, has_ended: false, is_sent: false }
    }

    /// The whole body again.
    pub fn into_body(self) -> Body {
        if self.opening.is_empty() {
            return self.rest.map_err(Into::into).boxed_unsync();
        }
        let frames = stream::iter([Ok(Frame::data(self.opening.into()))]).chain(BodyStream::new(self.rest));
        StreamBody::new(frames.err_into()).boxed_unsync()
    }

    /// Many clients look at no reply until they have sent all that they have.
    pub async fn drain(&mut self) {
        let draining = async { while let Ok(Some(_)) = self.read().await {} };
        let _ = tokio::time::timeout(DRAINING_TIME, draining).await;
    }

    async fn read(&mut self) -> hyper::Result<Option<Bytes>> {
        let data = self.rest.frame().await.transpose()?.map(|frame| frame.into_data().unwrap_or_default());
        if !self.is_approved && self.opening.len() <= OPENING_BYTES {
            self.opening.extend_from_slice(data.as_deref().unwrap_or_default());
        }
        Ok(data)
    }

    /// Ends only if the body breaks off. Safe to cancel.
    async fn send(&mut self, sender: &mut ServiceSender) -> hyper::Error {
        loop {
            if !self.has_ended && self.rest.is_end_stream() {
                self.end(sender);
            }
            // If the laptop has stopped reading, its reply says why.
            let is_flushed = sender.flush().await.is_ok();
            self.is_sent = is_flushed && self.has_ended;
            if !is_flushed || self.has_ended || (!self.is_approved && self.opening.len() > OPENING_BYTES) {
                return pending().await;
            }
            match self.read().await {
                Ok(Some(data)) => sender.data(&data),
                Ok(None) => self.end(sender),
                Err(error) => return error,
            }
        }
    }

    fn end(&mut self, sender: &mut ServiceSender) {
        sender.end();
        self.has_ended = true;
    }
}

struct Exchange {
    laptop: Arc<Laptop>,
    connection: ServiceConnection,
    upload: Upload,
    /// How much of the reply's body is still to come, if that is known.
    remaining: Option<u64>,
}

/// Dropping the future, or the reply's body, withdraws the request.
pub async fn ask(
    laptop: &Arc<Laptop>,
    request: &ServiceRequest,
    upload: Upload,
) -> Result<Response<Body>, (Failure, Upload)> {
    let mut connection = match laptop.connection().await {
        Ok(connection) => connection,
        Err(error) => return Err((Failure::Laptop(error), upload)),
    };
    connection.begin(request);
    let mut exchange = Exchange { laptop: laptop.clone(), connection, upload, remaining: None };
    let failure = match exchange.next().await {
        Ok(ServiceEvent::Head(reply)) => match head_of(&reply) {
            Some(head) => return Ok(exchange.with_body(head, reply.length).await),
            None => OUT_OF_ORDER,
        },
        Ok(ServiceEvent::Refused(refusal)) => return Err((Failure::Refused(refusal), exchange.finish())),
        Ok(_) => OUT_OF_ORDER,
        Err(failure) => failure,
    };
    if matches!(failure, Failure::Laptop(_)) {
        laptop.forget_connections();
    }
    Err((failure, exchange.upload))
}

fn head_of(reply: &ServiceReply) -> Option<Response<Body>> {
    let mut head = Response::default();
    *head.status_mut() = StatusCode::from_u16(reply.status).ok()?;
    *head.headers_mut() = headers::from_wire(&reply.headers)?;
    Some(head)
}

impl Exchange {
    async fn next(&mut self) -> Result<ServiceEvent, Failure> {
        loop {
            let event = tokio::select! {
                biased;
                error = self.upload.send(&mut self.connection.sender) => return Err(Failure::Upload(error)),
                event = self.connection.receiver.next() => event.map_err(Failure::Laptop)?,
            };
            let ServiceEvent::Approved = event else { return Ok(event) };
            self.upload.is_approved = true;
            // A push may still fail, and its report needs the refs.
            self.upload.opening.truncate(if self.upload.is_push { lend_http::git::MAX_COMMAND_BYTES } else { 0 });
            self.upload.opening.shrink_to_fit();
        }
    }

    async fn with_body(mut self, head: Response<Body>, length: Option<u64>) -> Response<Body> {
        self.remaining = length;
        let Some(exchange) = self.unless_complete().await else { return head };
        let frames = stream::try_unfold(Some(exchange), |exchange| async {
            let Some(mut exchange) = exchange else { return Ok(None) };
            match exchange.next().await {
                Ok(ServiceEvent::Data(data)) => {
                    let data = Bytes::from_owner(data);
                    exchange.remaining = exchange.remaining.map(|count| count.saturating_sub(data.len() as u64));
                    Ok(Some((Frame::data(data), exchange.unless_complete().await)))
                }
                Ok(ServiceEvent::End) => {
                    exchange.finish_reply();
                    Ok(None)
                }
                // An error makes the server drop the connection, which is all that HTTP can say by now.
                _ => {
                    // The head goes out first. A client that has had none may send its request again.
                    tokio::task::yield_now().await;
                    Err("the reply was cut short".into())
                }
            }
        });
        head.map(|_| StreamBody::new(frames).boxed_unsync())
    }

    /// A body that has reached its length isn't asked for more, so its end is read here.
    async fn unless_complete(mut self) -> Option<Self> {
        if self.remaining != Some(0) {
            return Some(self);
        }
        if let Ok(ServiceEvent::End) = self.next().await {
            self.finish_reply();
        }
        None
    }

    fn finish_reply(self) {
        let mut upload = self.finish();
        if !upload.has_ended {
            tokio::spawn(async move { upload.drain().await });
        }
    }

    fn finish(self) -> Upload {
        if self.upload.is_sent {
            self.laptop.keep(self.connection);
        }
        self.upload
    }
}
