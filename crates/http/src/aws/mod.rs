//! What a request to AWS, or to a provider with its protocols, asks for.

mod endpoint;
mod services;

use http::Method;

pub use self::endpoint::{Endpoint, is_amazon};
pub use self::services::{Protocol, has_actions};
use crate::invalid::{Invalid, ensure};
use crate::request::{Body, Request, parameters};

/// The requester's signature, and its SDK's notes on itself, which differ from one try to the next.
pub const REPLACED_HEADERS: [&str; 7] = [
    "amz-sdk-invocation-id",
    "amz-sdk-request",
    "x-amz-date",
    "x-amz-region-set",
    "x-amz-security-token",
    "x-amz-user-agent",
    "x-amzn-trace-id",
];

/// How an SDK frames and checks a body, and names its action. Every rule admits these.
pub const PROTOCOL_HEADERS: [&str; 10] = [
    "x-amz-api-version",
    "x-amz-checksum-*",
    "x-amz-content-sha256",
    "x-amz-decoded-content-length",
    "x-amz-mp-object-size",
    "x-amz-sdk-checksum-algorithm",
    "x-amz-target",
    "x-amz-te",
    "x-amz-trailer=x-amz-checksum-*",
    "x-amzn-query-mode",
];

/// What plain reads, listings and uploads need, for a rule that lists none.
pub const DEFAULT_HEADERS: [&str; 3] = ["content-disposition", "expires", "x-amz-meta-*"];
pub const DEFAULT_QUERY: [&str; 24] = [
    "Marker",
    "MaxItems",
    "bucket-region",
    "continuation-token",
    "delimiter",
    "encoding-type",
    "fetch-owner",
    "list-type",
    "location",
    "marker",
    "max-buckets",
    "max-keys",
    "max-parts",
    "maxResults",
    "maxitems",
    "nextToken",
    "part-number-marker",
    "partNumber",
    "prefix",
    "response-*",
    "start-after",
    "uploadId",
    "uploads",
    "x-id",
];

const SECOND_SELECTOR: &str = "the request names its AWS action in a second way, or not in its service's own";

/// A URL that holds its own signature needs no credential.
pub fn is_presigned(request: &Request) -> bool {
    request.parameters().any(|(name, _)| ["x-amz-signature", "awsaccesskeyid"].contains(&name.to_lowercase().as_str()))
}

impl Endpoint {
    pub fn reads_body(&self, request: &Request) -> bool {
        matches!(self.protocol, Protocol::Query | Protocol::QueryOrJson) && request.header("x-amz-target").is_none()
    }

    /// Such as `ec2:DescribeInstances`. `None` for a service that goes by method and path.
    pub fn action(&self, request: &Request, body: Body) -> Result<Option<String>, Invalid> {
        let payload = request.header("x-amz-content-sha256").unwrap_or_default().to_ascii_uppercase();
        let has_signed_chunks = payload.starts_with("STREAMING-") && payload != "STREAMING-UNSIGNED-PAYLOAD-TRAILER";
        ensure(!has_signed_chunks, "signed chunks can't be signed afresh. Send an unsigned payload or a plain body")?;
        let target = request.header("x-amz-target");
        ensure(!request.parameters().any(|(name, _)| selects(&name)), SECOND_SELECTOR)?;
        let name = match (self.protocol, target) {
            (Protocol::S3 | Protocol::Rest, None) => {
                let kind = request.media_type();
                let is_form = kind.starts_with("multipart/form") || kind.ends_with("urlencoded");
                return ensure(!(is_form && request.method() == Method::POST), SECOND_SELECTOR).map(|()| None);
            }
            _ if request.method() != Method::POST || request.target() != "/" => {
                return Err(Invalid("this AWS service is lent only for POST /, with one action"));
            }
            (Protocol::Json | Protocol::QueryOrJson, Some(target)) => {
                ensure(request.media_type().starts_with("application/x-amz-json-"), SECOND_SELECTOR)?;
                ensure(!target.contains([',', ' ', '\t', '#']), SECOND_SELECTOR)?;
                let (prefix, name) = target.rsplit_once('.').unwrap_or(("", &target));
                let is_versioned =
                    |(package, last): (&str, &str)| package.starts_with("com.amazonaws.") && last.contains('_');
                ensure(prefix.rsplit_once('.').is_none_or(is_versioned), SECOND_SELECTOR)?;
                name.to_owned()
            }
            (Protocol::Query | Protocol::QueryOrJson, None) => form_action(request, body)?,
            _ => return Err(Invalid(SECOND_SELECTOR)),
        };
        let is_name = (1..=128).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_alphanumeric());
        ensure(is_name, "the AWS action isn't a plain name")?;
        Ok(Some(format!("{}:{name}", services::action_prefix(&self.service))))
    }
}

fn form_action(request: &Request, body: Body) -> Result<String, Invalid> {
    ensure(request.is_utf8("application/x-www-form-urlencoded"), "this AWS service takes its action in a form")?;
    let form = body.read_whole(request)?;
    let mut selectors = parameters(form).filter(|(name, _)| selects(name));
    // It must be the same whether or not `;` divides parameters.
    let plain = form_urlencoded::parse(form).find(|(name, _)| name == "Action");
    match (selectors.next(), selectors.next(), plain) {
        (Some((_, action)), None, Some((_, same))) if action == same => Ok(action),
        (None, ..) => Err(Invalid("the request names no AWS action")),
        _ => Err(Invalid(SECOND_SELECTOR)),
    }
}

fn selects(parameter: &str) -> bool {
    ["action", "operation", "x-amz-target"].contains(&parameter.trim().to_lowercase().as_str())
}
