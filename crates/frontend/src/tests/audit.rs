use serde_json::{Value, json};

use super::Laptop;
use crate::audit::Concern::{self, Interpreter, MissingProgram, NeverAsks, NotOnPath, TwinRules, Undercut};
use crate::audit::audit;

#[track_caller]
fn expect(policy: Value, expected: &[(Concern, &str)]) {
    let laptop = Laptop::with(&["git", "bash"]);
    laptop.file("opt/git", "", 0o755);
    laptop.link("local/git", "bin/git");
    let findings = audit(&laptop.policy(policy), &laptop.lookup());
    assert_eq!(findings.iter().map(|found| (found.concern, found.place.as_str())).collect::<Vec<_>>(), expected);
}

fn git(prefix: &[&str], approval: &str) -> Value {
    json!({"executable": "~/bin/git", "args_prefix": prefix, "approval": approval})
}

#[test]
fn a_rule_that_cannot_work_is_found() {
    expect(json!({"commands": [{"executable": "~/bin/gone"}]}), &[(MissingProgram, "commands[0]")]);
    expect(json!({"commands": [{"executable": "~/opt/git"}]}), &[(NotOnPath, "commands[0]")]);
    expect(
        json!({"commands": [{"executable": "~/bin/git"}, {"executable": "~/local/git"}]}),
        &[(TwinRules, "commands[1]")],
    );
    expect(json!({"secret_reader": "~/gone"}), &[(MissingProgram, "secret_reader")]);
    expect(
        json!({"secret_reader": "~/gone", "commands": [{"executable": "~/bin/git", "secrets": {"T": "t"}}]}),
        &[(Concern::Unredacted, "commands[0]"), (Concern::UnreadableSecret, "secret_reader")],
    );
}

#[test]
fn a_prefix_that_looks_mistyped_is_found() {
    for prefix in [&["stash drop"][..], &["push "], &["push", "*"], &["push", "—force"], &["pu\u{200b}sh"]] {
        expect(json!({"commands": [git(prefix, "deny")]}), &[(Concern::OddPrefix, "commands[0]")]);
    }
    expect(json!({"commands": [git(&["commit", "-m", "two words"], "prompt")]}), &[]);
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
    expect(json!({"commands": [git(&[], "prompt"), git(&["push"], "biometric")]}), &[(Undercut, "commands[1]")]);
    expect(json!({"default": "allow", "commands": [git(&["push"], "deny")]}), &[(Undercut, "commands[0]")]);
    expect(json!({"commands": [git(&[], "biometric"), git(&["log"], "prompt")]}), &[]);
    expect(json!({"commands": [git(&["log"], "prompt"), git(&["push", "x"], "biometric")]}), &[]);
}

#[test]
fn a_denied_flag_that_a_longer_prefix_outranks_is_found() {
    let mut push = git(&["push", "origin"], "prompt");
    expect(json!({"commands": [git(&["--force"], "deny"), push]}), &[(Undercut, "commands[0]")]);
    push["flags"] = json!(["--tags"]);
    expect(json!({"commands": [git(&["--force"], "deny"), push]}), &[]);
}
