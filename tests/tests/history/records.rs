//! What a record holds, and what it never does.

use lend_protocol::record::{Kind, State};
use lend_tests::*;

use crate::{JOURNAL, ids, journalled_world, records_in, refuse};

#[test]
fn a_record_has_the_documented_keys_and_no_empty_ones() {
    let world = World::new();
    let (agent, person) = (SshAgent::start(&world), Person::new(&world));
    let key = agent.add_key("work");
    person.always_allow();
    world.policy(json!({
        "commands": [{"executable": which("false"), "approval": "prompt"}],
        "ssh": {"keys": [{"fingerprint": key.fingerprint, "approval": "none"}]},
    }));
    let daemon = Daemon::start(&world, &["--session", "vm"]);

    daemon.exec(&["false"]).run().exits(1);
    let mut client = daemon.client();
    assert_eq!(client.list().len(), 1);
    client.sign(&key.blob, &key.login()).unwrap();
    daemon.wait_for_records(2);

    let reply = world.lend(&["history", "--json"]).run().ok().json();
    let [command, signature] = &reply["history"].as_array().unwrap()[..] else { panic!("{reply}") };
    let executable = which("false").canonicalize().unwrap();
    for (record, expected) in [
        (command, json!({"kind": "command", "requirement": "prompt", "approval": "once", "executable": executable})),
        (command, json!({"state": "completed", "exit_code": 1, "session": "vm", "session_id": reply["session_id"]})),
        (signature, json!({"kind": "ssh-sign", "approval": "policy", "fingerprint": key.fingerprint})),
        (signature, json!({"state": "completed", "operation": "ssh"})),
    ] {
        expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&record[key], value, "{key}"));
        assert!(record.as_object().unwrap().values().all(|value| !value.is_null() && value != ""), "{record}");
        assert!(record.get("args").is_none() && record.get("info").is_none(), "{record}");
        let time = |key: &str| record[key].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
        assert!(time("started") <= time("finished") && record["duration"].as_u64().unwrap() > 0);
    }
    assert!(command["id"] != signature["id"] && command["connection"] != signature["connection"]);
}

/// Plants a marker wherever a requester can write, and returns all that was kept.
fn kept_after_marked_requests(log_arguments: bool) -> [String; 3] {
    let world = World::new();
    let (agent, person) = (SshAgent::start(&world), Person::new(&world));
    let key = agent.add_key("work");
    person.always_allow();
    world.set_env("SETTING", "MARK-environment");
    let tool = world.script("tool", "cat; echo MARK-stdout; echo MARK-stderr >&2");
    world.policy(json!({
        "history": {"path": format!("~/{JOURNAL}"), "log_arguments": log_arguments},
        "commands": [{"executable": tool, "approval": "prompt", "flags": []}],
        "approvals": {"default": "allow", "default_approval": "prompt"},
        "ssh": {"keys": [{"fingerprint": key.fingerprint, "approval": "prompt", "purposes": ["ssh", "sshsig"]}]},
    }));
    let daemon = Daemon::start(&world, &[]);
    let caller = json!({"source": "client", "host": "MARK-host", "user": "MARK-user", "directory": "/MARK-directory"});

    let mut exec = daemon.lend(&["exec", "--reason", "MARK-reason", "--", "tool", "ARGUMENT-plain"]);
    exec.run_with("MARK-stdin").ok().prints("MARK-stdinMARK-stdout").says("MARK-stderr");
    for request in [
        json!({"args": ["tool", "--ARGUMENT-flag"], "reason": "MARK-reason", "caller": caller}),
        json!({"args": ["ARGUMENT-program"], "caller": caller}),
        json!({"args": ["tool"], "MARK-key": 1}),
    ] {
        let mut client = daemon.client();
        client.send_exec(request);
        assert!(matches!(client.outcome(), Outcome::Refused(_)));
    }
    let mut client = daemon.client();
    client
        .send_approve(json!({"topic": "MARK-topic", "title": "MARK-title", "details": "MARK-more", "caller": caller}));
    client.approval().unwrap();
    client.sign(&key.blob, &payload::sshsig("MARK-namespace", b"MARK-message")).unwrap();
    client.sign(&key.blob, &payload::login(&[7; 32], "MARK-login", &key.blob)).unwrap();

    assert_eq!(daemon.wait_for_records(7).len(), 7);
    assert!(person.prompts().concat().contains("MARK-host"));
    let mut history = world.lend(&["history"]);
    let (text, json) = (history.run().ok().stdout, history.arg("--json").run().ok().stdout);
    daemon.stop().ok();
    assert_eq!(records_in(&world, JOURNAL).len(), 7);
    [text, json, world.read(JOURNAL)]
}

#[test]
fn nothing_that_a_requester_wrote_is_kept() {
    for kept in kept_after_marked_requests(false) {
        assert!(!kept.contains("MARK") && !kept.contains("ARGUMENT"), "{kept}");
    }
}

#[test]
fn log_arguments_keeps_the_arguments_and_nothing_more() {
    for kept in kept_after_marked_requests(true) {
        assert!(!kept.contains("MARK"), "{kept}");
        assert!(
            ["ARGUMENT-plain", "--ARGUMENT-flag", "ARGUMENT-program"].iter().all(|word| kept.contains(word)),
            "{kept}"
        );
    }
}

#[test]
fn memory_keeps_the_latest_256_and_the_journal_all() {
    let world = journalled_world();
    let daemon = Daemon::start(&world, &[]);
    refuse(&daemon, 280);
    let in_memory = daemon.history();
    daemon.stop().ok();

    assert_eq!(in_memory, records_in(&world, JOURNAL)[24..]);
}

#[test]
fn a_flood_of_refusals_shares_one_record_and_hides_no_real_request() {
    let world = journalled_world();
    let daemon = Daemon::start(&world, &[]);
    refuse(&daemon, 400);
    daemon.exec(&["uname"]).run().ok();
    refuse(&daemon, 50);
    let in_memory = daemon.history();
    world.lend(&["history"]).run().ok().prints("150");
    daemon.stop().ok();

    let journal = records_in(&world, JOURNAL);
    assert_eq!(journal.len(), 302);
    assert_eq!((journal[300].kind, journal[300].state), (Kind::Command, State::Completed));
    assert_eq!((journal[301].count, journal[301].state), (Some(150), State::Denied));
    assert_eq!(ids(&in_memory[255..]), ids(&journal[300..]));
}

#[test]
fn with_no_path_nothing_is_written() {
    let world = World::new();
    world.policy(json!({}));
    let files = || world.command("find", &[utf8(world.root()), "-type", "f"]).run().ok().stdout;
    let before = files();
    let daemon = Daemon::start(&world, &[]);
    refuse(&daemon, 1);
    assert_eq!(daemon.history().len(), 1);
    daemon.stop().ok();

    let journals = files().lines().filter(|file| !before.contains(file) && !world.read(file).is_empty()).count();
    assert_eq!(journals, 0);
}
