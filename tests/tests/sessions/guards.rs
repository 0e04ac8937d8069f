//! Nothing outlives Lend, whichever of its processes are killed, and nothing needs its binary once it runs.

use std::os::unix::net::UnixListener;

use lend_protocol::control::control_path;
use lend_tests::*;

use crate::laptop::runtime_files;

fn shell_world() -> World {
    let world = World::new();
    world.policy(json!({"commands": [{"executable": "/bin/sh", "approval": "none"}]}));
    world
}

/// Starts a command, and gives the ID of a child of it that only KILL can end.
fn deaf_command(session: &Session) -> (Process, i32) {
    let request = session.exec(&["/bin/sh", "-c", "trap '' TERM HUP; sleep 600 & echo $!; wait"]).start();
    let child = request.wait_for_lines(1)[0].parse().unwrap();
    (request, child)
}

/// The daemon's children that aren't running a test's script, each with its command line.
fn guards(world: &World, daemon: i32) -> Vec<(i32, String)> {
    let listing = world.command("ps", &["-A", "-ww", "-o", "ppid=", "-o", "pid=", "-o", "args="]).run().ok().stdout;
    let children = listing.lines().filter_map(|line| line.trim_start().strip_prefix(&format!("{daemon} ")));
    let children = children.filter_map(|line| line.trim_start().split_once(' '));
    let guards: Vec<_> = children.filter(|(_, line)| !line.contains("sleep 600")).collect();
    assert!(!guards.is_empty(), "{listing}");
    guards.into_iter().map(|(pid, line)| (pid.parse().unwrap(), line.to_owned())).collect()
}

fn kill_all(pids: &[i32]) {
    // Stopped first, so that none can act on another's death.
    pids.iter().for_each(|pid| signal(*pid, Signal::SIGSTOP));
    pids.iter().for_each(|pid| signal(*pid, Signal::SIGKILL));
    pids.iter().copied().for_each(wait_for_end);
}

#[test]
fn commands_run_and_are_guarded_after_every_guard_is_killed() {
    let world = shell_world();
    let daemon = Daemon::start(&world, &[]);
    daemon.exec(&["/bin/sh", "-c", "true"]).run().ok();
    kill_all(&guards(&world, daemon.pid()).into_iter().map(|(pid, _)| pid).collect::<Vec<_>>());

    daemon.exec(&["/bin/sh", "-c", "echo ran"]).run().ok().prints("ran");
    let (_request, child) = deaf_command(&daemon);
    daemon.stop_with(Signal::SIGKILL);
    wait_for_end(child);
}

#[test]
fn killing_every_process_named_lend_leaves_no_command_or_file() {
    let world = shell_world();
    let daemon = Daemon::start(&world, &["--socket", "a dir/it's $HOME*.sock"]);
    let (_request, child) = deaf_command(&daemon);
    let named = guards(&world, daemon.pid()).into_iter().filter(|(_, line)| line.starts_with(utf8(&binary("lend"))));
    kill_all(&named.map(|(pid, _)| pid).chain([daemon.pid()]).collect::<Vec<_>>());

    wait_for_end(child);
    eventually("the files to go", || runtime_files(&world).is_empty().then_some(()));
    assert_eq!(world.path("a dir").read_dir().unwrap().count(), 0);
}

#[cfg(target_os = "linux")]
#[test]
fn a_command_dies_even_when_the_guards_are_killed_with_the_daemon() {
    for is_daemon_last in [true, false] {
        let world = shell_world();
        let daemon = Daemon::start(&world, &[]);
        let (_request, child) = deaf_command(&daemon);
        let mut pids: Vec<i32> = guards(&world, daemon.pid()).into_iter().map(|(pid, _)| pid).collect();
        pids.insert(if is_daemon_last { pids.len() } else { 0 }, daemon.pid());
        pids.iter().for_each(|pid| signal(*pid, Signal::SIGSTOP));
        pids.into_iter().for_each(|pid| kill_all(&[pid]));
        wait_for_end(child);
    }
}

#[test]
fn a_killed_daemons_command_has_time_to_clean_up() {
    let world = shell_world();
    let daemon = Daemon::start(&world, &[]);
    let script = "trap 'sleep 0.2; touch cleaned; exit' TERM; echo ready; sleep 600 & wait";
    let request = daemon.exec(&["/bin/sh", "-c", script]).start();
    request.wait_for_stdout("ready");
    daemon.stop_with(Signal::SIGKILL);
    eventually("the command to clean up", || world.path("cleaned").exists().then_some(()));
}

#[test]
fn a_guard_that_is_late_spares_a_successors_sockets() {
    let world = shell_world();
    let first = Daemon::start(&world, &[]);
    let late = guards(&world, first.pid());
    late.iter().for_each(|(pid, _)| signal(*pid, Signal::SIGSTOP));
    first.stop_with(Signal::SIGKILL);
    let second = Daemon::start(&world, &[]);

    late.iter().for_each(|(pid, _)| signal(*pid, Signal::SIGCONT));
    late.iter().for_each(|(pid, _)| wait_for_end(*pid));
    second.exec(&["/bin/sh", "-c", "true"]).run().ok();
    second.stop().ok();
    assert_eq!(runtime_files(&world).len(), 0);
}

#[test]
fn a_guard_spares_a_socket_that_replaced_the_sessions() {
    let world = shell_world();
    let daemon = Daemon::start(&world, &[]);
    let (guards, socket) = (guards(&world, daemon.pid()), world.default_socket());
    std::fs::remove_file(&socket).unwrap();
    let _other = UnixListener::bind(&socket).unwrap();

    daemon.stop_with(Signal::SIGKILL);
    guards.iter().for_each(|(pid, _)| wait_for_end(*pid));
    assert!(socket.exists() && !control_path(&socket).exists());
}

#[test]
fn askpass_and_commands_work_after_the_binary_is_removed() {
    let world = World::new();
    let person = Person::new(&world);
    person.always_allow();
    world.policy(json!({"commands": [{"executable": which("echo"), "approval": "prompt"}]}));
    let copy = world.path("lend");
    world.command("cp", &[utf8(&binary("lend")), utf8(&copy)]).run().ok();
    let daemon = Daemon::from_command(&world, &mut world.command(&copy, &["agent"]), world.default_socket());

    std::fs::remove_file(copy).unwrap();
    daemon.exec(&["echo", "ran"]).run().ok().prints("ran");
    assert_eq!(person.count(), 1);
}

#[test]
fn a_group_ends_with_its_leader_though_the_requester_reads_nothing() {
    let world = shell_world();
    let (daemon, leader) = (Daemon::start(&world, &[]), Gate::new(&world, "leader"));
    let mut client = daemon.client();
    client.send_exec(json!({"args": ["/bin/sh", "-c", "yes & echo $! >writer; exec leader"]}));
    let running = leader.next_visitor();
    let writer: i32 = world.read("writer").trim().parse().unwrap();
    let is_asleep = || world.command("ps", &["-o", "stat=", "-p", &writer.to_string()]).run().stdout.contains('S');
    eventually("the output to back up", || (0..10).all(|_| is_asleep()).then_some(()));

    running.release();
    wait_for_end(writer);
}

#[test]
fn a_program_that_cannot_be_run_is_a_failure_with_its_cause() {
    let world = World::new();
    let program = world.script("broken", "#!/no/such/interpreter");
    world.policy(json!({"commands": [{"executable": program, "approval": "none"}]}));
    let daemon = Daemon::start(&world, &[]);

    daemon.exec(&["broken"]).run().exits(125);
    assert!(daemon.wait_for_records(1)[0].cause.as_ref().unwrap().contains("No such file"));
}
