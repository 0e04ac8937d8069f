//! `lend history --file`, which needs no daemon.

use lend_tests::*;

use crate::old_line;

const STORED: &str = include_str!("../release/0.1.0/journal.jsonl");

fn stored_records() -> Value {
    STORED.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}

#[test]
fn a_copy_reads_the_same_however_it_was_saved() {
    let world = World::new();
    for copy in [
        format!("\u{feff}{}", STORED.replace('\n', "\r\n")).into_bytes(),
        format!("\u{feff}{STORED}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("\n{}", STORED.replace('\n', "\n\n").trim_end()).into_bytes(),
        STORED.replace("{\"id\"", "{\"from_a_later_release\": [1], \"id\"").into_bytes(),
    ] {
        crate::chmod(&world.file("history.jsonl.1", copy), 0o644);
        let read = world.lend(&["history", "--file", "history.jsonl.1", "--json"]).run().ok();
        assert_eq!((read.json()["history"].take(), read.stderr.as_str()), (stored_records(), ""));
    }
}

#[test]
fn text_in_a_journal_cannot_drive_the_terminal() {
    let world = World::new();
    let hostile = "\u{1b}[2J\u{9b}31m\u{202e}";
    let mut record: Value = serde_json::from_str(&old_line("a", hostile)).unwrap();
    for key in ["id", "session", "cause", "executable", "key_label", "operation", "origin", "origin_name", "rule"] {
        record[key] = json!(hostile);
    }
    world.file("edited", format!("{record}\n{}{}\n", old_line("b", ""), json!({"state": hostile})));

    for format in [&[][..], &["--json"]] {
        let read = world.lend(&["history", "--file", "edited"]).args(format).run().ok().says("line 3");
        assert!(read.stdout.contains("[2J"), "{read:?}");
        assert!(!(read.stdout + &read.stderr).contains(['\u{1b}', '\u{9b}', '\u{202e}']));
    }
}

#[test]
fn what_cannot_be_read_is_named_and_an_empty_journal_is_no_error() {
    let world = World::new();
    world.lend(&["history", "--file", "missing"]).run().fails().says("missing").says("No such file");
    world.lend(&["history", "--file", ".ssh"]).run().fails().says("directory");
    std::fs::File::create(world.path("huge")).unwrap().set_len(1 << 30).unwrap();
    world.lend(&["history", "--file", "huge"]).run().fails().says("64 MiB");

    world.file("empty", "");
    assert_eq!(world.lend(&["history", "--file", "empty", "--json"]).run().ok().json()["history"], json!([]));
}
