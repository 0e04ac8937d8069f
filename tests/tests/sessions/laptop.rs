//! What most of these tests start from.

use std::path::PathBuf;

use lend_tests::*;

/// A world with a person to ask, and a real agent that holds one key.
pub struct Laptop {
    pub world: World,
    pub person: Person,
    pub agent: SshAgent,
    pub key: Key,
}

impl Laptop {
    pub fn new() -> Self {
        let world = World::new();
        let agent = SshAgent::start(&world);
        Self { person: Person::new(&world), key: agent.add_key("work"), agent, world }
    }

    /// Writes a policy that admits `echo` and logins with the key, each on these terms.
    pub fn admit(&self, terms: Value) {
        let key = merged(json!({"fingerprint": self.key.fingerprint, "label": "Work"}), &terms);
        self.world.policy(json!({"commands": [rule("echo", terms)], "ssh": {"keys": [key]}}));
    }

    pub fn start(&self, terms: Value) -> Daemon {
        self.admit(terms);
        Daemon::start(&self.world, &[])
    }
}

/// A command rule for an installed program, or for one at a path.
pub fn rule(program: &str, terms: Value) -> Value {
    merged(json!({"executable": which(program)}), &terms)
}

fn merged(mut rule: Value, terms: &Value) -> Value {
    rule.as_object_mut().unwrap().extend(terms.as_object().unwrap().clone());
    rule
}

pub fn asks() -> Value {
    json!({"approval": "prompt"})
}

pub fn unasked() -> Value {
    json!({"approval": "none"})
}

/// A lease that is offered whether or not this machine's screen lock can be tracked.
pub fn lease(scope: &str, uses: u32) -> Value {
    json!({"duration": "1h", "uses": uses, "scope": scope, "while_locked": true})
}

pub fn leased(scope: &str, uses: u32) -> Value {
    json!({"approval": "prompt", "lease": lease(scope, uses)})
}

/// `lend run` with this label, which lasts until the process is dropped.
pub fn wrapper(world: &World, label: &str) -> (Process, Session) {
    let process = world.lend(&["run", "--session", label, "--", "cat"]).start();
    (process, Session::named(world, label))
}

pub fn runtime_files(world: &World) -> Vec<PathBuf> {
    let entries = [world.runtime(), world.path(".lend")].into_iter().flat_map(std::fs::read_dir).flatten();
    entries.map(|entry| entry.unwrap().path()).collect()
}

/// Waits for the terminal's `count`th prompt, and gives its code.
#[track_caller]
pub fn code(tmux: &Tmux, count: usize) -> String {
    let screen = tmux.wait_until(|screen| screen.matches("\nAnswer:").count() >= count);
    screen.rsplit_once("\n  allow ").unwrap().1.split_whitespace().next().unwrap().to_owned()
}

#[track_caller]
pub fn assert_nothing_is_left(world: &World) {
    assert_eq!(runtime_files(world), Vec::<PathBuf>::new());
}
