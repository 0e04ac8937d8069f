//! How fast the person can stop a command, see every session, and read a full journal.

use std::time::Duration;

use jiff::Timestamp;
use lend_protocol::record::State;
use lend_tests::{Daemon, Flood, Person, Run, StandInAgent, World, json, utf8};
use nix::sys::signal::kill;
use nix::unistd::Pid;

use crate::rig::{MIB, Rig, Scale, time_command};
use crate::samples::{Samples, time};
use crate::table::{self, Target};

const AT_ONCE: Duration = Duration::from_millis(100);

pub fn measure(scale: Scale) {
    let rig = Rig::new();
    let waiter = rig.world.script("waiter", "echo $$; exec sleep 600");
    let daemon = rig.daemon(&rig.policy(&[&waiter]));
    for action in ["pause", "revoke"] {
        let samples = Samples::of(scale.up_to(100), || stop_a_command(&rig, &daemon, action));
        table::times(
            &format!("`lend {action}`, until the command is gone"),
            &samples,
            Target::within(&samples, AT_ONCE),
        );
    }
    drop(daemon);
    pause_under_a_flood(scale);
    all_sessions(&rig, scale);
    full_journal(&rig, scale);
}

fn stop_a_command(rig: &Rig, daemon: &Daemon, action: &str) -> Duration {
    let requester = daemon.exec(&["waiter"]).start();
    let pid = Pid::from_raw(requester.wait_for_lines(1)[0].parse().unwrap());
    let mut stop = rig.world.lend(&[action, "--socket", utf8(daemon.socket())]);
    if action == "revoke" {
        stop.arg(daemon.wait_for_request(State::Running).record.id);
    }
    let taken = time(|| {
        time_command(&mut stop);
        while kill(pid, None).is_ok() {
            std::thread::sleep(Duration::from_micros(200));
        }
    });
    requester.wait().exits(125);
    daemon.act("resume");
    taken
}

/// Each pause meets a new session, so that none is still at work on the flood before.
fn pause_under_a_flood(scale: Scale) {
    let world = World::new();
    let _upstream = StandInAgent::holding(&world, Vec::new());
    let _person = Person::new(&world);
    world.policy(Flood::policy());
    let samples = Samples::of(scale.up_to(20), || {
        let daemon = Daemon::start(&world, &[]);
        let flood = Flood::start(&daemon);
        let taken = time_command(&mut world.lend(&["pause"]));
        flood.end();
        taken
    });
    table::times("`lend pause` under a flood", &samples, Target::within(&samples, AT_ONCE));
}

fn all_sessions(rig: &Rig, scale: Scale) {
    let count = scale.of(50);
    let start = |_| {
        let session = rig.world.lend(&["run", "--", "sh", "-c", "echo started; exec cat"]).start();
        session.wait_for_lines(1);
        session
    };
    let _sessions: Vec<_> = (0..count).map(start).collect();
    assert_eq!(rig.world.lend(&["status", "--all", "--json"]).run().ok().json_lines().len(), count);
    let samples = Samples::of(scale.up_to(100), || time_command(&mut rig.world.lend(&["status", "--all"])));
    let limit = AT_ONCE.mul_f64(scale.0.max(1.0));
    table::times(&format!("`lend status --all` over {count} sessions"), &samples, Target::within(&samples, limit));
}

fn full_journal(rig: &Rig, scale: Scale) {
    let size = scale.up_to(8);
    let journal = rig.world.file("state/history.jsonl", journal_text("new", size));
    let mut read = rig.world.lend(&["history", "--file", utf8(&journal)]);
    let samples = Samples::of(scale.up_to(20), || time_command(&mut read));
    let target = Target::within(&samples, Duration::from_millis(200));
    table::times(&format!("`lend history --file` of {size} MiB"), &samples, target);
}

/// As many records of an approved command as fit, one a second up to now.
pub fn journal_text(id_prefix: &str, mebibytes: usize) -> String {
    let line = |age: usize| {
        let started = Timestamp::from_second(Timestamp::now().as_second() - age as i64).unwrap();
        let record = json!({
            "id": format!("{id_prefix}-{age:08}"), "connection": "k3f9-1", "session": "agent-vm", "session_id": "k3f9",
            "kind": "command", "state": "completed", "requirement": "prompt", "approval": "once", "rule": "commands[0]",
            "executable": "/usr/bin/gh", "started": started, "finished": started, "duration": 412_000_000, "exit_code": 0,
        });
        format!("{record}\n")
    };
    (0..mebibytes * MIB / line(0).len()).rev().map(line).collect()
}
