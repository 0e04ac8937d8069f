//! `--allow-all` and the policy that applies with no file, each with all four kinds of request.

use lend_protocol::record::Kind;
use lend_tests::*;

struct Laptop {
    daemon: Daemon,
    person: Person,
    agent: SshAgent,
    key: Key,
    world: World,
}

impl Laptop {
    fn start(world: World, args: &[&str]) -> Self {
        let (agent, person) = (SshAgent::start(&world), Person::new(&world));
        let key = agent.add_key("work");
        Self { daemon: Daemon::start(&world, args), person, agent, key, world }
    }

    /// Whether a command, a signature, an approval and a change to the agent each succeed.
    fn try_each_kind(&self) -> [bool; 4] {
        let new_key = Key::new(&self.world, "added");
        let sign = ["-Y", "sign", "-n", "git", "-f", utf8(&self.key.public)];
        let outputs = [
            self.daemon.exec(&["uname"]).run(),
            self.daemon.command("ssh-keygen", &sign).run_with("message"),
            self.daemon.lend(&["approve", "--topic", "anything", "--title", "Go?"]).run(),
            self.daemon.command("ssh-add", &[utf8(&new_key.private)]).run(),
        ];
        let is_added = self.agent.client().list().contains(&new_key.identity());
        assert_eq!(is_added, outputs[3].code == 0);
        outputs.map(|output| output.code == 0)
    }
}

#[test]
fn allow_all_admits_everything_and_still_asks() {
    let world = World::new();
    world.set_env("LEND_CONFIG", world.policy("{}"));
    world.set_env("LEND_PROFILE", "missing");
    let laptop = Laptop::start(world, &["--allow-all"]);
    laptop.person.always_deny();
    assert_eq!(laptop.try_each_kind(), [false; 4]);
    laptop.person.always_allow();
    assert_eq!(laptop.try_each_kind(), [true; 4]);
    assert_eq!(laptop.person.count(), 8);
    let kinds: Vec<_> = laptop.daemon.wait_for_records(8)[4..].iter().map(|record| record.kind).collect();
    assert_eq!(kinds, [Kind::Command, Kind::SshSign, Kind::Topic, Kind::SshManagement]);
}

#[test]
fn with_no_file_everything_asks_but_management() {
    let laptop = Laptop::start(World::new(), &[]);
    laptop.person.always_deny();
    assert_eq!(laptop.try_each_kind(), [false; 4]);
    laptop.person.always_allow();
    assert_eq!(laptop.try_each_kind(), [true, true, true, false]);
    assert_eq!(laptop.person.count(), 6);
    laptop.daemon.lend(&["rules"]).run().ok().prints("Any command may be").prints("Any topic may be");
}

#[test]
fn with_no_file_only_keys_can_be_leased() {
    let world = World::new();
    let bus = Bus::system(&world);
    let _logind = Logind::start(&bus);
    let laptop = Laptop::start(world, &[]);
    laptop.person.always_lease();
    laptop.try_each_kind();
    laptop.person.always_deny();
    assert_eq!(laptop.try_each_kind(), [false, true, false, false]);
}
