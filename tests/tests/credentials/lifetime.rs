//! Nothing that held a credential outlives its request.

use lend_protocol::record::State;
use lend_tests::*;
use nix::unistd::{Pid, getsid};

use crate::{sh, shell_rule};

fn shell_daemon(world: &World, args: &[&str]) -> Daemon {
    world.policy(json!({"commands": [shell_rule(json!({}))]}));
    Daemon::start(world, args)
}

#[test]
fn a_command_leads_a_session_of_its_own() {
    let world = World::new();
    let (daemon, tool) = (shell_daemon(&world, &[]), Gate::new(&world, "tool"));

    let _request = sh(&daemon, "exec tool").start();
    let running = tool.next_visitor();
    assert_eq!(getsid(Some(Pid::from_raw(running.pid))), Ok(Pid::from_raw(running.pid)));
}

#[test]
fn the_timeout_ends_a_command_and_says_so() {
    let daemon = shell_daemon(&World::new(), &["--command-timeout", "300ms"]);

    sh(&daemon, "sleep 600").run().exits(125).says("timed out");
    assert_eq!(daemon.wait_for_records(1)[0].state, State::Expired);
}

#[test]
fn neither_open_input_nor_a_background_child_delays_the_status() {
    let daemon = shell_daemon(&World::new(), &[]);

    let output = sh(&daemon, "sleep 600 & echo $!; exit 7").start().wait_with_stdin_open().exits(7);
    wait_for_end(output.stdout.trim().parse().unwrap());
}

#[test]
fn a_child_that_ignores_term_is_killed() {
    let daemon = shell_daemon(&World::new(), &[]);

    let output = sh(&daemon, "trap '' TERM; sleep 600 & echo $!").run().ok();
    wait_for_end(output.stdout.trim().parse().unwrap());
}

#[test]
fn a_reader_and_a_deaf_command_do_not_survive_a_killed_daemon() {
    let world = World::new();
    let reader = Gate::new(&world, "reader");
    let with_secret = json!({"executable": which("uname"), "approval": "none", "secrets": {"TOKEN": "x"}});
    world.policy(json!({"secret_reader": reader.program(), "commands": [shell_rule(json!({})), with_secret]}));
    let daemon = Daemon::start(&world, &[]);

    let deaf = sh(&daemon, "trap '' TERM; sleep 600 & echo $!; wait").start();
    let grandchild = deaf.wait_for_lines(1)[0].parse().unwrap();
    let _reading = daemon.exec(&["uname"]).start();
    let read = reader.next_visitor();
    daemon.stop_with(Signal::SIGKILL);
    read.wait_gone();
    wait_for_end(grandchild);
    assert!(!world.default_socket().exists());
}
