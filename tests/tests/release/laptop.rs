//! A laptop whose keys, and so whose signatures, are the same in each run. The test plays its app.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::{UnixListener, UnixStream};

use base64::prelude::{BASE64_STANDARD, Engine};
use lend_protocol::wire::Writer;
use lend_tests::*;

pub const JOURNAL: &str = "state/history.jsonl";

pub struct FixedKey {
    pub blob: Vec<u8>,
    /// The request that adds it to an agent.
    pub add: Vec<u8>,
}

impl FixedKey {
    pub fn new(seed: u8) -> Self {
        let public = ssh_key::private::Ed25519Keypair::from_seed(&[seed; 32]).public.0;
        let blob = Writer::new().string("ssh-ed25519").string(public).finish();
        let add = Writer::new().byte(17).bytes(&blob).string([[seed; 32], public].concat()).string("fixed").finish();
        Self { blob, add }
    }
}

pub struct Laptop {
    pub world: World,
    /// Asks, offers a lease, and makes three signatures.
    pub work: FixedKey,
    /// Logs in only to `hub`, without asking.
    pub deploy: FixedKey,
    pub vm: FixedKey,
    pub hub: FixedKey,
    agent: SshAgent,
    app: UnixListener,
}

impl Laptop {
    pub fn new() -> Self {
        let world = World::new();
        let agent = SshAgent::at(&world, &world.path("agent.sock"));
        world.set_env("SSH_AUTH_SOCK", agent.socket());
        let [work, deploy, vm, hub] = [1, 2, 3, 4].map(FixedKey::new);
        for key in [&work, &deploy, &vm, &hub] {
            assert_eq!(agent.client().call(&key.add), [6]);
        }
        for (name, host) in [("vm", &vm), ("hub", &hub)] {
            world.append(".ssh/known_hosts", format!("{name} ssh-ed25519 {}\n", BASE64_STANDARD.encode(&host.blob)));
        }
        let tool = world.script(world.path("tools/tool"), "cat; echo \"$*\" >&2; exit 3");
        let broken = world.script(world.path("tools/broken"), "#!/no/such/interpreter");
        let lease = json!({"duration": "1h", "uses": 5, "scope": "rule", "while_locked": true});
        world.policy(json!({
            "require_reason": true,
            "secret_reader": tool,
            "commands": [
                {"executable": tool, "args_prefix": ["free"], "flags": ["-n"], "approval": "none", "description": "Free"},
                {"executable": tool, "args_prefix": ["ask"], "approval": "prompt", "lease": lease},
                {"executable": tool, "args_prefix": ["secret"], "approval": "none", "secrets": {"TOKEN": "token"}},
                {"executable": broken, "approval": "none"},
            ],
            "ssh": {
                "keys": [
                    {"fingerprint": Key::fingerprint_of(&work.blob), "label": "Clé", "approval": "prompt",
                     "lease": lease, "purposes": ["ssh", "sshsig", "raw"], "max_signatures": 3},
                    {"fingerprint": Key::fingerprint_of(&deploy.blob), "approval": "none", "destinations": ["hub"]},
                ],
                "management": {"operations": [
                    {"operation": "add-key", "approval": "prompt"}, {"operation": "remove-key", "approval": "none"},
                ]},
            },
            "approvals": {"topics": [{"name": "ask", "approval": "prompt"}, {"name": "free", "approval": "none"}]},
            "history": {"path": format!("~/{JOURNAL}"), "log_arguments": true},
        }));
        // Makes the runtime directory, with the mode that Lend wants.
        std::fs::remove_file(world.file(world.runtime().join("app.control"), "")).unwrap();
        let app = UnixListener::bind(world.runtime().join("app.control")).unwrap();
        app.set_nonblocking(true).unwrap();
        Self { world, work, deploy, vm, hub, agent, app }
    }

    pub fn binding(&self, host: &FixedKey, session_id: &[u8], is_forwarding: bool) -> Vec<u8> {
        let signature = self.agent.client().sign(&host.blob, session_id).unwrap();
        payload::session_bind(&host.blob, session_id, &signature, is_forwarding)
    }

    /// The two lines that the app gets next, and the connection to answer on.
    pub fn next_prompt(&self) -> (Value, UnixStream) {
        eventually("a prompt in the app", || {
            let (stream, _) = self.app.accept().ok()?;
            stream.set_nonblocking(false).unwrap();
            let lines = BufReader::new(&stream).lines().take(2);
            let lines: Vec<Value> = lines.map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect();
            (lines.len() == 2).then(|| (lines.into(), stream))
        })
    }

    /// Answers the prompt that `ask` brings about, and returns what the app was sent.
    pub fn answering(&self, answer: Value, ask: impl FnOnce()) -> Value {
        std::thread::scope(|scope| {
            let app = scope.spawn(|| {
                let (lines, mut stream) = self.next_prompt();
                stream.write_all(format!("{answer}\n").as_bytes()).unwrap();
                (lines, stream)
            });
            ask();
            app.join().unwrap().0
        })
    }

    pub fn quit_app(&self) {
        std::fs::remove_file(self.world.runtime().join("app.control")).unwrap();
    }
}

pub fn exec(args: &[&str]) -> Vec<u8> {
    let request = json!({"args": args, "reason": "Why", "caller": {"source": "cli", "host": "vm", "pid": 7}});
    payload::extension("exec-v1@lend.antoniomika.com", request.to_string())
}

pub fn approve(topic: &str) -> Vec<u8> {
    let request = json!({"topic": topic, "title": "Title", "details": "One\nTwo", "reason": "Why", "caller": {}});
    payload::extension("approve-v1@lend.antoniomika.com", request.to_string())
}
