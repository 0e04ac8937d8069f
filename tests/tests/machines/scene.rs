//! A laptop and a VM whose sshd forwards no agent, with a line between them that can fail.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use lend_protocol::control::{LinkState, Status};
use lend_tests::*;

pub struct Scene {
    pub line: Line,
    pub vm: Sshd,
    pub key: Key,
    pub agent: SshAgent,
    pub laptop: World,
}

impl Scene {
    pub fn new() -> Self {
        Self::with_sshd("AllowAgentForwarding no")
    }

    pub fn with_sshd(config: &str) -> Self {
        let laptop = World::new();
        let agent = SshAgent::start(&laptop);
        let (key, vm) = (agent.add_key("work"), Sshd::with_options("vm", SshdOptions { config, ..Default::default() }));
        let line = Line::to(vm.port, Duration::ZERO);
        vm.authorize(&key);
        laptop.ssh_config(&format!("Host vm\n  Port {}", line.port));
        vm.introduce_to(&laptop);
        let scene = Self { line, vm, key, agent, laptop };
        scene.policy(json!([{"executable": which("echo"), "approval": "none"}]));
        scene
    }

    pub fn policy(&self, commands: Value) {
        self.laptop.policy(json!({"commands": commands, "ssh": {"default": "allow", "default_approval": "none"}}));
    }

    /// `lend link vm`, once it is up.
    #[track_caller]
    pub fn link(&self) -> Daemon {
        let link = start_link(&self.laptop, "vm", &["vm"]);
        wait_for_state(&link, LinkState::Connected);
        link
    }

    /// A command on the VM that has no `SSH_AUTH_SOCK`, as under cron.
    pub fn on_vm(&self, script: &str) -> Command {
        self.vm.remote.shell(script)
    }

    #[track_caller]
    pub fn assert_nothing_is_left(&self) {
        assert_nothing_is_left(&self.vm.remote);
    }
}

pub fn socket_of(laptop: &World, machine: &str) -> PathBuf {
    laptop.path(format!(".lend/machine-{machine}.sock"))
}

#[track_caller]
pub fn start_link(laptop: &World, machine: &str, arguments: &[&str]) -> Daemon {
    Daemon::from_command(laptop, laptop.lend(&["link"]).args(arguments), socket_of(laptop, machine))
}

/// Returns its problem.
#[track_caller]
pub fn wait_for_state(session: &Session, state: LinkState) -> String {
    eventually("the session", || session.try_status());
    let is_so = |status: &Status| status.machine.as_ref().is_some_and(|machine| machine.state == state);
    session.wait_for(is_so).machine.unwrap().problem.unwrap_or_default()
}

/// No socket, and no process that holds the link's lock or is the relay.
#[track_caller]
pub fn assert_nothing_is_left(remote: &World) {
    let finding = "find .lend -type s; pgrep -f \"env --relay $HOME/[.]lend\"; true";
    eventually("the machine's end to be gone", || remote.shell(finding).run().stdout.is_empty().then_some(()));
    let holder = remote.shell("cut -d ' ' -f 2 .lend/relay-*/link.lock").run().ok().stdout;
    wait_for_end(holder.trim().parse().unwrap());
}

pub fn lease(duration: &str, extend: bool) -> Value {
    json!({"duration": duration, "uses": 5, "scope": "rule", "extend": extend})
}
