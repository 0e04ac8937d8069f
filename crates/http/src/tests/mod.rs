mod aws;
mod git;
mod graphql;
mod patterns;
mod requests;

use std::fmt::Debug;

use crate::{Invalid, Request, split_url};

/// `line` is a method and a URL, or a method and a path on some host.
fn parse(line: &str, headers: &[(&str, &str)]) -> Result<Request, Invalid> {
    let (method, url) = line.split_once(' ').unwrap();
    let (host, target) = if url.starts_with("https") { split_url(url)? } else { ("api.test".parse()?, url.to_owned()) };
    let service = ["git-upload-pack", "git-receive-pack"].into_iter().find(|service| url.contains(service));
    let git_type = service.filter(|_| headers.is_empty()).map(|service| format!("application/x-{service}-request"));
    let headers = headers.iter().copied().chain(git_type.as_deref().map(|kind| ("content-type", kind)));
    Request::parse(
        method,
        host,
        &target,
        headers.map(|(name, value)| (name, value.as_bytes())),
        (method == "GET").then_some(0),
    )
}

fn get(target: &str) -> Request {
    parse(&format!("GET {target}"), &[]).unwrap()
}

#[track_caller]
fn assert_refused<T: Debug>(outcome: Result<T, Invalid>, cause: &str) {
    assert!(outcome.as_ref().is_err_and(|invalid| invalid.0.contains(cause)), "expected {cause:?}: {outcome:?}");
}
