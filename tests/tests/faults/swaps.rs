//! What runs is what was approved, under the policy that is in force when it starts.

use std::fs;
use std::os::unix::fs::symlink;

use lend_protocol::record::State;
use lend_protocol::refusal::RefusalCode;
use lend_tests::*;

use crate::scene::*;

type Swap = (&'static str, fn(&World));

/// The rule names `bin/tool`, a link to `tool` in `current`, which is a link to `old`. `new` has a script as long.
const SWAPS: [Swap; 4] = [
    ("renamed over", |world| fs::rename(world.path("new/tool"), world.path("old/tool")).unwrap()),
    ("rewritten, with its time put back", |world| {
        world.shell("touch -r old/tool new/tool && cp -p new/tool old/tool").run().ok();
    }),
    ("its link moved", |world| _ = world.shell("ln -sf ~/new/tool ../bin/tool").run().ok()),
    ("its directory's link moved", |world| _ = world.shell("ln -sfn new current").run().ok()),
];

fn swapped(is_during_the_read: bool) {
    for (what, swap) in SWAPS {
        let scene = Scene::new();
        let (world, tool) = (&scene.world, scene.world.bin().join("tool"));
        for version in ["old", "new"] {
            world.script(world.path(version).join("tool"), &format!("echo {version}"));
        }
        symlink("old", world.path("current")).unwrap();
        symlink(world.path("current/tool"), &tool).unwrap();
        let rule = json!({"executable": tool, "approval": "prompt", "secrets": {"TOKEN": "token"}});
        world.policy(json!({"secret_reader": scene.reader.program(), "commands": [rule]}));
        let daemon = scene.daemon("");

        let mut client = running(&daemon, &["tool"]);
        let prompt = scene.person.next_prompt();
        if is_during_the_read {
            prompt.allow();
            let read = scene.reader.next_visitor();
            swap(world);
            read.exit(0, "value");
        } else {
            swap(world);
            prompt.allow();
        }
        scene.reader.open(0, "value");
        let outcome = client.outcome();
        assert_eq!(outcome.refusal_code(), Some(RefusalCode::Failed), "{what}: {outcome:?}");
        assert_eq!(endings(&daemon, 1), [(State::Failed, Some(RefusalCode::Failed))], "{what}");

        scene.person.always_allow();
        assert_eq!(daemon.exec(&["tool"]).run().ok().stdout, "new\n", "{what}");
    }
}

#[test]
fn a_program_that_changes_during_its_prompt_does_not_run() {
    swapped(false);
}

#[test]
fn a_program_that_changes_while_its_secrets_are_read_does_not_run() {
    swapped(true);
}

#[test]
fn a_reload_during_the_secret_read_cancels_the_command_and_leaves_a_running_one() {
    let scene = Scene::new();
    scene.person.always_allow();
    scene.work.open(0, "");
    let daemon = scene.daemon("");
    let mut started = running(&daemon, &["hold"]);
    let command = scene.hold.next_visitor();
    let mut client = running(&daemon, &["work", "secretly"]);
    let read = scene.reader.next_visitor();

    scene.world.policy("{}");
    scene.world.lend(&["reload"]).run().ok();
    read.exit(0, "value");
    assert_eq!((client.outcome().refusal_code(), scene.work.count()), (Some(RefusalCode::Cancelled), 0));
    command.release();
    assert_eq!(started.outcome().status(), Some(0));
}

#[test]
fn a_reload_cancels_a_signature_that_has_not_been_sent() {
    let scene = Scene::new();
    let gate = std::sync::Arc::new(std::sync::Barrier::new(2));
    let held = gate.clone();
    let upstream = StandInAgent::start(&scene.world, move |request| match request {
        [13, ..] => Reply::Frame(payload::sign_response(b"signature")),
        _ => {
            held.wait();
            Reply::Frame(vec![6])
        }
    });
    let daemon = scene.daemon("");
    // The upstream hears of a binding first, even a bad one, and holds its reply to that.
    let mut client = daemon.client();
    assert_eq!(client.call(&payload::extension("session-bind@openssh.com", "junk")), [28]);
    client.send_sign(&scene.key.blob, &scene.key.login());
    upstream.wait_for_requests(27, 1);

    scene.world.policy("{}");
    scene.world.lend(&["reload"]).run().ok();
    gate.wait();
    assert_eq!((client.signature(), upstream.requests_of(13).len()), (None, 0));
    assert_eq!(endings(&daemon, 1), [CANCELLED]);
}

#[test]
fn commands_still_run_after_the_runtime_directory_was_removed() {
    let scene = Scene::new();
    let socket = scene.world.path("work.sock");
    let mut agent = scene.world.lend(&["agent", "--socket", utf8(&socket)]);
    let daemon = Daemon::from_command(&scene.world, &mut agent, socket.clone());
    std::fs::remove_dir_all(scene.world.default_socket().parent().unwrap()).unwrap();
    assert_serves(&daemon);
}

#[test]
fn a_runtime_directory_too_long_for_a_command_s_socket_is_refused_at_the_start() {
    let scene = Scene::new();
    let mut agent = scene.world.lend(&["agent", "--socket", "work.sock"]);
    agent.env("XDG_RUNTIME_DIR", scene.world.path("r".repeat(100))).run().exits(1).says("is too long for a socket");
}
