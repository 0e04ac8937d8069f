//! Builds what the server gets, from the approved request and nothing else.

use aws_sigv4::http_request::SignableBody;
use bytes::Bytes;
use hyper::header::{ACCEPT_ENCODING, CONTENT_LENGTH, HOST, HeaderValue, TRANSFER_ENCODING};
use hyper::{Method, Request};
use lend_policy::ServiceGrant;
use sha2::{Digest, Sha256};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::credential::{Credential, Form};
use super::{Inbound, aws};
use crate::approval::Approved;
use crate::request::Call;
use crate::stop::Stop;

/// The most of a body that is held to be hashed, for one request and for a session's together.
const MAX_SIGNED_BYTES: usize = 16 << 20;

pub struct Outgoing<'a> {
    pub(super) head: Request<()>,
    /// As much of the body as has been read.
    pub(super) start: Bytes,
    pub(super) is_whole: bool,
    payload: SignableBody<'static>,
    _room: Option<SemaphorePermit<'a>>,
}

impl<'a> Outgoing<'a> {
    pub fn room_to_sign() -> Semaphore {
        Semaphore::new(MAX_SIGNED_BYTES)
    }

    /// Reads the rest of a body that has to be hashed.
    pub async fn new(
        approved: &Approved<'_, Call>,
        inbound: &mut Inbound<'_>,
        room: &'a Semaphore,
    ) -> Result<Self, Stop> {
        let (grant, opening) = (approved.grant(), &approved.subject.opening);
        let request = &grant.request;
        let (mut start, mut is_whole) = (opening.bytes.clone(), opening.is_whole);
        let (mut payload, mut held) = (SignableBody::UnsignedPayload, None);
        match grant.aws.as_ref().map(|endpoint| aws::unsigned_payload(request, endpoint)) {
            None => {}
            Some(Some(unsigned)) => payload = unsigned,
            Some(None) => {
                let too_long = || Stop::invalid("a body that is signed for AWS is over 16 MiB. Send it unsigned");
                let size = if is_whole { 0 } else { request.length().unwrap_or(MAX_SIGNED_BYTES as u64) };
                let size = u32::try_from(size).ok().filter(|size| *size as usize <= MAX_SIGNED_BYTES);
                let size = size.ok_or_else(too_long)?;
                held = room.acquire_many(size).await.ok();
                let mut whole = Vec::with_capacity(size as usize);
                whole.extend_from_slice(&start);
                let mut hash = Sha256::new_with_prefix(&start);
                while let Some(data) = inbound.next().await? {
                    if whole.len() + data.len() > MAX_SIGNED_BYTES {
                        return Err(too_long());
                    }
                    hash.update(&data);
                    whole.extend_from_slice(&data);
                }
                let digits = hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
                (payload, start, is_whole) = (SignableBody::Precomputed(digits), whole.into(), true);
            }
        }

        let mut head = Request::builder().method(request.method()).uri(request.url());
        if let Some(headers) = head.headers_mut() {
            headers.clone_from(request.headers());
        }
        head = head.header(HOST, request.host().to_string());
        let wants_length = [Method::POST, Method::PUT, Method::PATCH].contains(request.method());
        head = match if is_whole { Some(start.len() as u64) } else { request.length() } {
            Some(0) if !wants_length => head,
            Some(length) => head.header(CONTENT_LENGTH, length),
            None => head.header(TRANSFER_ENCODING, "chunked"),
        };
        let head = head.body(()).map_err(|_| Stop::invalid("the URL can't be sent"))?;
        Ok(Self { head, start, is_whole, payload, _room: held })
    }

    pub fn add_credential(&mut self, grant: &ServiceGrant, credential: &Credential) -> Result<(), Stop> {
        match &credential.form {
            Form::Header(name, value) => _ = self.head.headers_mut().insert(name, value.clone()),
            Form::Aws(keys) => (grant.aws.as_ref())
                .and_then(|endpoint| keys.sign(&mut self.head, endpoint, self.payload.clone()))
                .ok_or_else(|| Stop::invalid("a header's value isn't text, so it can't be signed"))?,
        }
        // An encoded reply couldn't be masked. This isn't signed, since proxies before a server change it.
        self.head.headers_mut().insert(ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        Ok(())
    }
}
