//! A service's credential in the form that is sent, and the masks for it.

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use hyper::header::{AUTHORIZATION, HeaderName, HeaderValue};
use zeroize::Zeroizing;

use super::aws::Keys;
use crate::redact::Redactor;

/// It can't be printed, logged or serialised.
pub struct Credential {
    pub form: Form,
    pub redactor: Redactor,
    /// For a header's name, which arrives in lower case.
    pub name_redactor: Redactor,
}

pub enum Form {
    Header(HeaderName, HeaderValue),
    Aws(Keys),
}

impl Credential {
    /// No error quotes `secret`.
    pub fn new(kind: &lend_policy::Credential, secret: &[u8]) -> Result<Self, &'static str> {
        use lend_policy::Credential::{Aws, Basic, Bearer, Header};

        // A server drops the spaces round a header's value, and would echo a form that had no mask.
        let value = secret.trim_ascii();
        match kind {
            Bearer(_) => Self::header(AUTHORIZATION, "Bearer ", value, value),
            // A value such as `Token abc` names its scheme, and the token may come back alone.
            Header { name, .. } => Self::header(name.clone(), "", value, last_word(value)),
            Basic { .. } if value.iter().any(u8::is_ascii_control) => Err(UNFIT),
            Basic { user, .. } => {
                let pair = Zeroizing::new([user.as_bytes(), b":", secret].concat());
                Self::header(AUTHORIZATION, "Basic ", Zeroizing::new(BASE64_STANDARD.encode(pair)).as_bytes(), value)
            }
            Aws { .. } => {
                let keys = Keys::parse(value)?;
                let (redactor, name_redactor) = redactors(&keys.secrets().collect::<Vec<_>>());
                Ok(Self { redactor, name_redactor, form: Form::Aws(keys) })
            }
        }
    }

    pub fn has_expired(&self) -> bool {
        matches!(&self.form, Form::Aws(keys) if keys.have_expired())
    }

    fn header(name: HeaderName, scheme: &str, value: &[u8], inner: &[u8]) -> Result<Self, &'static str> {
        let text = Bytes::from_owner(Zeroizing::new([scheme.as_bytes(), value].concat()));
        let mut header = HeaderValue::from_maybe_shared(text).ok().filter(|_| value.is_ascii()).ok_or(UNFIT)?;
        header.set_sensitive(true);
        let unpadded = &value[..value.iter().rposition(|byte| *byte != b'=').map_or(0, |last| last + 1)];
        let (redactor, name_redactor) = redactors(&[value, unpadded, inner]);
        Ok(Self { redactor, name_redactor, form: Form::Header(name, header) })
    }
}

fn redactors(values: &[&[u8]]) -> (Redactor, Redactor) {
    let lowered: Vec<_> = values.iter().map(|value| Zeroizing::new(value.to_ascii_lowercase())).collect();
    (Redactor::keeping_length(values.iter().copied()), Redactor::keeping_length(lowered.iter().map(|value| &value[..])))
}

const UNFIT: &str = "its value can't go in a header: it has several lines, or a character that isn't plain ASCII";

fn last_word(value: &[u8]) -> &[u8] {
    value.rsplit(|byte| *byte == b' ').next().unwrap_or(value)
}
