//! Git's smart HTTP protocol: which call a request is, and what a push would change.

mod push;

use http::Method;

pub(crate) use self::push::is_ref_name;
pub use self::push::{MAX_COMMAND_BYTES, REPORT_TYPE, Update, read_push, refusal_report};
use crate::invalid::{Invalid, ensure};
use crate::path::Path;
use crate::request::Request;

const UPLOAD: &str = "git-upload-pack";
const RECEIVE: &str = "git-receive-pack";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Call {
    pub step: Step,
    /// With no `.git`.
    pub repository: Path,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Fetch,
    PushListing,
    Push,
    Lfs,
}

impl Call {
    /// Whatever a lenient server could take for a push is either exactly one, or invalid.
    pub fn of(request: &Request) -> Result<Option<Self>, Invalid> {
        let path = request.segments();
        let segments: Vec<&str> = path.segments.iter().map(String::as_str).collect();
        let (is_get, is_post) = (request.method() == Method::GET, request.method() == Method::POST);
        let asks_for = |service| {
            is_get
                && request.length() == Some(0)
                && request.query().and_then(|all| all.strip_prefix("service=")) == Some(service)
        };
        // An API on the same host may have a route that ends in the same word.
        let is_call = |service| {
            is_post && request.query().is_none() && request.media_type() == format!("application/x-{service}-request")
        };
        let (step, count) = match segments.as_slice() {
            [name @ .., "info", "refs"] if asks_for(UPLOAD) => (Step::Fetch, name.len()),
            [name @ .., "info", "refs"] if asks_for(RECEIVE) => (Step::PushListing, name.len()),
            [name @ .., UPLOAD] if is_call(UPLOAD) => (Step::Fetch, name.len()),
            [name @ .., RECEIVE] if is_call(RECEIVE) => (Step::Push, name.len()),
            _ => {
                ensure(!resembles_call(request), "this is like a git request, but not as git sends it")?;
                let Some(count) = segments.windows(2).position(|pair| pair == ["info", "lfs"]) else { return Ok(None) };
                (Step::Lfs, count)
            }
        };
        Ok(Some(Self { step, repository: path.repository(count)? }))
    }
}

/// A person may write a branch's name alone.
pub fn whole_ref_name(name: &str) -> String {
    if name.starts_with("refs/") { name.to_owned() } else { format!("refs/heads/{name}") }
}

fn resembles_call(request: &Request) -> bool {
    let parts: Vec<&str> = request.segments().readings[1].iter().map(String::as_str).collect();
    let is_read = [Method::GET, Method::HEAD].contains(request.method());
    // Rails takes a suffix for a format, and routes the request all the same.
    let last = parts.last().and_then(|last| last.split(['.', ';', '?', ' ']).next()).unwrap_or_default();
    let is_listing = last == "refs" && parts.iter().nth_back(1) == Some(&"info");
    let has_lfs = |parts: &[&str]| parts.windows(2).any(|pair| pair == ["info", "lfs"]);
    let exact: Vec<&str> = request.segments().segments.iter().map(String::as_str).collect();
    [UPLOAD, RECEIVE].contains(&last) && !is_read
        || is_listing && request.parameters().any(|(name, _)| name.to_lowercase().contains("service"))
        || has_lfs(&parts) && !has_lfs(&exact)
}

impl Request {
    pub fn is_push(&self) -> bool {
        self.method() == Method::POST && self.segments().segments.last().is_some_and(|last| last == RECEIVE)
    }
}
