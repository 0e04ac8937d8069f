//! A GraphQL request is judged by the operation that a server would run.

use lend_tests::*;

use crate::scene::Scene;
use crate::two_readings::assert_refuses;
use crate::ways::{Extension, Request, Way, get, post};
use crate::{API, PLACEHOLDER, lease, service, sites};

fn scene() -> Scene {
    let rules = json!([
        {"path": "/graphql", "graphql": "query", "approval": "none"},
        {"path": "/graphql", "graphql": "mutation", "fields": ["addComment"], "approval": "prompt"},
        // However wide a plain rule is, it doesn't admit that path.
        {"approval": "none"},
    ]);
    let scene = Scene::lending(json!([service(API, rules)]));
    sites::answer(&scene, API, "{}");
    scene
}

fn graphql(body: impl ToString) -> Request {
    post("/graphql", "application/json", body.to_string()).with("Authorization", PLACEHOLDER)
}

fn query(text: &str) -> Request {
    graphql(json!({"query": text}))
}

#[test]
fn a_field_is_found_through_aliases_fragments_and_the_operations_name() {
    let requests = [
        query("mutation { deleteRepository }"),
        query("mutation { addComment: deleteRepository }"),
        query("mutation { addComment deleteRepository }"),
        query("mutation { ... on Mutation { deleteRepository } }"),
        query("mutation { ...A } fragment A on Mutation { ...B } fragment B on Mutation { deleteRepository }"),
        query("# query\nmutation { deleteRepository }"),
        graphql(json!({"query": "query A { viewer } mutation B { deleteRepository }", "operationName": "B"})),
    ];
    let chosen = graphql(json!({"query": "mutation B { deleteRepository } query A { viewer }", "operationName": "A"}));
    assert_refuses(&scene(), "not-allowed", &requests, &chosen);
}

#[test]
fn a_graphql_request_in_any_other_form_is_refused() {
    let good = query("{ viewer }");
    let requests = [
        graphql(r#"{"query": "{ viewer }", "query": "mutation { deleteRepository }"}"#),
        graphql(r#"{"query": "{ viewer }", "\u0071uery": "mutation { deleteRepository }"}"#),
        graphql(json!([{"query": "{ viewer }"}])),
        graphql(json!({"query": "{ viewer }", "extensions": {"persistedQuery": {"sha256Hash": "00"}}})),
        query("query A { viewer } mutation B { deleteRepository }"),
        graphql(json!({"query": "query A { viewer } mutation A { deleteRepository }", "operationName": "A"})),
        query("{ viewer"),
        query(&"{ a ".repeat(50_000)),
        query(&format!("{{ viewer }} #{}", "a".repeat(1 << 20))),
        good.clone().with("Content-Encoding", "gzip"),
        Request { target: "/graphql?query=mutation%7BdeleteRepository%7D".into(), ..good.clone() },
        post("/graphql", "application/x-www-form-urlencoded", good.body.clone()),
        get("/graphql?query=%7Bviewer%7D"),
    ];
    assert_refuses(&scene(), "invalid", &requests, &good);
}

#[test]
fn another_spelling_of_the_path_is_no_way_round_its_rules() {
    let scene = scene();
    for target in ["/graphql/", "/GraphQL", "/%67raphql"] {
        let request = Request { target: target.into(), ..query("mutation { deleteRepository }") };
        assert!(Extension::of(&scene).send(&request).code().is_some(), "{target}");
    }
    assert!(scene.internet.visits().is_empty());
}

#[test]
fn the_prompt_shows_each_fields_arguments_with_the_variables_filled_in() {
    let scene = scene();
    let text = "mutation($body: String) { addComment(input: {subjectId: \"PR_7\", body: $body}) { id } }";
    let request = graphql(json!({"query": text, "variables": {"body": "Looks good\u{1b}[2J"}}));
    Extension::of(&scene).send(&request).whole();
    let [prompt] = scene.prompts();
    assert!(prompt.contains("run addComment on api.test") && !prompt.contains('\u{1b}'), "{prompt}");
    assert!(prompt.contains("body: \"Looks good"), "{prompt}");
    assert_eq!(scene.lent()[0].body, request.body);
}

#[test]
fn a_lease_on_queries_covers_no_mutation() {
    let scene = scene();
    let rule = |kind: &str| json!({"path": "/graphql", "graphql": kind, "approval": "prompt", "lease": lease()});
    scene.reload(json!([service(API, json!([rule("query"), rule("mutation")]))]));
    let way = Extension::of(&scene);
    scene.person.always_lease();
    way.send(&query("{ viewer }")).whole();
    scene.person.always_deny();
    way.send(&query("{ repository }")).whole();
    way.send(&query("mutation { addComment }")).refused("denied");
    let [_, _] = scene.prompts();
}
