use serde_json::{Value, json};

use super::Laptop;
use crate::audit::Concern::{self, Interpreter, MissingProgram, NeverAsks, NotOnPath, TwinRules, Undercut};
use crate::audit::audit;

#[track_caller]
fn expect(policy: Value, expected: &[(Concern, &str)]) {
    let laptop = Laptop::with(&["hg", "bash", "gh"]);
    laptop.file("opt/hg", "", 0o755);
    laptop.link("local/hg", "bin/hg");
    let findings = audit(&laptop.policy(policy), &laptop.lookup());
    assert_eq!(findings.iter().map(|found| (found.concern, found.place.as_str())).collect::<Vec<_>>(), expected);
}

fn hg(prefix: &[&str], approval: &str) -> Value {
    json!({"executable": "~/bin/hg", "args_prefix": prefix, "approval": approval})
}

#[test]
fn a_rule_that_cannot_work_is_found() {
    expect(json!({"commands": [{"executable": "~/bin/gone"}]}), &[(MissingProgram, "commands[0]")]);
    expect(json!({"commands": [{"executable": "~/opt/hg"}]}), &[(NotOnPath, "commands[0]")]);
    expect(
        json!({"commands": [{"executable": "~/bin/hg"}, {"executable": "~/local/hg"}]}),
        &[(TwinRules, "commands[1]")],
    );
    expect(json!({"secret_reader": "~/gone"}), &[(MissingProgram, "secret_reader")]);
    expect(
        json!({"secret_reader": "~/gone", "commands": [{"executable": "~/bin/hg", "secrets": {"T": "t"}}]}),
        &[(Concern::Unredacted, "commands[0]"), (Concern::UnreadableSecret, "secret_reader")],
    );
}

#[test]
fn a_prefix_that_looks_mistyped_is_found() {
    for prefix in [&["stash drop"][..], &["push "], &["push", "*"], &["push", "—force"], &["pu\u{200b}sh"]] {
        expect(json!({"commands": [hg(prefix, "deny")]}), &[(Concern::OddPrefix, "commands[0]")]);
    }
    expect(json!({"commands": [hg(&["commit", "-m", "two words"], "prompt")]}), &[]);
}

#[test]
fn shells_and_each_none_are_found() {
    expect(json!({"commands": [{"executable": "~/bin/bash"}]}), &[(Interpreter, "commands[0]")]);
    expect(json!({"commands": [{"executable": "~/bin/bash", "approval": "deny"}]}), &[]);
    expect(
        json!({"ssh": {"default": "allow", "default_approval": "none"},
               "approvals": {"default_approval": "none", "topics": [{"name": "t"}]}}),
        &[(NeverAsks, "ssh.default"), (NeverAsks, "approvals.topics[0]")],
    );
}

#[test]
fn a_strict_rule_is_undercut_only_by_a_wider_and_laxer_one() {
    expect(json!({"commands": [hg(&[], "prompt"), hg(&["push"], "biometric")]}), &[(Undercut, "commands[1]")]);
    expect(json!({"default": "allow", "commands": [hg(&["push"], "deny")]}), &[(Undercut, "commands[0]")]);
    expect(json!({"commands": [hg(&[], "biometric"), hg(&["log"], "prompt")]}), &[]);
    expect(json!({"commands": [hg(&["log"], "prompt"), hg(&["push", "x"], "biometric")]}), &[]);
}

#[test]
fn a_denied_flag_that_a_longer_prefix_outranks_is_found() {
    let mut push = hg(&["push", "origin"], "prompt");
    expect(json!({"commands": [hg(&["--force"], "deny"), push]}), &[(Undercut, "commands[0]")]);
    push["flags"] = json!(["--tags"]);
    expect(json!({"commands": [hg(&["--force"], "deny"), push]}), &[]);
}

#[test]
fn a_rule_that_can_print_a_credential_is_found_unless_it_is_shut_out() {
    let gh = |prefix: &[&str]| json!({"executable": "~/bin/gh", "args_prefix": prefix});
    for prefix in [&[][..], &["auth"], &["auth", "status"], &["auth", "git-credential", "get"]] {
        expect(json!({"commands": [gh(prefix)]}), &[(Concern::PrintsCredential, "commands[0]")]);
    }
    let (mut status, mut denial) = (gh(&["auth", "status"]), gh(&["auth", "token"]));
    (status["flags"], denial["approval"]) = (json!([]), json!("deny"));
    expect(json!({"commands": [gh(&["pr"]), status, denial]}), &[]);
}

fn service(secret: Value, rules: Value) -> Value {
    json!({"services": [{"name": "s", "hosts": ["a.test"], "credential": {"bearer": secret}, "rules": rules}]})
}

#[test]
fn a_service_that_cannot_work_is_found() {
    expect(service(json!({"run": ["~/gone"]}), json!([])), &[(Concern::UnreadableSecret, "services[0]")]);
    let mut policy = service(json!("item"), json!([{"approval": "none"}]));
    policy["secret_reader"] = json!("~/gone");
    policy["services"][0]["ca_file"] = json!("~/gone.pem");
    let expected = [
        (Concern::MissingRoots, "services[0]"),
        (Concern::UnreadableSecret, "secret_reader"),
        (NeverAsks, "services[0].rules[0]"),
    ];
    expect(policy, &expected);
}

#[test]
fn a_service_rule_that_never_decides_is_found() {
    let push = |refs: &str, delete| json!({"git": "push", "refs": [refs], "delete": delete});
    for (first, second, is_shadowed) in [
        (json!({"path": "/a/**"}), json!({"path": "/a/*/keys", "methods": ["PUT"]}), true),
        (json!({"path": "/a/*"}), json!({"path": "/a/**"}), false),
        (json!({"methods": ["GET"]}), json!({}), false),
        (json!({"path": "/a/**", "approval": "deny"}), json!({"path": "/a/b"}), true),
        (json!({}), json!({"git": "push"}), false),
        (json!({}), json!({"graphql": "query"}), false),
        (push("refs/**", false), push("refs/heads/main", false), true),
        (push("refs/**", false), push("refs/heads/main", true), false),
    ] {
        let expected = [(Concern::Shadowed, "services[0].rules[1]")];
        expect(service(json!({"run": ["~/bin/gh"]}), json!([first, second])), &expected[..usize::from(is_shadowed)]);
    }
}
