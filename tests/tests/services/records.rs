//! What the history keeps of a request to a service.

use lend_tests::web::Response;
use lend_tests::*;

use crate::scene::Scene;
use crate::ways::{Extension, Way, get, post};
use crate::{API, service};

fn scene() -> Scene {
    let rules = json!([{"methods": ["GET"], "approval": "none"}, {"methods": ["POST"], "approval": "prompt"}]);
    let scene = Scene::lending(json!([service(API, rules)]));
    scene.internet.site(API, |visit| Response::new(if visit.method == "POST" { 201 } else { 200 }, "in-reply"));
    scene
}

fn journal(mut scene: Scene) -> Vec<Value> {
    scene.log_out();
    let records = scene.laptop.read("history.jsonl");
    let records = records.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    records.filter(|record| record["kind"] == "service").collect()
}

#[test]
fn a_record_has_a_path_only_by_choice_and_never_a_query_header_or_body() {
    let scene = scene();
    let request = post("/in-path?in-query", "text/plain", "in-body").with("X-Note", "in-header");
    Extension::of(&scene).send(&request).whole();
    scene.wait_until_idle();
    scene.amend_policy(|policy| policy["history"]["log_arguments"] = json!(true));
    Extension::of(&scene).send(&request).whole();
    scene.wait_until_idle();

    let [plain, full] = journal(scene).try_into().unwrap();
    assert_eq!(plain["service"], json!({"name": "api", "method": "POST", "host": API, "status": 201}));
    assert_eq!((&plain["rule"], &plain["approval"]), (&json!("services[0].rules[1]"), &json!("once")));
    assert_eq!(full["service"]["path"], "/in-path");
    assert!(!format!("{plain}{full}").replacen("in-path", "", 1).contains("in-"), "{plain}\n{full}");
}

#[test]
fn a_burst_of_reads_shares_a_record_and_each_write_has_its_own() {
    let scene = scene();
    let way = Extension::of(&scene);
    (0..30).for_each(|page| drop(way.send(&get(&format!("/issues/{page}"))).whole()));
    (0..2).for_each(|_| drop(way.send(&post("/issues", "text/plain", "Flaky")).whole()));
    scene.wait_until_idle();
    let (reads, writes): (Vec<_>, Vec<_>) =
        journal(scene).into_iter().partition(|record| record["service"]["method"] == "GET");
    let counted: u64 = reads.iter().map(|record| record["count"].as_u64().unwrap_or(1)).sum();
    assert!(counted == 30 && reads.len() < 5 && writes.len() == 2, "{reads:#?}{writes:#?}");
}
