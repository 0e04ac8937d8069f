//! `lend approve`, with a question on its command line.

use lend_protocol::record::{Kind, State};
use lend_tests::*;

use crate::Laptop;

const QUESTION: [&str; 5] = ["approve", "--topic", "deploy", "--title", "Ship v2"];

fn laptop() -> Laptop {
    Laptop::with_policy(json!({"approvals": {"topics": [{"name": "deploy", "approval": "prompt"}]}}))
}

#[test]
fn the_status_is_the_answer() {
    let laptop = laptop();
    let request = laptop.daemon.lend(&QUESTION).args(["--details", "- 3 migrations", "--reason", "Tests pass"]).start();
    laptop.person.next_prompt().shows("deploy").shows("Ship v2").shows("- 3 migrations").shows("Tests pass").allow();
    assert_eq!(request.wait().ok().stdout, "");

    let request = laptop.daemon.lend(&QUESTION).start();
    laptop.person.next_prompt().deny();
    request.wait().exits(1).says("denied");

    let unlisted = laptop.daemon.lend(&["approve", "--topic", "other", "--title", "?"]).run();
    unlisted.exits(1).says("not-allowed").says("topic other to approvals.topics");
    let ends: Vec<_> = laptop.daemon.wait_for_records(3).iter().map(|record| (record.kind, record.state)).collect();
    assert_eq!(ends, [State::Completed, State::Denied, State::Denied].map(|state| (Kind::Topic, state)));
    assert_eq!(laptop.person.count(), 2);
}

#[test]
fn details_read_the_same_however_the_file_was_saved() {
    let laptop = laptop();
    laptop.person.always_allow();
    let utf16: Vec<u8> = "\u{feff}café\r\nthé\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in ["café\nthé".as_bytes(), "\u{feff}café\r\nthé\r\n".as_bytes(), &utf16] {
        laptop.daemon.lend(&QUESTION).arg("--details-file").arg(laptop.world.file("details", saved)).run().ok();
    }
    laptop.daemon.lend(&QUESTION).args(["--details-file", "-"]).run_with("café\nthé\n").ok();
    for prompt in laptop.person.prompts() {
        let lines: Vec<_> = prompt.lines().skip_while(|line| !line.ends_with(" café")).collect();
        assert!(lines.get(1).is_some_and(|line| line.ends_with(" thé")), "{prompt}");
    }
}

#[test]
fn a_bad_call_is_2_and_asks_nobody() {
    let laptop = laptop();
    let with_details = |path: &str| laptop.daemon.lend(&QUESTION).args(["--details-file", path]).run().exits(2);
    with_details("missing").says("missing");
    with_details("/dev/zero").says("32768");
    with_details(utf8(&laptop.world.file("long", "a".repeat(32769)))).says("32768");
    with_details(utf8(&laptop.world.file("latin1", b"caf\xe9"))).says("UTF-8");
    let calls: [&[&str]; 6] = [
        &["--topic", "deploy"],
        &["--title", "Ship"],
        &["--topic", "a b", "--title", "Ship"],
        &["--topic", "deploy", "--title", " "],
        &["--hook", "json"],
        &["--hook", "codex", "--title", "Ship"],
    ];
    for call in calls {
        laptop.daemon.lend(&["approve"]).args(call).run().exits(2);
    }
    assert!(laptop.daemon.history().is_empty());
}
