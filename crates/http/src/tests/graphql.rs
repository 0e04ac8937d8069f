use serde_json::{Value, json};

use super::{assert_refused, parse};
use crate::graphql::Operation;
use crate::{Body, Invalid};

const JSON: (&str, &str) = ("content-type", "application/json; charset=utf-8");

fn read(body: impl ToString) -> Result<Operation, Invalid> {
    Operation::read(&parse("POST /graphql", &[JSON]).unwrap(), Body::whole(body.to_string().as_bytes()))
}

fn words(body: Value) -> String {
    let operation = read(body).unwrap();
    let fields = operation.fields.iter().map(|field| format!(" {}({})", field.name, field.arguments.join(", ")));
    format!("{}{}", operation.kind, fields.collect::<String>())
}

#[test]
fn fields_are_found_through_aliases_and_fragments() {
    let query = "query A { viewer } mutation B { addComment: drop { id } ...F ... on Mutation { c @skip(if: true) } }
        fragment F on Mutation { b ...F } # mutation C { z }";
    assert_eq!(words(json!({"query": query, "operationName": "B"})), "mutation drop() b() c()");
    assert_eq!(words(json!({"query": query, "operationName": "A"})), "query viewer()");
    assert_eq!(words(json!({"query": "{ a }", "operationName": null, "variables": null})), "query a()");
}

#[test]
fn variables_are_filled_in() {
    let query =
        r#"mutation($in: In!, $n: Int = 3, $no: ID) { make(input: $in, all: [$n, {k: $no}], s: "x y", e: UP) }"#;
    assert_eq!(
        words(json!({"query": query, "variables": {"in": {"title": "Fix"}}})),
        r#"mutation make(input: {"title":"Fix"}, all: [3, {k: null}], s: "x y", e: UP)"#
    );
}

#[test]
fn a_long_variable_used_often_is_cut() {
    let query = format!("mutation($v: S) {{ a(x: [{}]) last }}", "$v ".repeat(5000));
    let operation = read(json!({"query": query, "variables": {"v": "é".repeat(200_000)}})).unwrap();
    assert!(operation.is_cut && operation.fields[0].arguments[0].len() < 64 << 10);
    assert_eq!(operation.fields[1].name, "last");
}

#[test]
fn any_other_form_is_refused() {
    for (body, cause) in [
        (r#"[{"query": "{a}"}]"#, "one object"),
        ("\u{feff}{\"query\": \"{a}\"}", "byte order mark"),
        (r#"{"query": "{a}", "Query": "mutation{b}"}"#, "one object"),
        (r#"{"query": "{a}", "extensions": {}}"#, "one object"),
        (r#"{"query": "{a}", "variables": "{}"}"#, "one object"),
        (r#"{"query": "{a}"} {"query": "mutation{b}"}"#, "one object"),
        (r#"{"query": "mutation{b}", "quer\u0079": "{a}"}"#, "repeats"),
        (r#"{"query": "{a}", "variables": {"v": [{"k": 1, "k": 2}]}}"#, "repeats"),
        (r#"{"query": "query A{a} mutation B{b}"}"#, "doesn't select"),
        (r#"{"query": "query A{a}", "operationName": "B"}"#, "doesn't select"),
        (r#"{"query": "query A{a} mutation A{b}", "operationName": "A"}"#, "one name"),
        (r#"{"query": "{...F} fragment F on Q{a} fragment F on Q{b}"}"#, "one name"),
        (r#"{"query": "{a(x: 1, x: 2)}"}"#, "repeated"),
        (r#"{"query": "{a #\r b\n}"}"#, "different ways"),
        (r#"{"query": "subscription{a}"}"#, "subscription"),
        (r#"{"query": "{...Missing}"}"#, "malformed"),
        (r#"{"query": "{a} type T{b: Int}"}"#, "malformed"),
        (r#"{"query": "{a"}"#, "malformed"),
    ] {
        assert_refused(read(body), cause);
    }
    let body = Body::whole(br#"{"query": "{a}"}"#);
    for (line, headers, cause) in [
        ("GET /graphql", vec![JSON], "POST"),
        ("POST /graphql?query=x", vec![JSON], "POST"),
        ("POST /graphql", vec![("content-type", "application/json; charset=utf-7")], "POST"),
        ("POST /graphql", vec![JSON, ("content-encoding", "gzip")], "encoded"),
    ] {
        assert_refused(Operation::read(&parse(line, &headers).unwrap(), body), cause);
    }
    let partial = Body { is_whole: false, ..body };
    assert_refused(Operation::read(&parse("POST /graphql", &[JSON]).unwrap(), partial), "1 MiB");
}

#[test]
fn deep_nesting_is_refused_before_the_stack_runs_out() {
    for (start, repeated) in [("", "{a"), ("{a(x:", "["), ("{a(x:", "{k:"), ("query($v:", "["), ("{", "...{")] {
        assert_refused(read(json!({"query": format!("{start}{}", repeated.repeat(100_000))})), "malformed");
    }
}
