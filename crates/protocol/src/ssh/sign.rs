//! A request for a signature, and what the signature would be good for.

use super::plain_key::key_type_of;
use super::{Fingerprint, PublicKey};
use crate::message::{SIGN_REQUEST, SIGN_RESPONSE};
use crate::terms::Purpose;
use crate::wire::{Malformed, Reader};

pub(super) const MAX_SESSION_ID_BYTES: usize = 128;
/// A prompt shows a login name or namespace whole.
const MAX_NAME_BYTES: usize = 1024;
const RSA_SHA2_256: u32 = 2;
const RSA_SHA2_512: u32 = 4;
const USERAUTH_REQUEST: u8 = 50;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SignRequest {
    pub key: PublicKey,
    pub flags: u32,
    pub payload: Payload,
    pub data_size: usize,
    pub data_digest: Fingerprint,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Payload {
    Login(Login),
    Sshsig { namespace: Vec<u8> },
    Raw,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Login {
    pub user: Vec<u8>,
    pub(super) session: Fingerprint,
    /// Only in a hostbound login.
    pub(super) host_blob_digest: Option<Fingerprint>,
}

impl SignRequest {
    pub fn parse(body: &[u8]) -> Result<Self, Malformed> {
        let mut reader = Reader::new(body);
        if reader.byte()? != SIGN_REQUEST {
            return Err(Malformed("the message is not a request to sign"));
        }
        let (blob, data, flags) = (reader.string()?, reader.string()?, reader.u32()?);
        reader.finish()?;
        if !matches!(flags, 0 | RSA_SHA2_256 | RSA_SHA2_512) {
            return Err(Malformed("the request has unknown signature flags"));
        }
        let key = PublicKey::describe(blob);
        let payload = login(data, blob, &key).or_else(|| sshsig(data)).unwrap_or(Payload::Raw);
        if let Payload::Login(Login { user: name, .. }) | Payload::Sshsig { namespace: name } = &payload
            && name.len() > MAX_NAME_BYTES
        {
            return Err(Malformed("the login name or namespace is over 1,024 bytes"));
        }
        Ok(Self { key, flags, payload, data_size: data.len(), data_digest: Fingerprint::of(data) })
    }
}

impl Payload {
    pub fn purpose(&self) -> Purpose {
        match self {
            Self::Login(_) => Purpose::Ssh,
            Self::Sshsig { .. } => Purpose::Sshsig,
            Self::Raw => Purpose::Raw,
        }
    }
}

/// RFC 4252, section 7, and OpenSSH's hostbound form of it.
fn login(data: &[u8], signer_blob: &[u8], signer: &PublicKey) -> Option<Payload> {
    let mut reader = Reader::new(data);
    let session_id = reader.string().ok()?;
    let message_type = reader.byte().ok()?;
    let (user, service, method) = (reader.string().ok()?, reader.string().ok()?, reader.string().ok()?);
    let has_signature = reader.byte().ok()?;
    let (algorithm, blob) = (reader.string().ok()?, reader.string().ok()?);
    let host_blob_digest = match method {
        b"publickey" => None,
        b"publickey-hostbound-v00@openssh.com" => Some(Fingerprint::of(reader.string().ok()?)),
        _ => return None,
    };
    reader.finish().ok()?;

    let is_exact = (1..=MAX_SESSION_ID_BYTES).contains(&session_id.len())
        && message_type == USERAUTH_REQUEST
        && service == b"ssh-connection"
        && has_signature == 1
        && Reader::new(blob).string() == Ok(key_type_of(algorithm))
        && (blob == signer_blob || PublicKey::describe(blob).certified == Some(signer.fingerprint));
    let session = Fingerprint::of(session_id);
    is_exact.then(|| Payload::Login(Login { user: user.to_vec(), session, host_blob_digest }))
}

/// The signed data of PROTOCOL.sshsig.
fn sshsig(data: &[u8]) -> Option<Payload> {
    let mut reader = Reader::new(data.strip_prefix(b"SSHSIG")?);
    let (namespace, reserved) = (reader.string().ok()?, reader.string().ok()?);
    let (hash, digest) = (reader.string().ok()?, reader.string().ok()?);
    reader.finish().ok()?;
    let is_digest = matches!((hash, digest.len()), (b"sha256", 32) | (b"sha512", 64));
    (is_digest && !namespace.is_empty() && reserved.is_empty())
        .then(|| Payload::Sshsig { namespace: namespace.to_vec() })
}

/// Checks the shape of an agent's answer. The signature inside may be of any type.
pub fn check_signature_reply(body: &[u8]) -> Result<(), Malformed> {
    let mut reader = Reader::new(body);
    if reader.byte()? != SIGN_RESPONSE {
        return Err(Malformed("the reply is not a signature"));
    }
    reader.string()?;
    reader.finish()
}
