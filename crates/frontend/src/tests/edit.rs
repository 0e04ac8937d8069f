use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use lend_policy::{Approval, Policy, PolicyError};
use lend_protocol::terms::Requirement;

use super::Laptop;
use crate::edit::{self, NewRule, PolicyFile, create_policy};

fn add_rule(path: &Path, profile: Option<&str>, home: &Path, rule: &NewRule) -> Result<Policy, PolicyError> {
    edit::add_rule(PolicyFile { path, profile, home }, rule).map(|edited| edited.after)
}

fn rule(laptop: &Laptop, prefix: &str) -> NewRule {
    NewRule {
        program: laptop.lookup().find("gh").unwrap(),
        prefix: vec![prefix.to_owned()],
        approval: None,
        lease: None,
    }
}

#[track_caller]
fn assert_added(laptop: &Laptop, policy: &Policy, prefix: &str) {
    let added = policy.commands.rules.last().unwrap();
    assert_eq!((&added.executable, &added.prefix), (&laptop.home.join("bin/gh"), &vec![prefix.to_owned()]));
    assert_eq!(added.access.approval, Approval::Require(Requirement::Auto));
}

#[test]
fn adding_a_rule_only_inserts_text_whatever_the_layout() {
    let laptop = Laptop::with(&["gh"]);
    for before in [
        "{}",
        "// mine\n{\n\t\"default\": \"deny\" // last\n}\n",
        "{\"commands\": [ /* none yet */ ]}",
        "{\n  \"commands\": [\n    // none yet\n  ]\n}",
        "{\"comm\\u0061nds\": [{\"executable\": \"/a\"} // why\n]}",
        "\u{feff}{\r\n  \"commands\": [\r\n    {\"executable\": \"/a\"}, // why\r\n  ],\r\n}\r\n",
    ] {
        let path = laptop.file("p.json", before, 0o600);
        let policy = add_rule(&path, None, &laptop.home, &rule(&laptop, "a\"\\\n\u{1b}é")).unwrap();
        assert_added(&laptop, &policy, "a\"\\\n\u{1b}é");
        let after = fs::read_to_string(&path).unwrap();
        let mut remaining = after.chars();
        assert!(before.chars().filter(|kept| *kept != ' ').all(|kept| remaining.any(|found| found == kept)), "{after}");
        assert_eq!(before.contains('\r'), after.matches("\r\n").count() == after.matches('\n').count(), "{after:?}");
    }
}

#[test]
fn the_encoding_the_mode_and_a_link_are_kept() {
    let laptop = Laptop::with(&["gh"]);
    let utf16: Vec<u8> =
        "\u{feff}{\"profiles\": {\"w\": {\"commands\": null}}}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (target, link) = (laptop.file("dotfiles/p.json", &utf16, 0o640), laptop.link("p.json", "dotfiles/p.json"));
    let policy = add_rule(&link, Some("w"), &laptop.home, &rule(&laptop, "pr")).unwrap();
    assert_eq!(policy.commands.rules.len(), 1);
    assert_added(&laptop, &policy, "pr");
    assert_eq!(link.read_link().unwrap(), target);
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    let after = fs::read(&target).unwrap();
    assert!(after.len() > utf16.len() && after.starts_with(&utf16[..4]));
    assert_eq!(fs::read_dir(target.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn a_rule_that_cannot_be_added_changes_nothing() {
    let laptop = Laptop::with(&["gh"]);
    laptop.link("local/gh", "bin/gh");
    let plain = rule(&laptop, "pr");
    let leased = |duration: &str| NewRule { lease: Some(duration.to_owned()), ..plain.clone() };
    let unasked = NewRule { approval: Some(Approval::Require(Requirement::None)), ..leased("5m") };
    for (before, mode, profile, rule, expected) in [
        ("{\"commands\": [", 0o600, None, &plain, "never closed"),
        ("{\"commands\": {}}", 0o600, None, &plain, "expected a list"),
        (
            r#"{"commands": [{"executable": "~/local/gh", "args_prefix": ["pr"]}]}"#,
            0o600,
            None,
            &plain,
            "already a rule",
        ),
        ("{}", 0o600, Some("absent"), &plain, "no profile"),
        ("{}", 0o600, None, &leased("9h"), "8 hours"),
        ("{}", 0o600, None, &unasked, "approval is none"),
        ("{}", 0o666, None, &plain, "chmod"),
        ("{}", 0o400, None, &plain, "read-only"),
    ] {
        let path = laptop.file("p.json", before, mode);
        let message = add_rule(&path, profile, &laptop.home, rule).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
        assert_eq!(fs::read_to_string(&path).unwrap(), before);
    }
}

#[test]
fn racing_writers_lose_no_rule() {
    let laptop = Laptop::with(&["gh"]);
    let path = laptop.file("p.json", "{}", 0o600);
    std::thread::scope(|scope| {
        for number in 0..8 {
            let (laptop, path) = (&laptop, &path);
            scope.spawn(move || add_rule(path, None, &laptop.home, &rule(laptop, &number.to_string())).unwrap());
        }
    });
    assert_eq!(laptop.policy(fs::read_to_string(path).unwrap()).listing().unwrap().commands.len(), 8);
}

#[test]
fn a_new_policy_replaces_nothing_and_follows_no_link() {
    let laptop = Laptop::with(&[]);
    for path in [laptop.file("old.json", "mine", 0o600), laptop.link("link.json", "elsewhere.json")] {
        assert!(create_policy(&path, "{}", &laptop.home).unwrap_err().to_string().contains("already exists"));
    }
    assert_eq!(fs::read_to_string(laptop.home.join("old.json")).unwrap(), "mine");
    assert_eq!(fs::read_dir(&laptop.home).unwrap().count(), 2);
}
