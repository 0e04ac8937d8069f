//! A mount that never answers, such as a network share that has gone, under each path that a session touches.

use lend_protocol::refusal::RefusalCode;
use lend_tests::*;

use crate::scene::*;

/// A FUSE mount waits for whoever holds its descriptor, who reads nothing.
const HOLDER: &str = "echo ready; read -r place; exec 9<>/dev/fuse
    mount -i -t fuse -o fd=9,rootmode=40000,user_id=0,group_id=0 hung \"$place\"; echo mounted; exec cat";

/// A laptop whose sessions have mounts of their own. The user namespace lets any user make them.
struct Laptop {
    holder: Process,
    scene: Scene,
}

impl Laptop {
    fn new() -> Self {
        let scene = Scene::new();
        let holder = scene.world.command("unshare", &["--map-root-user", "--mount", "sh", "-ec", HOLDER]).start();
        holder.wait_for_stdout("ready");
        std::fs::create_dir(scene.world.path("mnt")).unwrap();
        Self { holder, scene }
    }

    fn hang(&mut self, directory: &str) {
        self.holder.write(format!("{}\n", self.scene.world.path(directory).display()));
        self.holder.wait_for_stdout("mounted");
    }

    fn daemon(&self, options: &[&str]) -> Daemon {
        let (world, target) = (&self.scene.world, self.holder.pid().to_string());
        let mut command = world.command("nsenter", &["--user", "--mount", "--preserve-credentials", "-t", &target]);
        command.args(["lend", "agent"]).args(options);
        Daemon::from_command(world, &mut command, world.default_socket())
    }

    fn admit(&self, mut policy: Value) {
        policy["approvals"] = json!({"topics": [{"name": "free", "approval": "none"}]});
        self.scene.world.policy(policy);
    }

    /// Waits until one of the session's threads or children is stuck, and sees that the session still answers.
    #[track_caller]
    fn assert_answers(&self, daemon: &Daemon) {
        eventually("a thread to wait for the disk", || {
            let pid = daemon.pid().to_string();
            let states = self.scene.world.command("ps", &["-L", "-o", "stat=", "-p", &pid, "--ppid", &pid]).run();
            states.stdout.contains('D').then_some(())
        });
        self.scene.world.lend(&["status"]).run().ok();
        assert_eq!(daemon.client().approve("free", "title"), Ok(()));
    }

    #[track_caller]
    fn assert_answers_pauses_and_ends(&self, daemon: Daemon) {
        self.assert_answers(&daemon);
        assert_eq!(daemon.pause().active, []);
        daemon.stop().ok();
    }
}

#[test]
fn a_requested_program_there_fails_alone() {
    let mut laptop = Laptop::new();
    laptop.hang("mnt");
    let daemon = laptop.daemon(&[]);
    let mut client = running(&daemon, &["mnt/x"]);
    laptop.assert_answers(&daemon);
    assert_serves(&daemon);
    assert_eq!(client.outcome().refusal_code(), Some(RefusalCode::Failed));

    let _unpaused = [(); 3].map(|()| running(&daemon, &["mnt/x"]));
    daemon.wait_for(|status| requests(status) == 3);
    let unruled_path = laptop.scene.world.path("alias/true");
    std::fs::create_dir(unruled_path.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(which("true"), &unruled_path).unwrap();
    assert_eq!(daemon.client().exec(&[utf8(&unruled_path)]).status(), Some(0));
    daemon.stop().ok();
}

#[test]
fn any_number_of_requests_there_cannot_shut_out_a_pause() {
    allow_many_descriptors();
    let mut laptop = Laptop::new();
    laptop.hang("mnt");
    let daemon = laptop.daemon(&[]);
    let mut clients: Vec<Client> = (0..700).map(|_| daemon.client().with_reasons()).collect();
    clients.iter_mut().for_each(|client| client.send_exec(json!({"args": ["mnt/x"]})));
    laptop.assert_answers_pauses_and_ends(daemon);
}

#[test]
fn a_rules_program_there() {
    let mut laptop = Laptop::new();
    let rules = [laptop.scene.world.path("mnt/true"), which("true")];
    laptop.admit(json!({"commands": rules.map(|path| json!({"executable": path, "approval": "none"}))}));
    laptop.hang("mnt");
    let daemon = laptop.daemon(&[]);
    let _client = running(&daemon, &["true"]);
    laptop.assert_answers_pauses_and_ends(daemon);
}

#[test]
fn a_directory_of_the_path_there() {
    let mut laptop = Laptop::new();
    let world = &laptop.scene.world;
    let path = format!("{}:{}:/usr/bin:/bin", world.bin().display(), world.path("mnt").display());
    world.set_env("PATH", path);
    let daemon = laptop.daemon(&[]);
    laptop.hang("mnt");
    let _client = running(&daemon, &["true"]);
    laptop.assert_answers_pauses_and_ends(daemon);
}

#[test]
fn the_sessions_directory_there() {
    let mut laptop = Laptop::new();
    let daemon = laptop.daemon(&["--dir", "~/mnt"]);
    laptop.hang("mnt");
    let _client = running(&daemon, &["true"]);
    laptop.assert_answers_pauses_and_ends(daemon);
}

#[test]
fn a_scripts_interpreter_there() {
    let mut laptop = Laptop::new();
    let world = &laptop.scene.world;
    let script = world.script("script", &format!("#!{}", world.path("mnt/sh").display()));
    laptop.admit(json!({"commands": [{"executable": script, "approval": "none"}]}));
    laptop.hang("mnt");
    let daemon = laptop.daemon(&[]);
    let _client = running(&daemon, &["script"]);
    laptop.assert_answers_pauses_and_ends(daemon);
}

#[test]
fn the_secret_reader_there() {
    let mut laptop = Laptop::new();
    let rule = json!({"executable": which("true"), "approval": "none", "secrets": {"TOKEN": "token"}});
    laptop.admit(json!({"secret_reader": "~/mnt/reader", "commands": [rule]}));
    let daemon = laptop.daemon(&[]);
    laptop.hang("mnt");
    let _client = running(&daemon, &["true"]);
    laptop.assert_answers_pauses_and_ends(daemon);
}

#[test]
fn the_policy_there_at_a_reload() {
    let mut laptop = Laptop::new();
    let policy = laptop.scene.world.file("mnt/policy.json", laptop.scene.world.read(".config/lend/policy.json"));
    let daemon = laptop.daemon(&["--config", utf8(&policy)]);
    laptop.hang("mnt");
    let _reload = laptop.scene.world.lend(&["reload"]).start();
    laptop.assert_answers_pauses_and_ends(daemon);
}

#[test]
fn the_upstream_there() {
    let mut laptop = Laptop::new();
    let daemon = laptop.daemon(&["--upstream", "~/mnt/agent.sock"]);
    laptop.hang("mnt");
    let mut client = daemon.client();
    client.send(&[11]);
    laptop.assert_answers_pauses_and_ends(daemon);
}

#[test]
fn known_hosts_there() {
    let mut laptop = Laptop::new();
    let agent = SshAgent::start(&laptop.scene.world);
    let host = agent.add_key("host");
    let daemon = laptop.daemon(&[]);
    laptop.hang(".ssh");
    let mut client = daemon.client();
    client.send(&payload::session_bind(&host.blob, b"id", &agent.client().sign(&host.blob, b"id").unwrap(), true));
    laptop.assert_answers_pauses_and_ends(daemon);
}

#[test]
fn the_journal_there() {
    let mut laptop = Laptop::new();
    let daemon = laptop.daemon(&[]);
    laptop.hang("state");
    assert_serves(&daemon);
    laptop.assert_answers_pauses_and_ends(daemon);
}
