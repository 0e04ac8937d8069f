//! A pause reaches every session that runs with this home, and one that it can't reach stops lending.

use std::fs;
use std::os::unix::net::UnixListener;

use lend_protocol::control::control_path;
use lend_tests::*;

use crate::laptop::{assert_nothing_is_left, wrapper};

fn lending_world() -> World {
    let world = World::new();
    world.policy(json!({"commands": [{"executable": "/bin/sh", "approval": "none"}]}));
    world
}

#[test]
fn a_session_at_a_socket_of_its_own_is_listed_once_and_paused() {
    let world = lending_world();
    let work = Daemon::start(&world, &["--socket", "work.sock", "--session", "work"]);
    let default = Daemon::start(&world, &[]);

    let listed = world.lend(&["status", "--all", "--json"]).run().ok().json_lines();
    assert_eq!(listed.iter().map(|status| &status["session"]).collect::<Vec<_>>(), ["default", "work"]);
    world.lend(&["pause"]).run().ok().says("work");
    world.lend(&["pause", "--all"]).run().ok().prints("work: paused");
    assert!(work.status().paused);
    [work, default].into_iter().for_each(|daemon| _ = daemon.stop().ok());
    assert_nothing_is_left(&world);
}

#[test]
fn sessions_are_paused_from_a_shell_with_another_runtime_directory_or_none() {
    let world = lending_world();
    let default = Daemon::start(&world, &[]);
    let (_process, wrapped) = wrapper(&world, "wrapped");
    std::os::unix::fs::symlink(world.root().join("run"), world.path("alias")).unwrap();

    for runtime in [world.path("elsewhere"), world.path("alias"), "".into()] {
        let paused = world.lend(&["pause", "--all"]).env("XDG_RUNTIME_DIR", runtime).run().ok();
        assert_eq!(paused.stdout, "default: paused\nwrapped: paused\n");
        for session in [&*default, &wrapped] {
            assert!(session.status().paused);
            session.act("resume");
        }
    }
}

#[test]
fn a_watch_finds_a_later_session_wherever_it_listens_even_after_its_directory_was_removed() {
    let world = lending_world();
    let first = Daemon::start(&world, &["--session", "first"]);
    let watch = world.lend(&["status", "--all", "--watch", "--json"]).env("XDG_RUNTIME_DIR", world.path("r")).start();
    watch.wait_for_stdout("\"first\"");
    first.stop().ok();
    fs::remove_dir(world.path(".lend")).unwrap();

    let _second = Daemon::start(&world, &["--socket", "work.sock", "--session", "second"]);
    watch.wait_for_stdout("\"second\"");
}

#[test]
fn a_pause_fails_while_a_session_with_no_control_socket_may_be_lending() {
    let world = lending_world();
    let daemon = Daemon::start(&world, &[]);
    daemon.process.signal(Signal::SIGSTOP);
    fs::remove_file(control_path(daemon.socket())).unwrap();

    world.lend(&["pause", "--all"]).run().exits(1).says("may still be lending").says(utf8(daemon.socket()));
}

/// Each way to put a session out of a pause's reach.
const LOSSES: [fn(&World, &Session); 4] = [
    |_, session| fs::remove_file(control_path(session.socket())).unwrap(),
    |_, session| {
        fs::remove_file(control_path(session.socket())).unwrap();
        drop(UnixListener::bind(control_path(session.socket())).unwrap());
    },
    |world, _| fs::remove_dir_all(world.runtime()).unwrap(),
    |world, _| fs::remove_dir_all(world.path(".lend")).unwrap(),
];

#[test]
fn a_session_out_of_reach_takes_no_new_connection() {
    for lose in LOSSES {
        let world = lending_world();
        let daemon = Daemon::start(&world, &[]);
        lose(&world, &daemon);

        daemon.exec(&["/bin/sh", "-c", "touch ran"]).run().exits(125);
        assert!(!world.path("ran").exists());
    }
}

#[test]
fn a_session_out_of_reach_serves_no_open_connection() {
    for lose in LOSSES {
        let world = lending_world();
        let daemon = Daemon::start(&world, &[]);
        let mut client = daemon.client().with_reasons();
        daemon.wait_for(|status| status.active.len() == 1);
        lose(&world, &daemon);

        assert_eq!(client.exec(&["/bin/sh", "-c", "touch ran"]).status(), None);
        assert!(!world.path("ran").exists());
    }
}

#[test]
fn a_session_out_of_reach_ends_what_it_runs() {
    for lose in LOSSES {
        let world = lending_world();
        let daemon = Daemon::start(&world, &[]);
        let running = daemon.exec(&["/bin/sh", "-c", "echo started; exec sleep 600"]).start();
        running.wait_for_stdout("started");
        lose(&world, &daemon);

        running.wait().exits(125);
        daemon.process.wait_with_stdin_open().exits(1).says("has stopped lending").says("could no longer reach");
    }
}

#[test]
fn a_wrapper_out_of_reach_says_so_and_lets_its_program_go_on() {
    let world = lending_world();
    let script = r#"rm "$SSH_AUTH_SOCK.control"; lend exec -- /bin/sh -c 'touch ran'; read -r line; echo "went on""#;
    let mut wrapper = world.lend(&["run", "--", "/bin/sh", "-c", script]).start();
    wrapper.wait_for_stderr("has stopped lending");
    wrapper.write("\n");
    wrapper.wait().ok().prints("went on");
    assert!(!world.path("ran").exists());
}
