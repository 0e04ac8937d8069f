//! Tools on a remote use the laptop's tokens. Every site is on loopback, under a `.test` name or `connect_to`.

mod aws;
mod bad_bodies;
mod bad_servers;
mod credentials;
mod git;
mod graphql;
mod lend_use;
mod limits;
mod property;
mod records;
mod requests;
mod scene;
mod secrecy;
mod sites;
mod streaming;
mod tools;
mod two_readings;
mod ways;

use base64::prelude::*;
use lend_tests::{Value, json};

const TOKEN: &str = "tok_4fJq9ZxW2mVb7RcT5yHn8LsD";
const PLACEHOLDER: &str = "lend-placeholder";
const API: &str = "api.test";

/// `user` and the token, as Basic authentication sends them.
fn basic(user: &str) -> String {
    BASE64_STANDARD.encode(format!("{user}:{TOKEN}"))
}

/// A service that lends the token as a bearer, named for its host.
fn service(host: &str, rules: Value) -> Value {
    json!({"name": host.split('.').next(), "hosts": [host], "credential": {"bearer": "token"}, "rules": rules})
}

/// It needs no screen to track.
fn lease() -> Value {
    json!({"duration": "10m", "uses": 1000, "scope": "rule", "while_locked": true})
}

/// Bytes that neither compress nor repeat.
fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    bytes
}
