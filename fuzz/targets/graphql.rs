//! An operation that is read has a kind and fields that its text names, and is short enough to show.
#![no_main]

use lend_fuzz::plant;
use lend_http::graphql::{Kind, Operation};
use lend_http::{Body, Request};
use serde_json::{Value, json};

fn read(body: &[u8]) -> Option<Operation> {
    let headers = [("content-type", b"application/json".as_slice())];
    let request = Request::parse("POST", "api.test".parse().unwrap(), "/graphql", headers, None).unwrap();
    Operation::read(&request, Body::whole(body)).ok()
}

fn check(body: &[u8]) {
    let Some(operation) = read(body) else { return };
    let envelope: Value = serde_json::from_slice(body).unwrap();
    let query = envelope["query"].as_str().unwrap();
    assert!(!operation.fields.is_empty() && operation.fields.iter().all(|field| query.contains(&field.name)));
    if envelope["operationName"].is_null() && query.trim_start().starts_with("mutation") {
        assert_eq!(operation.kind, Kind::Mutation);
    }
    assert!(operation.fields.iter().flat_map(|field| &field.arguments).map(String::len).sum::<usize>() < 256 << 10);
    assert_eq!(read(envelope.to_string().as_bytes()).map(|again| again.kind), Some(operation.kind));
}

fn seeds() -> [String; 2] {
    let two = "query A { viewer } mutation B { x: drop { id } ...F ... on M { c @skip(if: true) } } \
        fragment F on M { b ...F } # mutation C { z }";
    let filled = r#"mutation($in: In!, $n: [Int] = [3]) { make(input: $in, all: [$n, {k: 1.5}], s: """a\"""b""") }"#;
    [json!({"query": two, "operationName": "B"}), json!({"query": filled, "variables": {"in": {"title": "Fix"}}})]
        .map(|body| body.to_string())
}

libfuzzer_sys::fuzz_target!(init: plant(seeds()), |bytes: &[u8]| check(bytes));
