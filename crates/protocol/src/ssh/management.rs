//! Requests that change the upstream agent. Private keys, passphrases and PINs stay in the caller's buffer.

use super::PublicKey;
use super::constraints::{Constraints, read_provider};
use super::plain_key::{KeyType, PlainKey, key_type_of, text};
use super::private_key::{Halves, read_key_pair};
use crate::message;
use crate::terms::Operation;
use crate::text::Text;
use crate::wire::{Malformed, Reader};

/// The public side of a request: all that policy and prompts may see.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Management {
    pub operation: Operation,
    pub key: Option<PublicKey>,
    pub comment: Option<Text>,
    /// For the provider operations, and a security key that names one.
    pub provider: Option<String>,
    /// In words, a line each.
    pub constraints: Vec<Text>,
}

impl Management {
    /// Also checks that a new key's two halves belong together, which a requester can make slow.
    pub fn parse(body: &[u8]) -> Result<Self, Malformed> {
        Self::read(body, Halves::Checked)
    }

    /// All that `parse` gives, with none of its arithmetic: enough for a verdict, and not for a prompt.
    pub fn outline(body: &[u8]) -> Result<Self, Malformed> {
        Self::read(body, Halves::Unchecked)
    }

    fn read(body: &[u8], halves: Halves) -> Result<Self, Malformed> {
        let mut reader = Reader::new(body);
        let kind = reader.byte()?;
        let mut request =
            Self { operation: operation(kind)?, key: None, comment: None, provider: None, constraints: Vec::new() };

        match request.operation {
            Operation::AddKey => {
                request.key = Some(read_key_pair(&mut reader, halves)?);
                request.comment = Some(reader.string()?).filter(|comment| !comment.is_empty()).map(Text::from_bytes);
            }
            Operation::RemoveKey => request.key = Some(key_to_remove(reader.string()?)?),
            Operation::RemoveAllKeys => {}
            Operation::AddProvider | Operation::RemoveProvider => {
                request.provider = Some(read_provider(&mut reader)?);
                let _pin = text(&mut reader)?;
            }
            Operation::Lock | Operation::Unlock => {
                // A NUL in it would make ssh-agent exit, and so drop every key.
                let _passphrase = text(&mut reader)?;
            }
        }

        // An agent may ignore constraints on the other types, and the prompt would then promise too much.
        if !matches!(kind, message::ADD_ID_CONSTRAINED | message::ADD_SMARTCARD_KEY_CONSTRAINED) {
            reader.finish()?;
            return Ok(request);
        }
        let Constraints { lines, provider } = Constraints::parse(reader)?;
        if provider.is_some() && request.provider.is_some() {
            return Err(Malformed("the request names two providers"));
        }
        Ok(Self { provider: request.provider.or(provider), constraints: lines, ..request })
    }
}

fn operation(kind: u8) -> Result<Operation, Malformed> {
    match kind {
        message::ADD_IDENTITY | message::ADD_ID_CONSTRAINED => Ok(Operation::AddKey),
        message::REMOVE_IDENTITY => Ok(Operation::RemoveKey),
        message::REMOVE_ALL_IDENTITIES => Ok(Operation::RemoveAllKeys),
        message::ADD_SMARTCARD_KEY | message::ADD_SMARTCARD_KEY_CONSTRAINED => Ok(Operation::AddProvider),
        message::REMOVE_SMARTCARD_KEY => Ok(Operation::RemoveProvider),
        message::LOCK => Ok(Operation::Lock),
        message::UNLOCK => Ok(Operation::Unlock),
        _ => Err(Malformed("the message is not a management request")),
    }
}

/// OpenSSH finds a key by other encodings too, whose fingerprints the person wouldn't recognise: padded
/// numbers, a signature's name or a short one such as `RSA` for the type, a NUL at its end.
fn key_to_remove(blob: &[u8]) -> Result<PublicKey, Malformed> {
    let name = Reader::new(blob).string()?;
    let is_usual = match KeyType::named(name) {
        Some(_) => PlainKey::parse(blob)?.canonical_blob() == blob,
        None => key_type_of(name) == name && name.iter().all(|&byte| byte.is_ascii_graphic()) && !is_short_name(name),
    };
    if is_usual { Ok(PublicKey::describe(blob)) } else { Err(Malformed("the key is not in its usual encoding")) }
}

fn is_short_name(name: &[u8]) -> bool {
    let names = ["rsa", "dsa", "ecdsa", "ed25519", "ecdsa-sk", "ed25519-sk", "mldsa44-ed25519"];
    names.iter().any(|short| name.eq_ignore_ascii_case(short.as_bytes()))
}
