//! What a requester can do to the journal's files.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;

use lend_protocol::refusal::RefusalCode;
use lend_tests::*;

use crate::{JOURNAL, old_line, records_in};

fn world_that_logs_arguments() -> World {
    let world = World::new();
    let commands = json!([{"executable": which("true"), "approval": "none"}]);
    world.policy(json!({"history": {"path": format!("~/{JOURNAL}"), "log_arguments": true}, "commands": commands}));
    world
}

fn real_lines(name: &str, count: usize) -> String {
    (0..count).map(|number| old_line(&format!("{name}{number}"), &"x".repeat(100_000))).collect()
}

/// Each session has its own limit on refusals in a minute, so many sessions stand for many minutes.
fn flood(world: &World, sessions: usize) {
    let argument = "\u{1}".repeat(8000);
    for _ in 0..sessions {
        let daemon = Daemon::start(world, &[]);
        (0..5).for_each(|_| assert_eq!(daemon.client().exec(&["uname", &argument]), Outcome::Refused(None)));
        daemon.stop().ok();
    }
}

#[test]
fn no_amount_of_refusals_overwrites_a_real_record() {
    let started = "2026-01-05T09:30:00Z";
    let args = ["y".repeat(100_000)];
    let refusal =
        json!({"id": "r", "kind": "command", "state": "denied", "refusal": "locked", "started": started, "args": args});
    for real in [2, 83] {
        let (world, rotated) = (world_that_logs_arguments(), format!("{JOURNAL}.1"));
        world.file(&rotated, real_lines("older", 3));
        world.file(JOURNAL, real_lines("newer", real) + &format!("{refusal}\n").repeat(83 - real));

        flood(&world, 6);
        assert!(world.read(&rotated) == real_lines("older", 3), "the rotated file was replaced");
        let records = records_in(&world, JOURNAL);
        assert_eq!(records.iter().filter(|record| record.id.starts_with("newer")).count(), real);
        assert_eq!(records.last().unwrap().args.as_ref().unwrap()[0], "uname");
        assert!(world.read(JOURNAL).len() <= 9 << 20);
    }
}

#[test]
fn characters_that_a_terminal_would_obey_or_hide_are_written_escaped() {
    let (world, argument) = (world_that_logs_arguments(), "a\u{9b}b\u{202e}c\u{2028}d");
    let daemon = Daemon::start(&world, &[]);
    daemon.exec(&["true", argument]).run().ok();
    daemon.stop().ok();

    assert!(world.read(JOURNAL).contains(r"a\u009bb\u202ec\u2028d"), "{}", world.read(JOURNAL).escape_debug());
    assert_eq!(records_in(&world, JOURNAL)[0].args.as_ref().unwrap()[1], argument);
}

#[test]
fn prompts_that_a_locked_screen_turns_away_share_the_budget_for_arguments() {
    let world = World::new();
    let commands = json!([{"executable": which("true"), "approval": "prompt"}]);
    world.policy(json!({"history": {"path": format!("~/{JOURNAL}"), "log_arguments": true}, "commands": commands}));
    let daemon = Daemon::start(&world, &[]);
    let app = UnixListener::bind(daemon.socket().with_file_name("app.control")).unwrap();
    std::thread::spawn(move || {
        for stream in app.incoming().flatten() {
            BufReader::new(&stream).lines().nth(1);
            let _ = writeln!(&stream, r#"{{"answer": "locked"}}"#);
        }
    });
    let argument = "\u{1}".repeat(8000);
    for _ in 0..20 {
        let outcome = daemon.client().with_reasons().exec(&["true", &argument]);
        assert_eq!(outcome.refusal_code(), Some(RefusalCode::Locked));
    }
    daemon.stop().ok();

    let records = records_in(&world, JOURNAL);
    assert_eq!((records.len(), records.iter().filter(|record| record.args.is_some()).count()), (20, 5));
}
