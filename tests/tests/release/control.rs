//! The control socket, and the JSON and exit statuses of the commands that use it.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;

use lend_protocol::record::State;
use lend_tests::*;

use crate::laptop::*;
use crate::transcript::Transcript;
use crate::words;

#[test]
fn each_action() {
    let laptop = Laptop::new();
    let daemon = Daemon::start(&laptop.world, &["--session", "vm"]);
    let mut transcript = Transcript::new(&laptop.world, "control.jsonl");
    let act = |transcript: &mut Transcript, request: Value| {
        let reply = daemon.control_raw(format!("{request}\n"));
        transcript.note("action", json!({"sent": request, "received": reply}));
        reply
    };
    act(&mut transcript, json!({"action": "status"}));

    let mut client = daemon.client().with_reasons();
    let commit = payload::sshsig("git", b"commit");
    assert_eq!(client.call(&laptop.binding(&laptop.vm, b"one", true)), [6]);
    laptop.answering(json!({"answer": "lease"}), || assert!(client.sign(&laptop.work.blob, &commit).is_some()));
    client.send(&exec(&["tools/tool", "ask"]));
    let _prompt = laptop.next_prompt();
    let waiting = daemon.wait_for_request(State::Prompting).record.id;

    let status = act(&mut transcript, json!({"action": "history"}));
    let mut watch = UnixStream::connect(format!("{}.control", daemon.socket().display())).unwrap();
    watch.write_all(b"{\"action\": \"watch\"}\n").unwrap();
    let first_line = BufReader::new(watch).lines().next().unwrap().unwrap();
    transcript.note("watch", serde_json::from_str(&first_line).unwrap());
    for line in ["status --json", "status --all --json", "history --json", "history --all --json"] {
        transcript.command(line, &mut laptop.world.lend(&words(line)));
    }
    for request in [
        json!({"action": "revoke"}),
        json!({"action": "revoke", "id": "unknown"}),
        json!({"action": "clear-leases", "id": "unknown"}),
        json!({"action": "status", "id": "unwanted"}),
        json!({"action": "prompt"}),
        json!({"action": "approve"}),
        json!({"action": "clear-leases", "id": status["leases"][0]["id"]}),
        json!({"action": "clear-leases"}),
    ] {
        act(&mut transcript, request);
    }
    daemon.revoke(&waiting);
    assert!(matches!(client.outcome(), Outcome::Refused(_)));
    daemon.wait_for(|status| status.active.is_empty());

    act(&mut transcript, json!({"action": "pause"}));
    let list = vec![11];
    for request in [exec(&["tools/tool", "free"]), approve("free"), list] {
        transcript.frames("paused", &mut daemon.client().with_reasons(), &request, 2);
    }
    act(&mut transcript, json!({"action": "resume"}));
    act(&mut transcript, json!({"action": "reload"}));
    laptop.world.policy("{");
    act(&mut transcript, json!({"action": "reload"}));
    transcript.finish();
}

#[test]
fn each_command_exits_as_it_did() {
    let laptop = Laptop::new();
    let daemon = Daemon::start(&laptop.world, &[]);
    let mut transcript = Transcript::new(&laptop.world, "commands.jsonl");
    transcript.command("rules --json", &mut daemon.lend(&["rules", "--json"]));
    for line in [
        "exec --reason why -- tools/tool free",
        "exec --reason why -- tools/tool other",
        "exec",
        "rules",
        "keys",
        "status",
        "history",
        "revoke unknown",
        "clear-leases --all",
        "reload --all",
        "pause --all",
        "exec --reason why -- tools/tool free",
        "resume",
        "pause --socket nowhere",
        "agent",
        "no-such-command",
    ] {
        transcript.note(line, json!(daemon.lend(&words(line)).run().code));
    }
    transcript.finish();
}
