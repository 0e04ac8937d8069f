//! The proxy socket, byte for byte, and the records that each request leaves.

use lend_protocol::wire::Writer;
use lend_tests::payload::{extension, hostbound_login, sign_request, sshsig};
use lend_tests::*;

use crate::STORED_HOME;
use crate::laptop::*;
use crate::transcript::{Transcript, keep};

const TOOL: &str = "tools/tool";

struct Replay {
    laptop: Laptop,
    daemon: Daemon,
    transcript: Transcript,
    client: Client,
}

impl Replay {
    fn start(name: &'static str, options: &[&str]) -> Self {
        let laptop = Laptop::new();
        let daemon = Daemon::start(&laptop.world, options);
        Self {
            transcript: Transcript::new(&laptop.world, name),
            client: daemon.client().with_reasons(),
            daemon,
            laptop,
        }
    }

    fn reconnect(&mut self) -> &mut Self {
        self.client = self.daemon.client().with_reasons();
        self
    }

    fn frames(&mut self, step: &str, body: &[u8], replies: usize) -> &mut Self {
        self.transcript.frames(step, &mut self.client, body, replies);
        self
    }

    fn call(&mut self, step: &str, body: &[u8]) -> &mut Self {
        self.frames(step, body, 1)
    }

    fn answered(&mut self, step: &str, body: &[u8], answer: Value) -> &mut Self {
        let prompt = self.laptop.answering(answer, || self.transcript.frames(step, &mut self.client, body, 1));
        self.transcript.note("its prompt", prompt);
        self
    }

    fn finish(mut self, journal: &str) {
        self.transcript.note("history", self.daemon.control_raw(r#"{"action": "history"}"#)["history"].take());
        self.daemon.stop().ok();
        let world = &self.laptop.world;
        keep(journal, world.read(JOURNAL).replace(utf8(&world.home()), STORED_HOME));
        self.transcript.finish();
    }
}

#[test]
fn commands() {
    let mut replay = Replay::start("wire-commands.jsonl", &[]);
    replay.call("admitted", &exec(&[TOOL, "free", "-n", "café"])).call("stdin", b"\xf1\0\xffinput");
    replay.frames("end of stdin", &[242], 3).reconnect();
    for answer in ["once", "lease"] {
        replay.answered(answer, &exec(&[TOOL, "ask"]), json!({"answer": answer}));
        replay.frames("end of stdin", &[242], 3).reconnect();
    }
    replay.call("leased", &exec(&[TOOL, "ask", "again"])).frames("end of stdin", &[242], 3).reconnect();
    replay.call("admitted", &exec(&[TOOL, "free"])).frames("a stray frame", &[11], 2).reconnect();

    replay.call("admitted", &exec(&[TOOL, "free"]));
    replay.daemon.revoke(&replay.daemon.wait_for_request(lend_protocol::record::State::Running).record.id);
    let ending = replay.client.receive().unwrap().escape_ascii().to_string();
    replay.transcript.note("revoked", json!(ending));

    let raw = |json: &str| extension("exec-v1@lend.antoniomika.com", json);
    for (step, request) in [
        ("no rule", exec(&[TOOL, "other"])),
        ("no program", exec(&["no-such-program"])),
        ("a flag", exec(&[TOOL, "free", "--force"])),
        ("no reason", raw(r#"{"args": ["tools/tool", "free"], "reason": null}"#)),
        ("no arguments", raw(r#"{"args": []}"#)),
        ("a failed reader", exec(&[TOOL, "secret"])),
        ("a failed start", exec(&["tools/broken"])),
    ] {
        replay.reconnect().frames(step, &request, 2);
    }
    replay.reconnect().answered("denied", &exec(&[TOOL, "ask"]), json!({"answer": "deny", "note": "Not now"}));
    replay.client = replay.daemon.client();
    replay.frames("refused with no reasons", &exec(&[TOOL, "other"]), 2);
    replay.finish("journal-commands.jsonl");
}

#[test]
fn keys() {
    let mut replay = Replay::start("wire-keys.jsonl", &[]);
    let laptop = &replay.laptop;
    let (work, deploy) = (laptop.work.blob.clone(), laptop.deploy.blob.clone());
    let (from_vm, to_hub) = (laptop.binding(&laptop.vm, b"one", true), laptop.binding(&laptop.hub, b"two", false));
    let login = |key: &[u8]| sign_request(key, &hostbound_login(b"two", "git", key, &FixedKey::new(4).blob), 0);
    let commit = sign_request(&work, &sshsig("git", b"commit"), 0);

    replay.call("list", &[11]).call("no destination", &login(&deploy)).call("no rule", &login(&FixedKey::new(3).blob));
    replay.call("cut short", &commit[..20]).answered(
        "raw",
        &sign_request(&work, b"data", 0),
        json!({"answer": "once"}),
    );
    replay.answered("denied", &commit, json!({"answer": "deny"}));
    replay.reconnect().call("forwarded", &from_vm).call("bound", &to_hub).call("login", &login(&deploy));
    replay.answered("commit", &commit, json!({"answer": "lease"})).call("leased", &commit).call("quota", &commit);
    replay.reconnect().call("a bad binding", &extension("session-bind@openssh.com", "junk"));

    let new = FixedKey::new(5);
    let remove = Writer::new().byte(18).string(&new.blob).finish();
    replay.reconnect().answered("add", &new.add, json!({"answer": "once"}));
    replay.call("remove", &remove).call("remove again", &remove).call("remove all", &[19]);
    replay.call("lock", &Writer::new().byte(22).string("passphrase").finish());
    replay.finish("journal-keys.jsonl");
}

#[test]
fn topics_and_the_other_extensions() {
    let mut replay = Replay::start("wire-topics.jsonl", &[]);
    for name in ["query", "reasons-v1@lend.invalid", "rules-v1@lend.invalid", "unknown@example.test"] {
        replay.call(name, &extension(name, "")).call("with contents", &extension(name, "x"));
    }
    replay.call("loop check", &extension("loop-check-v1@lend.invalid", [7; 16])).call("an unknown type", &[200]);
    replay.call("free", &approve("free")).call("no rule", &approve("other")).call("invalid", &approve("a b"));
    for answer in ["once", "lease", "deny", "locked"] {
        replay.answered(answer, &approve("ask"), json!({"answer": answer}));
    }
    replay.laptop.quit_app();
    replay.call("no app", &approve("ask")).frames("an empty frame", &[], 1);
    replay.finish("journal-topics.jsonl");
}

#[test]
fn deadlines() {
    let mut replay = Replay::start("wire-deadlines.jsonl", &["--approval-timeout", "1s", "--command-timeout", "1s"]);
    replay.call("unanswered", &approve("ask")).frames("unanswered", &exec(&[TOOL, "ask"]), 2);
    let commit = sign_request(&replay.laptop.work.blob, &sshsig("git", b"commit"), 0);
    replay.reconnect().call("unanswered", &commit).frames("too slow", &exec(&[TOOL, "free"]), 3);
    replay.finish("journal-deadlines.jsonl");
}
