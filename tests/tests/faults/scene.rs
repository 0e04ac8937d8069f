use lend_protocol::control::Status;
use lend_protocol::record::{Kind, State};
use lend_protocol::refusal::RefusalCode;
use lend_tests::*;

/// 256 MiB of memory and a minute of processor time, where the system can enforce them.
const CAPS: &str = "ulimit -d 262144 2>/dev/null; ulimit -t 60";

/// A laptop where `work` asks the person, `hold` and the other programs don't, and the key is as the test says.
pub struct Scene {
    pub world: World,
    pub person: Person,
    pub work: Gate,
    pub hold: Gate,
    pub reader: Gate,
    pub key: Key,
}

impl Scene {
    pub fn new() -> Self {
        let world = World::new();
        let (work, hold, reader) = (Gate::new(&world, "work"), Gate::new(&world, "hold"), Gate::new(&world, "reader"));
        let scene = Self { person: Person::new(&world), key: Key::new(&world, "key"), work, hold, reader, world };
        scene.write_policy(json!({"approval": "none"}));
        scene
    }

    pub fn write_policy(&self, mut key_rule: Value) {
        key_rule["fingerprint"] = json!(self.key.fingerprint);
        let unasked = |name| json!({"executable": which(name), "approval": "none"});
        self.world.policy(json!({
            "secret_reader": self.reader.program(),
            "commands": [
                {"executable": self.work.program(), "approval": "prompt"},
                {"executable": self.work.program(), "args_prefix": ["secretly"], "approval": "prompt",
                 "secrets": {"TOKEN": "token"}},
                {"executable": self.hold.program(), "approval": "none"},
                unasked("true"), unasked("cat"), unasked("yes"), unasked("sh"),
            ],
            "ssh": {"keys": [key_rule]},
            "approvals": {"topics": [{"name": "ask", "approval": "prompt"}, {"name": "free", "approval": "none"}]},
            "history": {"path": "~/state/history.jsonl"},
        }));
    }

    pub fn upstream(&self) -> StandInAgent {
        StandInAgent::holding(&self.world, vec![self.key.identity()])
    }

    pub fn daemon(&self, options: &str) -> Daemon {
        self.daemon_under("true", options)
    }

    /// `limits` is shell code that runs first.
    pub fn daemon_under(&self, limits: &str, options: &str) -> Daemon {
        let script = format!("{CAPS}; {limits}; exec lend agent {options}");
        Daemon::from_command(&self.world, &mut self.world.shell(&script), self.world.default_socket())
    }

    /// The journal's records, and what reading it warned of.
    pub fn journal(&self) -> (Vec<Value>, String) {
        let output = self.world.lend(&["history", "--json", "--file", "state/history.jsonl"]).run().ok();
        (output.json()["history"].as_array().unwrap().clone(), output.stderr)
    }
}

#[track_caller]
pub fn assert_serves(session: &Session) {
    assert_eq!(session.client().exec(&["true"]).status(), Some(0));
}

pub fn requests(status: &Status) -> usize {
    status.active.iter().filter(|entry| entry.record.kind != Kind::Connection).count()
}

/// Waits for exactly `count` records, and gives how each ended.
#[track_caller]
pub fn endings(session: &Session, count: usize) -> Vec<(State, Option<RefusalCode>)> {
    let records = session.wait_for_records(count);
    assert_eq!(records.len(), count, "{records:#?}");
    records.iter().map(|record| (record.state, record.refusal)).collect()
}

pub const CANCELLED: (State, Option<RefusalCode>) = (State::Cancelled, Some(RefusalCode::Cancelled));
pub const COMPLETED: (State, Option<RefusalCode>) = (State::Completed, None);

/// A connection whose request for a yes now waits.
pub fn asking(session: &Session) -> Client {
    let mut client = session.client().with_reasons();
    client.send_approve(json!({"topic": "ask", "title": "May I?"}));
    client
}

/// A connection that has asked to run a command.
pub fn running(session: &Session, args: &[&str]) -> Client {
    let mut client = session.client().with_reasons();
    client.send_exec(json!({"args": args}));
    client
}

pub fn code_of(approval: Result<(), Option<lend_protocol::refusal::Refusal>>) -> Option<RefusalCode> {
    approval.err().map(|refusal| refusal.expect("a reason").code)
}
