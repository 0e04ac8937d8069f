//! Bindings and logins that real ssh would never send.

use lend_protocol::refusal::RefusalCode;
use lend_tests::*;

use crate::scene::*;

/// Each ends with the binding that must fail.
fn bad_chains(vm: &HostSigner, hub: &HostSigner) -> Vec<(&'static str, Vec<Vec<u8>>)> {
    let forged = payload::session_bind(&vm.key.blob, b"one", &hub.sign(b"one"), true);
    let moved = payload::session_bind(&vm.key.blob, b"one", &vm.sign(b"two"), true);
    let whole = vm.forwarding(b"one");
    vec![
        ("another key's signature", vec![forged]),
        ("another session's signature", vec![moved]),
        ("cut short", vec![whole[..whole.len() - 1].to_vec()]),
        ("bytes after its end", vec![[&whole[..], &[0]].concat()]),
        ("a long session id", vec![vm.forwarding(&[1; 129])]),
        ("repeated", vec![whole.clone(), whole.clone()]),
        ("one session, two hosts", vec![whole.clone(), hub.for_login(b"one")]),
        ("after a login's", vec![hub.for_login(b"two"), whole]),
        ("a seventeenth", (0..17).map(|hop| vm.forwarding(&[hop])).collect()),
    ]
}

#[track_caller]
fn spoiled(daemon: &Daemon, what: &str, chain: &[Vec<u8>]) -> Client {
    let (bad, good) = chain.split_last().unwrap();
    let mut client = bound(daemon.client(), good);
    assert_eq!(client.call(bad), [28], "{what}");
    client
}

#[test]
fn a_bad_binding_shuts_out_keys_with_destinations() {
    let laptop = Laptop::new();
    let (key, [vm, hub]) = (&laptop.key, ["vm", "hub"].map(|name| HostSigner::new(&laptop.world, name)));
    let daemon = laptop.serve(json!({"approval": "none", "purposes": ["ssh", "sshsig"], "destinations": ["hub"]}));
    let mut sound = bound(daemon.client(), &[vm.forwarding(b"one"), hub.for_login(b"two")]);
    assert!(sound.sign(&key.blob, &hub.login(b"two", key)).is_some());

    for (what, chain) in bad_chains(&vm, &hub) {
        let mut client = spoiled(&daemon, what, &chain);
        assert_eq!(client.call(&hub.for_login(b"two")), [28], "{what}");
        for data in [hub.login(b"two", key), payload::sshsig("git", b"commit")] {
            assert_eq!(client.sign(&key.blob, &data), None, "{what}");
            assert_refused(&daemon, RefusalCode::DestinationNotAllowed, "binding failed");
        }
    }
}

#[test]
fn a_bad_binding_shows_as_not_verified_and_uses_no_lease() {
    let laptop = Laptop::new();
    let (key, [vm, hub]) = (&laptop.key, ["vm", "hub"].map(|name| HostSigner::new(&laptop.world, name)));
    let daemon = laptop.serve(json!({"lease": lease("rule")}));
    laptop.person.always_lease();
    for bindings in [vec![], vec![vm.forwarding(b"one")]] {
        assert!(bound(daemon.client(), &bindings).sign(&key.blob, &key.login()).is_some());
    }

    for (what, chain) in bad_chains(&vm, &hub) {
        let prompts = laptop.person.count();
        assert!(spoiled(&daemon, what, &chain).sign(&key.blob, &hub.login(b"two", key)).is_some(), "{what}");
        assert_eq!(laptop.person.count(), prompts + 1, "{what}");
        let prompt = laptop.person.prompts().pop().unwrap();
        assert!(fact(&prompt, "Destination").starts_with("not verified"), "{what}: {prompt}");
        assert!(fact(&prompt, "Origin").contains("binding"), "{what}: {prompt}");
        let record = last_signature(&daemon);
        let was_forwarded = chain.len() > 1 && what != "after a login's";
        assert_eq!(record.origin, was_forwarded.then(|| vm.key.fingerprint.clone()), "{what}");
        assert_eq!((record.origin_tainted, record.destination), (Some(true), None), "{what}");
        assert_eq!(daemon.status().leases.len(), 2, "{what}");
    }
}

#[test]
fn a_login_that_is_not_the_bound_one_has_no_destination() {
    let laptop = Laptop::new();
    let (key, [vm, hub]) = (&laptop.key, ["vm", "hub"].map(|name| HostSigner::new(&laptop.world, name)));
    let logins = [
        (vec![], hub.login(b"one", key), "no session binding"),
        (vec![hub.forwarding(b"one")], hub.login(b"one", key), "no session binding for this login"),
        (vec![hub.for_login(b"one")], hub.login(b"two", key), "another session"),
        (vec![hub.for_login(b"one")], vm.login(b"one", key), "another host"),
        (vec![vm.forwarding(b"one"), hub.for_login(b"two")], vm.login(b"one", key), "another session"),
        (vec![vm.forwarding(b"one"), hub.for_login(b"two")], payload::login(b"two", "git", &key.blob), "hostbound"),
    ];

    let daemon = laptop.serve(json!({"destinations": ["vm", "hub"]}));
    for (bindings, login, cause) in &logins {
        assert_eq!(bound(daemon.client(), bindings).sign(&key.blob, login), None);
        assert_refused(&daemon, RefusalCode::DestinationNotAllowed, cause);
    }
    assert_eq!(laptop.person.count(), 0);

    laptop.key_rule(json!({}));
    daemon.act("reload");
    laptop.person.always_allow();
    for (bindings, login, cause) in &logins {
        assert!(bound(daemon.client(), bindings).sign(&key.blob, login).is_some());
        let prompt = laptop.person.prompts().pop().unwrap();
        let destination = fact(&prompt, "Destination");
        assert!(destination.starts_with("not verified") && destination.contains(cause), "{prompt}");
        assert_eq!(last_signature(&daemon).destination, None);
    }
}
