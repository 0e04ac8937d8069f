use lend_protocol::record::{AllowedBy, State};
use lend_protocol::refusal::RefusalCode;
use lend_tests::*;

use crate::laptop::*;

#[test]
fn binary_input_and_output_cross_a_real_forward_intact() {
    let laptop = Laptop::new();
    let _vm = Sshd::start(&laptop.world, "vm", &laptop.key);
    let filter = laptop.world.script("filter", "cat; echo done >&2; exit 7");
    let key = json!({"fingerprint": laptop.key.fingerprint, "approval": "none"});
    laptop.world.policy(json!({"commands": [rule(utf8(&filter), asks())], "ssh": {"keys": [key]}}));
    laptop.person.always_allow();

    let bytes: Vec<u8> = (0..3_000_000_u32).map(|index| (index.wrapping_mul(2_654_435_761) >> 24) as u8).collect();
    let output = laptop.world.lend(&["ssh", "--silent", "vm", "lend exec -- filter"]).run_with(bytes.clone()).exits(7);
    assert!(output.bytes == bytes, "{} bytes came back", output.bytes.len());
    assert_eq!(output.stderr, "done\n");
    assert_eq!(laptop.person.count(), 1);
}

#[test]
fn output_streams_while_input_is_still_open() {
    let world = World::new();
    world.policy(json!({"commands": [rule("cat", unasked())]}));
    let daemon = Daemon::start(&world, &[]);
    let mut request = daemon.exec(&["cat"]).start();
    for line in ["one\n", "two\n"] {
        request.write(line);
        request.wait_for_stdout(line);
    }
    request.wait().ok();
    let record = &daemon.wait_for_records(1)[0];
    assert_eq!(
        (record.state, record.allowed_by, record.exit_code),
        (State::Completed, Some(AllowedBy::Policy), Some(0))
    );
}

#[test]
fn an_unlisted_command_never_prompts() {
    let laptop = Laptop::new();
    let daemon = laptop.start(asks());
    daemon.exec(&["touch", "made"]).run().exits(125).says("policy");
    assert_eq!(daemon.wait_for_records(1)[0].refusal, Some(RefusalCode::NotAllowed));
    assert_eq!(laptop.person.count(), 0);
    assert!(!laptop.world.path("made").exists());
}

#[test]
fn a_command_ends_at_its_timeout() {
    let world = World::new();
    world.policy(json!({"commands": [rule("sleep", unasked())]}));
    world.set_env("LEND_COMMAND_TIMEOUT", "200ms");
    let daemon = Daemon::start(&world, &[]);
    daemon.exec(&["sleep", "600"]).run().exits(125);
    assert_eq!(daemon.wait_for_records(1)[0].state, State::Expired);
}

#[test]
fn a_requester_that_vanishes_ends_its_command() {
    let world = World::new();
    let job = Gate::new(&world, "job");
    world.policy(json!({"commands": [rule(utf8(job.program()), unasked())]}));
    let daemon = Daemon::start(&world, &[]);
    let request = daemon.exec(&["job"]).start();
    let running = job.next_visitor();
    request.signal(Signal::SIGKILL);
    running.wait_gone();
    assert_eq!(daemon.wait_for_records(1)[0].state, State::Cancelled);
}

#[test]
fn a_directory_that_is_gone_is_named_on_the_laptop_alone() {
    let laptop = Laptop::new();
    laptop.admit(unasked());
    let directory = laptop.world.path("project");
    std::fs::create_dir(&directory).unwrap();
    let daemon = Daemon::start(&laptop.world, &["--dir", utf8(&directory)]);
    std::fs::remove_dir(&directory).unwrap();
    assert!(!daemon.exec(&["echo"]).run().exits(125).stderr.contains("project"));
    assert!(daemon.wait_for_records(1)[0].cause.as_ref().unwrap().ends_with("project is gone"));
}
