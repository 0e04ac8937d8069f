//! A laptop and a VM with a real sshd between them, and the sites that both can reach.

use std::cell::Cell;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::Command;

use lend_protocol::record::Kind;
use lend_tests::web::{Internet, Route, Visit};
use lend_tests::*;

use crate::TOKEN;
use crate::secrecy::Search;

const POLICY: &str = ".config/lend/policy.json";

/// Keeps `lend use` alive after the script, so that its memory can be searched.
const HOLD: &str =
    r#"sh -ec "$0" </dev/null; status=$?; env >environment; echo '(ended)' >&2; read line; exit $status"#;

/// Keeps each tool from calling home.
const QUIET: [(&str, &str); 9] = [
    ("GH_NO_UPDATE_NOTIFIER", "1"),
    ("GH_TELEMETRY", "false"),
    ("DO_NOT_TRACK", "1"),
    ("NPM_CONFIG_UPDATE_NOTIFIER", "false"),
    ("NPM_CONFIG_AUDIT", "false"),
    ("PIP_DISABLE_PIP_VERSION_CHECK", "1"),
    ("AWS_EC2_METADATA_DISABLED", "true"),
    ("CHECKPOINT_DISABLE", "1"),
    ("GIT_TERMINAL_PROMPT", "0"),
];

/// Its person allows everything until told otherwise. When it is dropped, it fails the test if a secret is anywhere
/// on the VM, in any byte that the VM was sent, or in a prompt, status, record or log.
pub struct Scene {
    pub internet: Internet,
    pub person: Person,
    /// The secret reader, which prints the token.
    pub vault: Gate,
    pub session: Session,
    pub search: Search,
    /// The VM's `SSH_AUTH_SOCK`, which leads to the latest login's forwarded agent.
    pub socket: PathBuf,
    prompts_taken: Cell<usize>,
    login: Option<(Process, Process)>,
    key: Key,
    pub vm: Sshd,
    _agent: SshAgent,
    pub laptop: World,
}

/// A script that is running under `lend use`.
pub struct Job<'a> {
    pub process: Process,
    pid_file: PathBuf,
    scene: &'a Scene,
}

impl Scene {
    pub fn lending(services: Value) -> Self {
        Self::in_world(World::new(), services)
    }

    pub fn in_world(laptop: World, services: Value) -> Self {
        let (agent, person, vault) = (SshAgent::start(&laptop), Person::new(&laptop), Gate::new(&laptop, "vault"));
        let key = agent.add_key("work");
        let (vm, internet) = (Sshd::start(&laptop, "agent-vm", &key), Internet::start());
        laptop.set_env("LEND_LOG", "trace");
        laptop.file("roots.pem", internet.authority.pem());
        person.always_allow();
        vault.open(0, TOKEN);
        equip(&vm.remote, &internet);
        let (session, socket) = (Session::at(&laptop, "not yet"), vm.remote.root().join("agent.sock"));
        vm.remote.set_env("SSH_AUTH_SOCK", &socket);
        let (search, prompts_taken, login) = (Search::new(), Cell::new(0), None);
        let mut scene = Self {
            internet,
            person,
            vault,
            session,
            search,
            socket,
            prompts_taken,
            login,
            key,
            vm,
            _agent: agent,
            laptop,
        };
        scene.write_policy(services);
        scene.log_in();
        scene
    }

    /// Points each service at the test's sites.
    fn write_policy(&self, mut services: Value) {
        for service in services.as_array_mut().unwrap() {
            service["connect_to"] = json!(self.internet.address.to_string());
            service["ca_file"] = json!(self.laptop.path("roots.pem"));
        }
        self.laptop.policy(json!({
            "services": services,
            "secret_reader": self.vault.program(),
            "ssh": {"keys": [{"fingerprint": self.key.fingerprint, "approval": "none"}]},
            "history": {"path": "~/history.jsonl"},
        }));
    }

    pub fn reload(&self, services: Value) {
        self.write_policy(services);
        self.session.act("reload");
    }

    /// Lends what `lend allow` writes, in place of the services so far.
    pub fn allow(&self, arguments: &[&str]) {
        self.write_policy(json!([]));
        self.laptop.lend(&["allow"]).args(arguments).run().ok();
        let text = self.laptop.read(POLICY);
        let plain: String = text.lines().filter(|line| !line.trim().starts_with("//")).collect();
        self.reload(serde_json::from_str::<Value>(&plain).unwrap()["services"].take());
    }

    pub fn amend_policy(&self, change: impl FnOnce(&mut Value)) {
        let mut policy = serde_json::from_str(&self.laptop.read(POLICY)).unwrap();
        change(&mut policy);
        self.laptop.policy(policy);
        self.session.act("reload");
    }

    /// Socat keeps a copy of every byte that the laptop sends, among the VM's files.
    pub fn log_in(&mut self) {
        let ssh = self.laptop.lend(&["ssh", "agent-vm", "echo $SSH_AUTH_SOCK; cat"]).start();
        let listen = format!("UNIX-LISTEN:{},fork,backlog=256", self.socket.display());
        let forwarded = format!("UNIX-CONNECT:{}", ssh.wait_for_lines(1)[0]);
        let copy = self.remote().fresh_path("received");
        let tap = self.remote().command("socat", &["-R", utf8(&copy), &listen, &forwarded]).start();
        eventually("socat to listen", || UnixStream::connect(&self.socket).ok());
        self.session = Session::named(&self.laptop, "agent-vm");
        self.login = Some((ssh, tap));
    }

    pub fn log_out(&mut self) {
        let Some((ssh, _tap)) = self.login.take() else { return };
        for action in ["status", "history"] {
            self.search.include(action, self.session.control_raw(json!({"action": action}).to_string()).to_string());
        }
        self.search.include("log", ssh.wait().stderr);
    }

    pub fn remote(&self) -> &World {
        &self.vm.remote
    }

    /// A script on the VM that has no help from Lend.
    pub fn plain(&self, script: &str) -> Command {
        self.remote().command("sh", &["-ec", script])
    }

    /// Logs in to the VM, and runs a script there under `lend use`.
    pub fn start(&self, script: &str) -> Job<'_> {
        let pid_file = self.remote().fresh_path("pid");
        let [socket, file, hold, script] = [utf8(&self.socket), utf8(&pid_file), HOLD, script].map(quote);
        let line = format!("echo $$ >{file}; SSH_AUTH_SOCK={socket} exec lend use -- sh -c {hold} {script}");
        Job { process: self.laptop.command("ssh", &["agent-vm", &line]).start(), pid_file, scene: self }
    }

    #[track_caller]
    pub fn run(&self, script: &str) -> Output {
        self.start(script).wait()
    }

    /// The prompts since the last call, which must be this many.
    #[track_caller]
    pub fn prompts<const N: usize>(&self) -> [String; N] {
        let new = self.person.prompts().split_off(self.prompts_taken.get());
        self.prompts_taken.set(self.prompts_taken.get() + new.len());
        new.try_into().unwrap_or_else(|new: Vec<String>| panic!("expected {N} prompts:\n{}", new.join("\n-----\n")))
    }

    pub fn wait_until_idle(&self) {
        self.session.wait_for(|status| status.active.iter().all(|entry| entry.record.kind == Kind::Connection));
    }

    /// The requests that the laptop has sent since the last call.
    pub fn lent(&self) -> Vec<Visit> {
        self.internet.take_visits().into_iter().filter(|visit| visit.route == Route::Laptop).collect()
    }
}

impl Job<'_> {
    pub fn search_memory(&self) {
        self.scene.search.include_memory(self.scene.remote().read(&self.pid_file).trim());
    }

    #[track_caller]
    pub fn wait(self) -> Output {
        self.process.wait_for_stderr("(ended)");
        self.search_memory();
        let output = self.process.wait();
        self.scene.search.include("output", [&output.bytes, output.stderr.as_bytes()].concat());
        output
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        if std::thread::panicking() {
            return eprintln!("--- requests\n{:#?}", self.internet.visits().iter().take(30).collect::<Vec<_>>());
        }
        self.log_out();
        self.search.include("prompts", self.person.prompts().concat());
        assert_eq!(self.search.run(&[self.remote().root(), &self.laptop.home()]), Vec::<String>::new());
        assert_eq!(self.internet.dead_ends(), Vec::<String>::new(), "a tool looked for a site that isn't the test's");
    }
}

/// The VM has the tools, and a proxy and roots of its own that lead only to the test's sites.
fn equip(remote: &World, internet: &Internet) {
    let path = remote.environment()["PATH"].clone();
    let [python, others] = ["python-clients", "clients"].map(installed);
    remote.set_env("PATH", format!("{}:{}:{}", python.display(), others.display(), path.display()));
    let roots = remote.file("roots.pem", internet.authority.pem());
    for name in ["SSL_CERT_FILE", "GIT_SSL_CAINFO", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"] {
        remote.set_env(name, &roots);
    }
    for name in ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"] {
        remote.set_env(name, internet.proxy());
    }
    QUIET.iter().for_each(|(name, value)| remote.set_env(name, value));
    remote.file(".gitconfig", "[user]\nname = Dev\nemail = dev@example.test\n[init]\ndefaultBranch = main\n");
}
