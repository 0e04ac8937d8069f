//! Where a request to a lent host goes: to the laptop, or out from this machine as it is.

use std::sync::Arc;
use std::time::Duration;

use http_body_util::BodyExt;
use hyper::body::{Body as _, Incoming};
use hyper::header::UPGRADE;
use hyper::http::request::Parts;
use hyper::{Request, Response, StatusCode};
use lend_http::Host;
use lend_net::{Body, Client, headers};
use lend_protocol::extension::ServiceRequest;
use lend_protocol::refusal::RefusalCode;

use super::exchange::{self, Failure, Upload};
use super::laptop::Laptop;
use super::npm;
use super::replies::Problem;

/// How soon a reload shows on a connection that is already open.
const ROUTES_AGE: Duration = Duration::from_secs(1);

pub struct Forwarder {
    pub laptop: Arc<Laptop>,
    pub direct: Client,
}

impl Forwarder {
    pub async fn answer(&self, host: &Host, mut request: Request<Incoming>) -> Response<Body> {
        npm::drop_idle_placeholder(&mut request);
        let (head, body) = request.into_parts();
        let target = head.uri.to_string();
        let for_laptop = ServiceRequest {
            method: head.method.to_string(),
            url: format!("https://{host}{target}"),
            headers: headers::to_wire(&head.headers),
            length: body.size_hint().exact(),
            ..self.laptop.claims.clone()
        };
        let upload = Upload::new(body, head.uri.path().ends_with("/git-receive-pack"));
        if let Some(problem) = unfit(&head, &target, &for_laptop) {
            return problem.reply(&head, upload).await;
        }

        // The laptop refuses, and records, what can't be parsed.
        let fields = head.headers.iter().map(|(name, value)| (name.as_str(), value.as_bytes()));
        if let Ok(parsed) =
            lend_http::Request::parse(&for_laptop.method, host.clone(), &target, fields, for_laptop.length)
            && !self.laptop.routes().concerns(&parsed)
            && !self.laptop.routes_within(ROUTES_AGE).await.concerns(&parsed)
        {
            return self.send_directly(head, &for_laptop.url, upload).await;
        }
        match exchange::ask(&self.laptop, &for_laptop, upload).await {
            Ok(response) => response,
            Err((Failure::Refused(refused), upload)) if refused.unmatched => {
                self.send_directly(head, &for_laptop.url, upload).await
            }
            Err((failure, upload)) => Problem::from(failure).reply(&head, upload).await,
        }
    }

    async fn send_directly(&self, head: Parts, url: &str, upload: Upload) -> Response<Body> {
        let sending = async {
            let mut request = Request::builder().method(&head.method).uri(url).body(upload.into_body())?;
            request.headers_mut().clone_from(&head.headers);
            Ok::<_, lend_net::Error>(self.direct.send(request).await?)
        };
        match sending.await {
            Ok(response) => response.map(|body| body.map_err(Into::into).boxed_unsync()),
            Err(error) => {
                let cause = lend_net::cause(&*error);
                let message = format!("No rule lends this request, and sending it from this machine failed: {cause}.");
                Problem::new(StatusCode::BAD_GATEWAY, None, message).to(&head)
            }
        }
    }
}

fn unfit(head: &Parts, target: &str, request: &ServiceRequest) -> Option<Problem> {
    let (status, message) = if head.headers.contains_key(UPGRADE) {
        (StatusCode::NOT_IMPLEMENTED, "Lend can't carry an upgrade, such as a WebSocket, to a lent host.".to_owned())
    } else if !target.starts_with('/') {
        (StatusCode::FORBIDDEN, "The request is refused: its target isn't a path.".to_owned())
    } else {
        (StatusCode::REQUEST_HEADER_FIELDS_TOO_LARGE, format!("The request is refused: {}.", request.validate().err()?))
    };
    Some(Problem::new(status, Some(RefusalCode::Invalid), message))
}
