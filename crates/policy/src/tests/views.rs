//! What is shown of a policy: explanations, listings, words, the schema and the first policy.

use serde_json::{Value, json};

use super::{Laptop, fingerprint, parse, words};
use crate::{Policy, json_schema};

fn sample(laptop: &Laptop) -> Policy {
    laptop.policy(json!({
        "secret_reader": "/bin/op",
        "environment": {"set": {"PRIVATE": "value-marker"}},
        "commands": [
            {"executable": "~/bin/gh", "args_prefix": ["pr", "view"], "flags": ["--repo"], "description": "Read\u{1b}",
             "secrets": {"Z": "op://reference-marker", "A": "a"}, "lease": {"duration": "90s", "uses": 1}},
            {"executable": "~/bin/gh", "args_prefix": ["auth"], "approval": "deny"},
            {"executable": "~/opt/git", "approval": "none"},
        ],
        "approvals": {"topics": [{"name": "deploy"}, {"name": "never", "approval": "deny"}]},
    }))
}

#[test]
fn an_explanation_has_the_rule_as_written_and_no_reference_or_value() {
    let laptop = Laptop::with(&["gh"]);
    let gh = laptop.home.join("bin/gh");
    assert_eq!(
        json!(sample(&laptop).explain_command(&words("gh pr view 1"), "", &laptop.lookup())),
        json!({
            "allowed": true, "matched_rule": true, "rule": "commands[0]", "executable": gh, "argv0": gh,
            "matched_prefix": ["pr", "view"], "approval": "auto", "lease": {"duration": "90s", "uses": 1},
            "credential_variables": ["A", "Z"], "flags": ["--repo"], "stdin": "stream", "description": "Read\u{1b}",
            "environment": "inherits every variable; sets PRIVATE",
        })
    );
}

#[test]
fn a_hint_names_the_nearest_rule_and_what_differs() {
    let laptop = Laptop::with(&["gh", "git", "make"]);
    let policy = sample(&laptop);
    let hint = |line| policy.explain_command(&words(line), "", &laptop.lookup()).hint.unwrap();
    for (line, expected) in [
        ("gh pr merge 1", "commands[0], for `gh pr view`: it needs view as argument 2, and the request has merge"),
        ("gh pr merge 1", "lend allow -- gh pr merge"),
        ("gh pr view --web", "--web isn't a flag of commands[0], which admits only --repo"),
        ("gh x auth", "commands[1] denies `gh auth`"),
        ("git log", "missing or can't be run"),
        ("make test -j2", "lend allow -- make test"),
    ] {
        assert!(hint(line).contains(expected), "{}", hint(line));
    }
    assert!(!hint("git log").contains("lend allow"));
    laptop.file("opt/git", "", 0o755);
    assert!(hint("git log").contains("but the request is for"));
    assert!(policy.explain_topic("Deploy").hint.unwrap().contains("deploy"));
}

#[test]
fn the_suggested_rule_is_never_a_bare_program_that_had_arguments() {
    for (command, rule) in [
        ("gh pr view 123 --repo a/b", "gh pr view"),
        ("gh api repos/a/b", "gh api repos/a/b"),
        ("cat /etc/hosts", "cat /etc/hosts"),
        ("sh -c id", "sh -c id"),
        ("pbpaste", "pbpaste"),
    ] {
        assert_eq!(crate::allow_command(&words(command)), Ok(format!("lend allow -- {rule}")));
    }
}

#[test]
fn no_rule_is_suggested_that_would_admit_printing_a_credential() {
    for (command, printing, remedy) in [
        ("gh auth token", "gh auth token", "--service github"),
        ("/opt/bin/GH auth git-credential get", "gh auth git-credential", "--service github"),
        ("gh auth status", "gh auth status --show-token", "--service github"),
        ("gh", "gh auth token", "--service github"),
        ("aws --profile work configure get aws_secret_access_key", "aws configure get", "--service aws"),
        ("docker-credential-desktop get", "docker-credential-desktop get", "--url URL"),
    ] {
        let advice = crate::allow_command(&words(command)).unwrap_err().against_a_rule();
        assert!(advice.contains(&format!("`{printing}`")) && advice.contains(remedy), "{advice}");
    }
}

#[test]
fn the_listing_has_what_is_admitted_and_no_path_or_reference() {
    assert_eq!(
        json!(sample(&Laptop::with(&[])).listing()),
        json!({
            "commands": [
                {"program": "gh", "args_prefix": ["pr", "view"], "flags": ["--repo"], "asks": true,
                 "description": "Read\u{1b}"},
                {"program": "git", "args_prefix": [], "asks": false},
            ],
            "topics": [{"name": "deploy", "asks": true}],
            "other_commands": false, "other_topics": false, "require_reason": false,
        })
    );
}

#[test]
fn the_words_cover_each_rule_and_hold_no_value() {
    let sections = sample(&Laptop::with(&[])).describe();
    assert_eq!(sections[0].default, "Any other command is refused.");
    assert_eq!(sections[1].default, "Every key is refused.");
    let rules: Vec<_> = sections[0].rules.iter().map(|rule| (rule.subject.as_str(), rule.denies)).collect();
    assert_eq!(rules, [("gh pr view", false), ("gh auth", true), ("git", false)]);
    let details = &sections[0].rules[0].details;
    assert_eq!(details[0], r"Read\u{1b}");
    assert_eq!(details.last().unwrap(), "Offers a lease of 90s and 1 use, for the same request");
    assert!(!json!(sections).to_string().contains("marker"));
}

/// The smallest policy that sets each key of the schema to a value of the wrong type, with that key's place.
fn misfits(schema: &Value, place: &str) -> Vec<(Value, String)> {
    let mut found = vec![(if schema["type"] == "boolean" { json!(1) } else { json!(true) }, place.to_owned())];
    if schema["type"] == "array" {
        found.extend(
            misfits(&schema["items"], &format!("{place}[0]")).into_iter().map(|(item, at)| (json!([item]), at)),
        );
    }
    let required = json!({
        "executable": "/x", "fingerprint": fingerprint("k").to_string(), "operation": "add-key", "name": "t",
        "duration": "1m", "uses": 1, "hosts": ["s3.amazonaws.com"], "credential": {"bearer": "keychain:a/b"},
        "user": "u", "password": "keychain:a/b", "value": "keychain:a/b", "keys": "keychain:a/b",
    });
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        for (value, at) in misfits(property, format!("{place}.{name}").trim_start_matches('.')) {
            let keys = schema["required"].as_array().unwrap().iter().map(|key| key.as_str().unwrap());
            let mut object: Value = keys.map(|key| (key, required[key].clone())).collect();
            match name.as_str() {
                "namespaces" => object["purposes"] = json!(["sshsig"]),
                "refs" | "delete" => object["git"] = json!("push"),
                "fields" => object["graphql"] = json!("query"),
                "service" => object["region"] = json!("auto"),
                "rules" if at.contains("actions") => object["credential"] = json!({"aws": {"keys": "keychain:a/b"}}),
                _ => {}
            }
            object[name] = value;
            found.push((object, at));
        }
    }
    found
}

#[test]
fn the_reader_reads_every_key_of_the_schema() {
    let misfits = misfits(&json_schema(), "");
    assert!(misfits.len() > 70);
    for (policy, place) in misfits {
        let message = parse(policy.to_string()).expect_err(&place).to_string();
        assert!(message.contains(&format!("{place}: ")), "{place}: {message}");
    }
}
