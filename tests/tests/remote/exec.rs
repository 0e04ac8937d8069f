//! `lend exec` and `lend keys` against a real session.

use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Stdio;

use lend_protocol::record::State;
use lend_tests::*;

use crate::{Laptop, binary_data};

#[test]
fn binary_input_and_output_pass_intact_with_the_status() {
    let laptop = Laptop::trusting();
    let output = laptop.daemon.exec(&["sh", "-c", "cat; echo done >&2; exit 3"]).run_with(binary_data()).exits(3);
    assert!(output.bytes == binary_data());
    assert_eq!(output.stderr, "done\n");
}

#[test]
fn a_signal_is_128_more() {
    Laptop::trusting().daemon.exec(&["sh", "-c", "kill -TERM $$"]).run().exits(128 + 15);
}

#[test]
fn arguments_reach_the_program_as_they_are() {
    let laptop = Laptop::trusting();
    let words = ["lend", "exec", "--socket", utf8(laptop.daemon.socket()), "printf", "[%s]", "", "--reason", "$HOME *"];
    assert_eq!(laptop.world.lend(&words[1..]).run().ok().stdout, "[][--reason][$HOME *]");
}

#[test]
fn input_that_never_ends_does_not_delay_the_exit() {
    let laptop = Laptop::trusting();
    laptop.daemon.exec(&["echo", "silent"]).start().wait_with_stdin_open().ok().prints("silent");
    laptop.daemon.command("sh", &["-c", "yes | lend exec -- sh -c 'head -n 1; exit 4'"]).run().exits(4).prints("y\n");
}

#[test]
fn a_closed_pipe_ends_the_command_silently_with_the_status_of_sigpipe() {
    let laptop = Laptop::trusting();
    let script = "{ lend exec -- yes; echo \"status $?\" >&2; } | head -n 1";
    assert_eq!(laptop.daemon.command("sh", &["-c", script]).run().ok().stderr, "status 141\n");
    assert_eq!(laptop.daemon.wait_for_records(1)[0].state, State::Cancelled);
}

#[test]
fn streams_left_non_blocking_lose_nothing() {
    let laptop = Laptop::trusting();
    let (mut near, far) = UnixStream::pair().unwrap();
    far.set_nonblocking(true).unwrap();
    let far = OwnedFd::from(far);
    let process = Process::spawn(laptop.daemon.exec(&["cat"]).stdin(far.try_clone().unwrap()).stdout(far));
    let mut feed = near.try_clone().unwrap();
    std::thread::spawn(move || feed.write_all(&binary_data()).and_then(|()| feed.shutdown(std::net::Shutdown::Write)));
    let mut echoed = Vec::new();
    near.read_to_end(&mut echoed).unwrap();
    assert!(echoed == binary_data());
    process.wait().ok();
}

#[test]
fn unreadable_input_cancels_the_command() {
    let laptop = Laptop::trusting();
    let directory = std::fs::File::open(laptop.world.home()).unwrap();
    let process = Process::spawn(laptop.daemon.exec(&["cat"]).stdin(directory).stderr(Stdio::piped()));
    process.wait().exits(125).says("input couldn't be read");
}

#[test]
fn each_refusal_is_125_and_one_line_with_its_cause() {
    let laptop = Laptop::with_policy(json!({"require_reason": true, "commands": [
        {"executable": which("echo"), "approval": "prompt", "flags": ["-n"]},
    ]}));
    laptop.person.always_deny();
    let refused = |args: &[&str]| {
        let output = laptop.daemon.lend(&["exec"]).args(args).run().exits(125);
        assert_eq!((output.stdout.as_str(), output.stderr.lines().count()), ("", 1), "{output:?}");
        output
    };
    refused(&["--", "echo"]).says("reason-required");
    refused(&["--reason", "r", "--", "echo", "-e"]).says("flag-not-allowed").says("lend rules");
    refused(&["--reason", "r", "--", "gh", "pr", "view", "1"]).says("not-allowed").says("`lend allow -- gh pr view`");
    refused(&["--reason", "r", "--", "ls", "\x1b[2J\n"]).says(r"$'\u{1b}[2J\n'");
    refused(&["--reason", "r", "--", "echo", &"a".repeat(9000)]).says("the limit is 8192");
    assert_eq!(laptop.person.count(), 0);
    refused(&["--reason", "r", "--", "echo"]).says("denied");
    laptop.daemon.act("pause");
    refused(&["--reason", "r", "--", "echo"]).says("paused");
}

#[test]
fn a_command_that_is_cut_short_is_125() {
    let laptop = Laptop::trusting();
    let waits = ["sh", "-c", "echo started; cat"];
    let revoked = laptop.daemon.exec(&waits).start();
    revoked.wait_for_stdout("started");
    laptop.daemon.revoke(&laptop.daemon.wait_for_request(State::Running).record.id);
    revoked.wait_with_stdin_open().exits(125).says("cancelled");

    let orphaned = laptop.daemon.exec(&waits).start();
    orphaned.wait_for_stdout("started");
    laptop.daemon.process.signal(Signal::SIGKILL);
    orphaned.wait_with_stdin_open().exits(125).says("lost");
}

#[test]
fn the_prompt_has_the_reason_and_caller_and_goes_with_the_requester() {
    let laptop = Laptop::with_policy(json!({"default": "allow", "default_approval": "prompt"}));
    let request =
        laptop.daemon.lend(&["exec", "--reason", "Check the kernel", "--", "uname"]).env("USER", "ada").start();
    let prompt = laptop.person.next_prompt().shows("Check the kernel").shows("ada");
    request.signal(Signal::SIGINT);
    prompt.wait_withdrawn();
    assert_eq!(laptop.daemon.wait_for_records(1)[0].state, State::Cancelled);
}

#[test]
fn at_a_terminal_the_wait_is_explained_and_input_is_empty() {
    let laptop = Laptop::with_policy(json!({"default": "allow", "default_approval": "prompt"}));
    laptop.world.set_env("SSH_AUTH_SOCK", laptop.daemon.socket());
    let terminal = Tmux::start(&laptop.world);
    terminal.type_line("echo read $(lend exec -- wc -c) bytes");
    terminal.wait_for("waiting for the laptop");
    laptop.person.next_prompt().allow();
    terminal.wait_for("read 0 bytes");
}

#[test]
fn a_bad_call_is_2() {
    World::new().lend(&["exec"]).run().exits(2);
}

#[test]
fn keys_lists_any_agent_with_comments_escaped() {
    let world = World::new();
    let key = Key::new(&world, "work");
    let identity = Identity { comment: b"caf\xe9\n\x1b[2J".to_vec(), ..key.identity() };
    let _agent = StandInAgent::holding(&world, vec![identity]);
    let expected = format!("{} ssh-ed25519 caf\\xe9\\n\\u{{1b}}[2J\n", key.fingerprint);
    assert_eq!(world.lend(&["keys"]).run().ok().stdout, expected);
}
