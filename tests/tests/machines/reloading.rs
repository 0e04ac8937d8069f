//! `lend reload --keep-leases`.

use lend_protocol::refusal::RefusalCode;
use lend_tests::*;

fn policy() -> Value {
    let lease = json!({"duration": "1h", "uses": 99, "scope": "rule", "while_locked": true});
    json!({
        "secret_reader": which("echo"),
        "commands": [{"executable": which("echo"), "approval": "prompt", "lease": lease}],
        "services": [{"name": "api", "hosts": ["api.test"], "credential": {"bearer": {"run": [which("false")]}},
            "rules": [{"approval": "prompt", "lease": lease}]}],
    })
}

/// Takes both leases, edits the policy, and says which are left.
fn left_after(edit: impl FnOnce(&mut Value), reload: &[&str]) -> Vec<String> {
    let (world, mut policy) = (World::new(), policy());
    let person = Person::new(&world);
    person.always_lease();
    world.policy(&policy);
    let daemon = Daemon::start(&world, &[]);
    daemon.exec(&["echo"]).run().ok();
    let mut client = daemon.client();
    client.send_https("POST", "https://api.test/a", "text/plain", "x");
    client.receive();
    assert_eq!(daemon.status().leases.len(), 2);
    edit(&mut policy);
    world.policy(&policy);
    world.lend(reload).run().ok();
    daemon.status().leases.iter().map(|lease| lease.summary.as_str().rsplit(' ').next().unwrap().to_owned()).collect()
}

const KEEP: [&str; 2] = ["reload", "--keep-leases"];

#[test]
fn a_new_rule_costs_no_lease_unless_the_reload_is_a_plain_one() {
    let add =
        |policy: &mut Value| policy["commands"].as_array_mut().unwrap().insert(0, json!({"executable": which("true")}));
    assert_eq!(left_after(add, &KEEP), ["echo", "api"]);
    assert_eq!(left_after(add, &["reload"]), [""; 0]);
}

#[test]
fn a_change_to_anything_that_a_rule_acts_with_ends_its_lease() {
    let changes = [
        ("/commands/0/lease/uses", json!(98), "api"),
        ("/secret_reader", json!(which("true")), "api"),
        ("/services/0/hosts", json!(["api.test", "more.test"]), "echo"),
        ("/services/0/credential/bearer", json!("other"), "echo"),
    ];
    for (place, value, left) in changes {
        assert_eq!(left_after(|policy| *policy.pointer_mut(place).unwrap() = value, &KEEP), [left], "{place}");
    }
    assert_eq!(left_after(|policy| policy["environment"] = json!({"inherit": ["PATH"]}), &KEEP), ["api"]);
    assert_eq!(left_after(|policy| policy["services"][0]["connect_to"] = json!("127.0.0.1:1"), &KEEP), ["echo"]);
    assert_eq!(left_after(|policy| policy["services"][0]["ca_file"] = json!("/roots"), &KEEP), ["echo"]);
}

#[test]
fn a_waiting_request_stays_only_while_its_rule_still_decides_it() {
    let world = World::new();
    let (person, mut policy) = (Person::new(&world), policy());
    world.policy(&policy);
    let daemon = Daemon::start(&world, &[]);
    let alias = world.path("echo");
    std::os::unix::fs::symlink(which("echo"), &alias).unwrap();
    let mut add = |rule| {
        policy["commands"].as_array_mut().unwrap().push(rule);
        world.policy(&policy);
        world.lend(&KEEP).run().ok();
    };
    let ask = |word| {
        let mut client = daemon.client().with_reasons();
        client.send_exec(json!({"args": ["echo", word]}));
        (client, person.next_prompt())
    };
    for (word, path) in [("one", which("echo")), ("two", alias)] {
        let (mut client, prompt) = ask(word);
        add(json!({"executable": path, "args_prefix": [word], "approval": "deny"}));
        prompt.wait_withdrawn();
        assert_eq!(client.outcome().refusal_code(), Some(RefusalCode::Cancelled));
    }
    let (mut client, prompt) = ask("three");
    add(json!({"executable": which("true")}));
    prompt.lease();
    assert_eq!(client.outcome().status(), Some(0));

    add(json!({"executable": which("echo"), "args_prefix": ["four"], "approval": "deny"}));
    assert_eq!(daemon.client().with_reasons().exec(&["echo", "four"]).refusal_code(), Some(RefusalCode::NotAllowed));
    assert_eq!((daemon.client().exec(&["echo", "five"]).status(), person.count()), (Some(0), 3));
}
