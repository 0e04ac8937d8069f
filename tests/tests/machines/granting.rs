//! `lend grant`.

use lend_tests::*;

use crate::scene::*;

fn scene() -> (Scene, Person) {
    let scene = Scene::new();
    let rule = |program, lease| json!({"executable": which(program), "approval": "prompt", "lease": lease});
    scene.policy(json!([
        rule("echo", lease("5m", true)),
        rule("true", json!({"duration": "1h", "uses": 2, "scope": "rule", "while_locked": true})),
        rule("false", json!({"duration": "1h", "uses": 2})),
        rule("uname", lease("5m", false)),
    ]));
    let person = Person::new(&scene.laptop);
    (scene, person)
}

fn grant(scene: &Scene, arguments: &str) -> std::process::Command {
    scene.laptop.shell(&format!("set -f; exec lend grant --machine vm {arguments}"))
}

#[test]
fn one_answer_grants_each_rule_that_extends_to_the_machine_alone() {
    let (scene, person) = scene();
    let link = scene.link();
    let granting = grant(&scene, "--for 2h --while-locked").start();
    let text = person.next_prompt().shows("vm wants to go unasked for 2 hours").shows("any `echo`").allow();
    assert!(text.contains("1000 times, even while the screen is locked") && !text.contains("uname"), "{text}");
    granting.wait().ok().prints("any `echo`");

    person.always_deny();
    scene.on_vm("for i in 1 2 3 4 5 6; do lend exec -- echo || exit; done").run().ok();
    assert_eq!((person.count(), link.status().leases[0].remaining), (1, 994));
    link.exec(&["echo"]).run().exits(125);
    scene.on_vm("lend exec -- uname").run().exits(125);
    scene.laptop.lend(&["history", "--machine", "vm"]).run().ok().prints("Hold leases");
}

#[test]
fn a_rules_lease_is_the_ceiling() {
    let (scene, person) = scene();
    let link = scene.link();
    person.always_allow();
    for (arguments, cause) in [
        ("--for 61m commands[1]", "more than the lease of commands[1]"),
        ("--while-locked commands[3]", "more than the lease of commands[3]"),
        ("commands[1] commands[2]", "commands[2] has no lease"),
        ("commands[9]", "'commands[9]' isn't a rule"),
        ("commands[0]", "need --while-locked"),
    ] {
        grant(&scene, arguments).run().exits(1).says("nothing was granted").says(cause);
    }
    grant(&scene, "--for 9h").run().exits(2).says("8 hours at most");
    link.control(json!({"action": "grant", "grant": {"seconds": 30_000, "while_locked": true}})).error.unwrap();
    assert_eq!((person.count(), link.status().leases.len()), (0, 0));

    grant(&scene, "--for 10m commands[1]").run().ok().prints("2 uses");
    person.always_deny();
    scene.on_vm("lend exec -- true && lend exec -- true").run().ok();
    scene.on_vm("lend exec -- true").run().exits(125);
}

#[test]
fn nothing_is_granted_without_the_person() {
    let (scene, person) = scene();
    let link = scene.link();
    let ask = || grant(&scene, "--while-locked").start();
    let denied = ask();
    person.next_prompt().deny();
    denied.wait().exits(1);

    let (withdrawn, prompt) = (ask(), person.next_prompt());
    withdrawn.signal(Signal::SIGINT);
    prompt.wait_withdrawn();

    let (paused, prompt) = (ask(), person.next_prompt());
    link.pause();
    prompt.wait_withdrawn();
    paused.wait().exits(1).says("paused");
    ask().wait().exits(1).says("paused");
    assert_eq!(link.status().leases, []);
}

#[cfg(target_os = "linux")]
#[test]
fn it_takes_the_strongest_proof_of_any_rule_and_a_device_that_cannot_give_it_means_no() {
    let (scene, person) = scene();
    let rule =
        |program, approval| json!({"executable": which(program), "approval": approval, "lease": lease("5m", true)});
    scene.policy(json!([rule("echo", "prompt"), rule("true", "biometric")]));
    person.always_allow();
    let link = scene.link();
    grant(&scene, "--while-locked").run().exits(1);
    assert_eq!(link.history()[0].requirement, Some(lend_protocol::terms::Requirement::Biometric));
    assert_eq!(link.status().leases, []);
    grant(&scene, "--while-locked commands[0]").run().ok();
}
