//! A requester can't get rid of its origin: not by a bad binding, a pause or a lent command.

use std::os::unix::net::UnixStream;

use lend_tests::*;

use crate::scene::*;

/// As JSON, which is what scripts read.
fn records(session: &Session) -> Vec<Value> {
    session.control_raw(r#"{"action": "history"}"#)["history"].as_array().unwrap().clone()
}

/// `lend ssh vm`, its session, and the socket that the remote sees.
fn lend_ssh(laptop: &Laptop) -> (Process, Session, String) {
    let ssh = laptop.world.lend(&["ssh", "vm", "echo $SSH_AUTH_SOCK; cat"]).start();
    let forwarded = ssh.wait_for_lines(1).remove(0);
    (ssh, Session::named(&laptop.world, "vm"), forwarded)
}

#[test]
fn a_bad_binding_taints_the_origin_and_does_not_erase_it() {
    let laptop = Laptop::new();
    let (vm, other) = (laptop.host("vm"), HostSigner::new(&laptop.world, "other"));
    let command = json!({"executable": which("true"), "approval": "prompt"});
    laptop.world.policy(json!({"commands": [command], "ssh": {"keys": [rule_for(&laptop.key, json!({}))]}}));
    laptop.person.always_allow();
    let (_ssh, session, forwarded) = lend_ssh(&laptop);
    assert_eq!(Client::connect(&forwarded).exec(&["true"]).status(), Some(0));
    assert_eq!(records(&session).pop().unwrap().get("origin_tainted"), None);

    let junk = payload::extension("session-bind@openssh.com", "junk");
    let forged = payload::session_bind(&other.key.blob, b"one", &other.sign(b"two"), true);
    let too_many = (0..16).map(|hop| other.forwarding(&[hop])).collect();
    for chain in [vec![junk.clone()], vec![forged], vec![junk, other.forwarding(b"one")], too_many] {
        let mut client = Client::connect(&forwarded);
        assert_eq!(chain.iter().map(|binding| client.call(binding)).collect::<Vec<_>>().pop(), Some(vec![28]));
        assert!(client.sign(&laptop.key.blob, &laptop.key.login()).is_some());
        assert_eq!(client.approve("unlisted", "title"), Err(None));
        assert_eq!(client.exec(&["true"]).status(), Some(0));

        for record in records(&session).iter().rev().take(3) {
            let found = json!([record["origin"], record["origin_name"], record["origin_tainted"]]);
            assert_eq!(found, json!([vm.host_key.fingerprint, "vm", true]), "{record}");
        }
        let prompt = laptop.person.prompts().pop().unwrap();
        assert!(fact(&prompt, "Origin").contains("vm") && prompt.contains("binding"), "{prompt}");
    }
}

#[test]
fn each_request_that_a_pause_turns_away_is_recorded_with_its_origin() {
    let laptop = Laptop::new();
    let vm = laptop.host("vm");
    laptop.key_rule(json!({"approval": "none"}));
    let (_ssh, session, forwarded) = lend_ssh(&laptop);
    session.pause();
    let before = records(&session).len();

    let remote = || Client::connect(&forwarded);
    assert_eq!(remote().call(&[11]), [5]);
    assert_eq!(remote().exec(&["true"]), Outcome::Refused(None));
    assert_eq!(remote().sign(&laptop.key.blob, &laptop.key.login()), None);
    assert_eq!(remote().call(&[19]), [5]);
    assert_eq!(remote().approve("topic", "title"), Err(None));

    let keys = ["kind", "state", "refusal", "origin", "origin_verified"];
    let found: Vec<_> = records(&session)[before..].iter().map(|record| json!(keys.map(|key| &record[key]))).collect();
    let kinds = ["command", "ssh-sign", "ssh-management", "approval"];
    assert_eq!(found, kinds.map(|kind| json!([kind, "denied", "paused", vm.host_key.fingerprint, true])));
}

#[test]
fn a_lent_command_that_leaves_its_process_group_cannot_spend_the_laptops_lease() {
    let laptop = Laptop::new();
    let (world, vm, signing) = (&laptop.world, laptop.host("vm"), laptop.agent.add_key("signing"));
    let keys = [
        rule_for(&laptop.key, json!({"approval": "none"})),
        rule_for(&signing, json!({"purposes": ["sshsig"], "lease": lease("rule")})),
    ];
    world.ssh_config(&format!("Host *\nIdentityFile {}", laptop.key.public.display()));
    world.policy(json!({"commands": [{"executable": which("perl"), "approval": "none"}], "ssh": {"keys": keys}}));
    let (_ssh, session, forwarded) = lend_ssh(&laptop);
    let sign = ["ssh-keygen", "-Y", "sign", "-n", "git", "-f", utf8(&signing.public)];
    laptop.person.always_lease();
    session.command(sign[0], &sign[1..]).run().ok();
    laptop.person.always_deny();

    for (leave, prompts) in [("setsid", 2), ("setpgid 0, 0", 3)] {
        let script = format!("if (fork) {{ wait; exit($? >> 8) }} {leave}; exec @ARGV");
        let outcome =
            Client::connect(&forwarded).exec(&[&["perl", "-MPOSIX", "-e", &script, "--"], &sign[..]].concat());
        assert_eq!((outcome.status(), laptop.person.count()), (Some(255), prompts), "{leave}");
        assert_eq!(last_signature(&session).origin.as_ref(), Some(&vm.host_key.fingerprint));
    }
}

#[test]
fn each_command_and_reader_has_a_socket_that_carries_its_origin_and_ends_with_it() {
    let laptop = Laptop::new();
    let (world, key) = (&laptop.world, &laptop.key);
    let (job, reader) = (Gate::new(world, "job"), Gate::new(world, "reader"));
    let hosts = ["one", "two"].map(|name| HostSigner::new(world, name));
    world.policy(json!({
        "secret_reader": reader.program(),
        "commands": [{"executable": job.program(), "approval": "none", "secrets": {"TOKEN": "token"}}],
        "ssh": {"keys": [rule_for(key, json!({"approval": "none"}))]},
    }));
    let daemon = Daemon::start(world, &[]);
    // This process is no relative of the visitor's, like a helper that it might hand its socket to.
    let sign_for = |visitor: &Visitor, host: &HostSigner| {
        let mut client = Client::connect(&visitor.env["SSH_AUTH_SOCK"]);
        assert!(client.sign(&key.blob, &key.login()).is_some());
        assert_eq!(last_signature(&daemon).origin.as_ref(), Some(&host.key.fingerprint));
        client
    };

    let running = hosts.each_ref().map(|host| {
        let mut requester = bound(daemon.client(), &[host.forwarding(b"id")]);
        requester.send_exec(json!({"args": ["job"]}));
        let read = reader.next_visitor();
        sign_for(&read, host);
        read.exit(0, "value");
        (requester, read, job.next_visitor(), host)
    });
    for (mut requester, read, command, host) in running {
        let mut left_open = sign_for(&command, host);
        command.release();
        assert_eq!(requester.outcome().status(), Some(0));
        assert_eq!(left_open.receive(), None);
        for socket in [&read, &command].map(|visitor| &visitor.env["SSH_AUTH_SOCK"]) {
            eventually("the socket to close", || UnixStream::connect(socket).err());
        }
    }
}
