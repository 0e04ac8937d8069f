//! Lend's own replies, each in the form that the client which asked will show.

use http_body_util::{BodyExt, Full};
use hyper::ext::ReasonPhrase;
use hyper::header::{AUTHORIZATION, AsHeaderName, CONTENT_TYPE, HeaderValue, USER_AGENT};
use hyper::http::request::Parts;
use hyper::{Response, StatusCode};
use lend_http::git;
use lend_net::Body;
use lend_protocol::client::ClientError;
use lend_protocol::refusal::RefusalCode;
use serde_json::json;

use super::exchange::{Failure, Upload};

const TEXT: &str = "text/plain; charset=utf-8";

pub struct Problem {
    status: StatusCode,
    code: Option<RefusalCode>,
    message: String,
}

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Refused(refused) if refused.refusal.code == RefusalCode::Upstream => {
                Self::new(StatusCode::BAD_GATEWAY, Some(RefusalCode::Upstream), refused.refusal.message)
            }
            Failure::Refused(refused) => {
                let code = Some(refused.refusal.code);
                Self::new(StatusCode::FORBIDDEN, code, ClientError::Refused(refused.refusal).to_string())
            }
            Failure::Laptop(error) => Self::new(StatusCode::SERVICE_UNAVAILABLE, None, error.to_string()),
            Failure::Upload(error) => {
                let message = format!("The request's body broke off: {}.", lend_net::cause(&error));
                Self::new(StatusCode::BAD_REQUEST, Some(RefusalCode::Invalid), message)
            }
        }
    }
}

impl Problem {
    pub fn new(status: StatusCode, code: Option<RefusalCode>, message: String) -> Self {
        Self { status, code, message: format!("lend: {message}") }
    }

    /// Git hides the body of a failed push, and prints a report.
    pub async fn reply(self, request: &Parts, mut upload: Upload) -> Response<Body> {
        upload.drain().await;
        match upload.is_push.then(|| git::refusal_report(&upload.opening, &self.message)).flatten() {
            Some(report) => self.marked(reply(StatusCode::OK, git::REPORT_TYPE, report)),
            None => self.to(request),
        }
    }

    pub fn to(self, request: &Parts) -> Response<Body> {
        let Self { status, code, message } = &self;
        let is_aws_xml = header(request, AUTHORIZATION).starts_with("AWS4-")
            && !header(request, CONTENT_TYPE).contains("json")
            || request.headers.contains_key("x-amz-content-sha256");
        let code = format!("Lend.{}", code.map_or("unavailable".to_owned(), |code| code.to_string()));
        let mut response = if header(request, USER_AGENT).starts_with("git/") {
            reply(*status, TEXT, format!("{message}\n"))
        } else if is_aws_xml {
            let message = message.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            let error = format!("<Error><Code>{code}</Code><Message>{message}</Message></Error>");
            let is_s3 = request.headers.contains_key("x-amz-content-sha256");
            reply(*status, "text/xml", if is_s3 { error } else { format!("<ErrorResponse>{error}</ErrorResponse>") })
        } else {
            // Npm shows `error`, and gh and AWS's tools `message`.
            let body = json!({"message": message, "error": message, "__type": code});
            reply(*status, "application/json", format!("{body}\n"))
        };
        // Python's tools show only the status line.
        let line: String = message.chars().filter(|letter| matches!(letter, ' '..='~')).take(512).collect();
        if let Ok(phrase) = ReasonPhrase::try_from(line) {
            response.extensions_mut().insert(phrase);
        }
        self.marked(response)
    }

    fn marked(self, mut response: Response<Body>) -> Response<Body> {
        if let Some(code) = self.code.and_then(|code| HeaderValue::try_from(code.to_string()).ok()) {
            response.headers_mut().insert("lend-refusal", code);
        }
        response
    }
}

pub fn plain(status: StatusCode, message: &str) -> Response<Body> {
    reply(status, TEXT, format!("lend: {message}\n"))
}

fn reply(status: StatusCode, content_type: &'static str, body: impl Into<bytes::Bytes>) -> Response<Body> {
    let mut response = Response::new(Full::new(body.into()).map_err(Into::into).boxed_unsync());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

fn header(request: &Parts, name: impl AsHeaderName) -> &str {
    request.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}
