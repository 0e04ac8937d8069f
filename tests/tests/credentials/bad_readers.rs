//! A credential that can't be read stops the command before it starts.

use lend_protocol::record::State;
use lend_protocol::refusal::RefusalCode;
use lend_tests::*;

use crate::{TOKEN, sh, shell_rule};

const REFERENCE: &str = "vault/private-item";

/// Runs a command whose reader is this script, or is missing, and returns the cause that the laptop shows.
fn cause_with_reader(script: Option<&str>, args: &[&str]) -> String {
    let world = World::new();
    world.set_env("LEND_LOG", "trace");
    let reader = script.map_or_else(|| world.path("missing"), |script| world.script("reader", script));
    let rule = shell_rule(json!({"secrets": {"API_KEY": REFERENCE}}));
    world.policy(json!({"secret_reader": reader, "commands": [rule], "history": {"path": "~/state/history.jsonl"}}));
    let daemon = Daemon::start(&world, args);

    let told = sh(&daemon, "touch ran").run().exits(125).says("credential").stderr;
    assert!(!world.path("ran").exists());
    for private in ["API_KEY", REFERENCE, TOKEN, utf8(world.root())] {
        assert!(!told.contains(private), "{told}");
    }
    let record = daemon.wait_for_records(1).remove(0);
    assert_eq!((record.state, record.refusal), (State::Failed, Some(RefusalCode::Credentials)));
    let shown = world.lend(&["history"]).run().ok().prints("API_KEY").stdout;
    let laptop = [shown, daemon.stop().stderr, world.read("state/history.jsonl")].concat();
    assert!(!laptop.contains(TOKEN) && !laptop.contains(REFERENCE), "{laptop}");
    record.cause.unwrap()
}

#[track_caller]
fn assert_cause(script: Option<&str>, args: &[&str], expected: &str) {
    let cause = cause_with_reader(script, args);
    assert!(cause.contains("API_KEY") && cause.contains(expected), "{cause}");
}

#[test]
fn a_missing_reader_is_named() {
    assert_cause(None, &[], "No such file");
}

#[test]
fn a_failed_reader_shows_its_status_and_none_of_its_output() {
    assert_cause(Some(&format!("echo {TOKEN}; echo {TOKEN} >&2; exit 37")), &[], "37");
}

#[test]
fn a_killed_reader_gives_no_value() {
    assert_cause(Some(&format!("echo {TOKEN}; kill -KILL $$")), &[], "signal");
}

#[test]
fn a_reader_that_hangs_meets_the_command_timeout() {
    assert_cause(Some(&format!("echo {TOKEN}; exec sleep 600")), &["--command-timeout", "300ms"], "timeout");
}

#[test]
fn a_flood_is_cut_off() {
    assert_cause(Some(&format!("exec yes {TOKEN}")), &[], "64 KiB");
}

#[test]
fn one_byte_too_many_is_refused() {
    assert_cause(Some("printf %65537s x"), &[], "64 KiB");
}

/// A tool that gets an empty token may fall back on the laptop's own login.
#[test]
fn an_empty_or_blank_value_is_refused() {
    for script in [":", "echo", r"printf ' \t\r\n'"] {
        assert_cause(Some(script), &[], "");
    }
}

#[test]
fn one_empty_value_among_others_is_refused() {
    let world = World::new();
    let reader = world.script("reader", r#"[ "$1" = empty ] || printf value"#);
    let rule = shell_rule(json!({"secrets": {"A": "full", "B": "empty", "C": "full"}}));
    world.policy(json!({"secret_reader": reader, "commands": [rule]}));
    let outcome = Daemon::start(&world, &[]).client().with_reasons().exec(&["/bin/sh", "-c", ":"]);
    assert_eq!(outcome.refusal_code(), Some(RefusalCode::Credentials));
}

#[test]
fn a_nul_is_refused() {
    assert_cause(Some(&format!(r"printf '{TOKEN}\000'")), &[], "NUL");
}

#[cfg(target_os = "linux")]
#[test]
fn the_keychain_is_said_to_be_macos_only() {
    let world = World::new();
    world.policy(json!({"commands": [shell_rule(json!({"secrets": {"TOKEN": "keychain:lend/github"}}))]}));
    let daemon = Daemon::start(&world, &[]);

    sh(&daemon, ":").run().exits(125);
    assert!(daemon.wait_for_records(1)[0].cause.as_ref().unwrap().contains("only on macOS"));
}

#[test]
fn variables_that_cannot_be_set_stop_start_up() {
    let world = World::new();
    let numbered = |count: usize| Value::from_iter((0..count).map(|number| (format!("V{number}"), "x")));
    let write = |secrets: Value| {
        world.policy(json!({"secret_reader": which("echo"), "commands": [shell_rule(json!({"secrets": secrets}))]}))
    };
    for (secrets, cause) in [
        (numbered(33), "32"),
        (json!({"A=B": "x"}), "A=B"),
        (json!({"1ST": "x"}), "1ST"),
        (json!({"": "x"}), "name"),
        (json!({"SSH_AUTH_SOCK": "x"}), "SSH_AUTH_SOCK"),
    ] {
        write(secrets);
        world.lend(&["agent"]).run().fails().says("secrets").says(cause);
    }
    write(numbered(32));
    sh(&Daemon::start(&world, &[]), "env | grep -c '^V[0-9]*=x$'").run().ok().prints("32");
}
