//! Signs a request for AWS afresh.

use std::time::SystemTime;

use aws_credential_types::Credentials;
use aws_sigv4::http_request::{
    PayloadChecksumKind, PercentEncodingMode, SignableBody, SignableRequest, SigningSettings, UriPathNormalizationMode,
    sign,
};
use aws_sigv4::sign::v4;
use hyper::Request;
use jiff::{SignedDuration, Timestamp};
use lend_http::aws::{Endpoint, Protocol};
use serde::Deserialize;
use tracing::subscriber::{NoSubscriber, with_default};

pub const PAYLOAD_HEADER: &str = "x-amz-content-sha256";
/// Keys this near their end are read again.
const MARGIN: SignedDuration = SignedDuration::from_secs(30);

/// What a `credential_process` prints.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Printed {
    access_key_id: String,
    secret_access_key: String,
    session_token: Option<String>,
    expiration: Option<Timestamp>,
}

pub struct Keys {
    credentials: Credentials,
    expires: Option<Timestamp>,
}

impl Keys {
    pub fn parse(json: &[u8]) -> Result<Self, &'static str> {
        let printed: Printed = serde_json::from_slice(json)
            .map_err(|_| "its value isn't credential_process JSON, with AccessKeyId and SecretAccessKey")?;
        let token = printed.session_token.filter(|token| !token.is_empty());
        let is_word = |text: &String| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic());
        if ![&printed.access_key_id, &printed.secret_access_key].into_iter().chain(&token).all(is_word) {
            return Err("one of its keys is empty, or can't go in a header");
        }
        let credentials = Credentials::new(printed.access_key_id, printed.secret_access_key, token, None, "lend");
        Ok(Self { credentials, expires: printed.expiration })
    }

    pub fn secrets(&self) -> impl Iterator<Item = &[u8]> {
        self.credentials.session_token().into_iter().chain([self.credentials.secret_access_key()]).map(str::as_bytes)
    }

    pub fn have_expired(&self) -> bool {
        self.expires.is_some_and(|end| end.duration_since(Timestamp::now()) < MARGIN)
    }

    /// `None` if a header's value isn't text.
    pub fn sign<B>(&self, request: &mut Request<B>, endpoint: &Endpoint, payload: SignableBody) -> Option<()> {
        let mut settings = SigningSettings::default();
        if request.headers_mut().remove(PAYLOAD_HEADER).is_some() || endpoint.protocol == Protocol::S3 {
            settings.payload_checksum_kind = PayloadChecksumKind::XAmzSha256;
        }
        if endpoint.protocol == Protocol::S3 {
            settings.percent_encoding_mode = PercentEncodingMode::Single;
            settings.uri_path_normalization_mode = UriPathNormalizationMode::Disabled;
        }
        let identity = self.credentials.clone().into();
        let params = v4::SigningParams::builder().identity(&identity).region(&endpoint.region).name(&endpoint.service);
        let params = params.time(SystemTime::now()).settings(settings).build().ok()?.into();

        let headers = request.headers().iter();
        let headers = headers.map(|(name, value)| Some((name.as_str(), str::from_utf8(value.as_bytes()).ok()?)));
        let headers = headers.collect::<Option<Vec<_>>>()?.into_iter();
        let signable = SignableRequest::new(request.method().as_str(), request.uri().to_string(), headers, payload);
        // The library traces the request that it signs.
        let signed = with_default(NoSubscriber::new(), || sign(signable.ok()?, &params).ok())?;
        signed.into_parts().0.apply_to_request_http1x(request);
        Some(())
    }
}

/// How a body that S3 takes with no hash is signed. Any other must be read whole first.
pub fn unsigned_payload(request: &lend_http::Request, endpoint: &Endpoint) -> Option<SignableBody<'static>> {
    match request.headers().get(PAYLOAD_HEADER).map(|value| value.as_bytes()) {
        _ if endpoint.protocol != Protocol::S3 => None,
        Some(b"STREAMING-UNSIGNED-PAYLOAD-TRAILER") => Some(SignableBody::StreamingUnsignedPayloadTrailer),
        Some(b"UNSIGNED-PAYLOAD") | None => Some(SignableBody::UnsignedPayload),
        Some(_) => None,
    }
}
