use lend_protocol::record::AllowedBy;
use lend_tests::*;

use crate::laptop::*;

/// Whether `echo ARGUMENT` had to ask. It must run either way.
fn asked(laptop: &Laptop, session: &Session, argument: &str) -> bool {
    let before = laptop.person.count();
    session.exec(&["echo", argument]).run().ok();
    laptop.person.count() > before
}

#[test]
fn an_exact_lease_covers_only_the_same_command_for_its_uses() {
    let laptop = Laptop::new();
    let daemon = laptop.start(leased("exact", 3));
    laptop.person.always_lease();
    assert!(asked(&laptop, &daemon, "one"));
    assert_eq!(daemon.status().leases[0].remaining, 2);
    laptop.world.lend(&["status"]).run().ok().prints("2 uses and 1 h left");

    laptop.person.always_allow();
    assert_eq!(["two", "one", "one", "one"].map(|word| asked(&laptop, &daemon, word)), [true, false, false, true]);
    let approvals: Vec<_> = daemon.wait_for_records(5).iter().map(|record| record.allowed_by.unwrap()).collect();
    use AllowedBy::{Lease, LeaseGranted, Once};
    assert_eq!(approvals, [LeaseGranted, Once, Lease, Lease, Once]);
}

#[test]
fn a_rule_lease_covers_its_rule_in_its_session() {
    let laptop = Laptop::new();
    let mut longer = rule("echo", leased("rule", 9));
    longer["args_prefix"] = json!(["special"]);
    laptop.world.policy(json!({"commands": [rule("echo", leased("rule", 9)), longer]}));
    let daemon = Daemon::start(&laptop.world, &[]);
    let (_process, other) = wrapper(&laptop.world, "other");
    laptop.person.always_lease();
    assert_eq!(["one", "two", "special"].map(|word| asked(&laptop, &daemon, word)), [true, false, true]);
    assert!(asked(&laptop, &other, "one"));
    assert!(laptop.person.prompts()[0].contains("with any input"), "{}", laptop.person.prompts()[0]);
}

#[test]
fn a_lease_ends_at_its_duration() {
    let laptop = Laptop::new();
    let daemon =
        laptop.start(json!({"approval": "prompt", "lease": {"duration": "1s", "uses": 9, "while_locked": true}}));
    laptop.person.always_lease();
    assert!(asked(&laptop, &daemon, "one"));
    daemon.wait_for(|status| status.leases.is_empty());
    assert_eq!(daemon.history()[0].allowed_by, Some(AllowedBy::LeaseGranted));
    assert!(asked(&laptop, &daemon, "one"));
}

#[test]
fn a_lease_releases_the_waiting_requests_that_it_covers() {
    let laptop = Laptop::new();
    let daemon = laptop.start(leased("exact", 9));
    let first = daemon.exec(&["echo", "same"]).start();
    let prompt = laptop.person.next_prompt();
    let waiting = ["different", "same", "same"].map(|word| daemon.exec(&["echo", word]).start());
    daemon.wait_for(|status| status.active.iter().filter(|entry| entry.record.state.is_waiting()).count() == 4);

    prompt.lease();
    let prompt = laptop.person.next_prompt().shows("echo different");
    let [different, second, third] = waiting;
    for covered in [first, second, third] {
        covered.wait().ok();
    }
    prompt.deny();
    different.wait().exits(125);
}

#[test]
fn an_exact_lease_on_a_key_is_for_one_use_of_it_and_needs_a_proven_destination() {
    let laptop = Laptop::new();
    let mut terms = leased("exact", 9);
    terms["fingerprint"] = json!(laptop.key.fingerprint);
    terms["purposes"] = json!(["ssh", "sshsig", "raw"]);
    laptop.world.policy(json!({"ssh": {"keys": [terms]}}));
    let daemon = Daemon::start(&laptop.world, &[]);
    laptop.person.always_lease();
    let asked = |data: Vec<u8>| {
        let before = laptop.person.count();
        assert!(daemon.client().sign(&laptop.key.blob, &data).is_some());
        laptop.person.count() > before
    };
    assert_eq!([laptop.key.login(), laptop.key.login(), b"raw".to_vec(), b"raw".to_vec()].map(asked), [true; 4]);
    assert!(laptop.person.prompts().iter().all(|prompt| !prompt.contains("\"lease\"")));
    let commits =
        [("git", b"1"), ("git", b"2"), ("file", b"2")].map(|(namespace, text)| payload::sshsig(namespace, text));
    assert_eq!(commits.map(asked), [true, false, true]);
}

#[test]
fn the_default_lease_never_covers_a_second_key() {
    let laptop = Laptop::new();
    let second = laptop.agent.add_key("second");
    let ssh = json!({"default": "allow", "default_approval": "prompt", "default_lease": lease("rule", 9)});
    laptop.world.policy(json!({"ssh": ssh}));
    let daemon = Daemon::start(&laptop.world, &[]);
    laptop.person.always_lease();
    let prompts_after = |key: &Key| daemon.client().sign(&key.blob, &key.login()).map(|_| laptop.person.count());
    assert_eq!([&laptop.key, &laptop.key, &second, &second].map(prompts_after), [1, 1, 2, 2].map(Some));
    assert!(laptop.person.prompts()[0].contains("any host"), "{}", laptop.person.prompts()[0]);
}

#[test]
fn a_change_to_the_agent_ends_the_leases() {
    let laptop = Laptop::new();
    let management = json!({"operations": [{"operation": "remove-all-keys", "approval": "none"}]});
    laptop.world.policy(json!({"commands": [rule("echo", leased("rule", 9))], "ssh": {"management": management}}));
    let daemon = Daemon::start(&laptop.world, &[]);
    laptop.person.always_lease();
    assert_eq!(["one", "two"].map(|word| asked(&laptop, &daemon, word)), [true, false]);
    daemon.command("ssh-add", &["-D"]).run().ok();
    assert!(asked(&laptop, &daemon, "three"));
}
