//! A policy written for the release, or by it, keeps its meaning.

use lend_tests::*;

use crate::transcript::Transcript;
use crate::{stored, words};

const KEY: &str = "SHA256:47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU";

#[test]
fn a_policy_with_every_key_gives_the_same_answers() {
    let world = World::new();
    world.script(world.path("tools/gh"), "exit 0");
    world.policy(stored(&world, "policy-by-hand.json"));
    for (line, expected) in [
        (
            "--reason r -- tools/gh pr view --repo o/r",
            json!({
                "approval": "biometric", "rule": "commands[0]", "stdin": "deny",
                "credential_variables": ["GH_TOKEN", "OTHER"],
                "lease": {"duration": "1h30m", "uses": 20, "scope": "rule", "while_locked": true},
            }),
        ),
        ("--reason r -- tools/gh pr list", json!({"approval": "prompt", "rule": "commands[1]"})),
        ("--reason r -- tools/gh pr view --web", json!({"refusal": "flag-not-allowed"})),
        ("--reason r -- tools/gh pr -d merge", json!({"refusal": "not-allowed", "rule": "commands[2]"})),
        ("-- tools/gh pr list", json!({"refusal": "reason-required"})),
        ("--key KEY --destination git@github.com", json!({"allowed": true, "approval": "authenticate"})),
        ("--key KEY --destination me@agent-vm:2222", json!({"allowed": true})),
        ("--key KEY --destination github.com", json!({"refusal": "destination-not-allowed"})),
        ("--key KEY --namespace git", json!({"allowed": true})),
        ("--operation add-key --key KEY --provider internal", json!({"allowed": true, "approval": "biometric"})),
        ("--operation lock", json!({"allowed": false})),
        ("--topic deploy", json!({"allowed": true, "approval": "none"})),
        ("--profile open -- true", json!({"allowed": true, "approval": "auto", "matched_rule": false})),
        ("--profile open --key KEY", json!({"lease": {"duration": "90s", "uses": 3}})),
    ] {
        let output = world.lend(&["explain"]).args(words(&line.replace("KEY", KEY))).run();
        let answer = output.json();
        output.exits(if answer["allowed"] == true { 0 } else { 1 });
        for (key, value) in expected.as_object().unwrap() {
            assert_eq!(&answer[key], value, "{line}: {answer}");
        }
    }
}

#[test]
fn a_policy_from_init_and_allow_gives_the_same_answers_and_takes_another_rule() {
    let world = World::new();
    let tools = ["gh", "kubectl", "aws", "deploy"].map(|name| world.script(world.path("tools").join(name), "exit 0"));
    let text = stored(&world, "policy-from-init.json");
    let file = world.policy(&text);
    let key = text.split('"').find(|word| word.starts_with("SHA256:")).unwrap();
    let mut transcript = Transcript::new(&world, "explain.jsonl");
    for line in [
        "-- tools/gh pr view 123 --repo o/r",
        "-- tools/gh pr view --web",
        "-- tools/gh auth token",
        "-- tools/gh pr create --fill",
        "-- tools/gh pr merge",
        "-- tools/kubectl get pods -n web",
        "-- tools/kubectl rollout status web",
        "-- tools/aws sts get-caller-identity",
        "-- tools/deploy",
        "--key KEY --destination git@example.test",
        "--key KEY --namespace git",
        "--key KEY --namespace file",
        "--operation lock",
        "--topic deploy",
    ] {
        transcript.command(line, world.lend(&["explain"]).args(words(&line.replace("KEY", key))));
    }
    transcript.finish();

    world.lend(&["allow", "--", utf8(&tools[3]), "staging"]).run().ok();
    world.lend(&["explain", "--", "tools/deploy", "staging"]).run().ok();
    let edited = world.read(file);
    assert!(text.lines().all(|line| edited.contains(line.trim_end_matches(','))), "{edited}");
}

#[test]
fn the_schema_knows_each_stored_key() {
    fn check(value: &Value, schema: &Value) {
        if let (Some(object), Some(properties)) = (value.as_object(), schema["properties"].as_object()) {
            for (key, value) in object {
                check(value, properties.get(key).unwrap_or_else(|| panic!("the schema has no {key}")));
            }
        }
        value.as_array().into_iter().flatten().for_each(|item| check(item, &schema["items"]));
        assert!(schema["enum"].as_array().is_none_or(|words| words.contains(value)), "{value}");
    }
    let world = World::new();
    let schema = world.lend(&["schema"]).run().ok().json();
    let policy: Value = serde_json::from_str(&stored(&world, "policy-by-hand.json")).unwrap();
    check(&policy, &schema);
    check(&policy["profiles"]["open"], &schema["definitions"]["profile"]);
}
