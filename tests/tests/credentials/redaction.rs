//! `redact`, from the command's pipes to the requester.

use lend_tests::*;

use crate::{TOKEN, sh, shell_rule};

fn daemon_injecting(world: &World, value: &str, redact: bool) -> Daemon {
    let rule = shell_rule(json!({"secrets": {"TOKEN": world.file("value", value)}, "redact": redact}));
    world.policy(json!({"secret_reader": which("cat"), "commands": [rule]}));
    Daemon::start(world, &[])
}

#[test]
fn a_value_is_masked_on_both_streams_only_when_the_rule_says_so() {
    for (redact, shown) in [(true, "[lend:TOKEN]"), (false, TOKEN)] {
        let daemon = daemon_injecting(&World::new(), TOKEN, redact);
        let output = sh(&daemon, r#"echo "a $TOKEN b"; printf %s "$TOKEN" >&2; exit 4"#).run().exits(4);
        assert_eq!((output.stdout, output.stderr), (format!("a {shown} b\n"), shown.to_owned()));
    }
}

#[test]
fn a_short_value_is_masked() {
    for value in ["493817", "7", "#!"] {
        let daemon = daemon_injecting(&World::new(), value, true);
        assert_eq!(sh(&daemon, r#"echo "code $TOKEN""#).run().ok().stdout, "code [lend:TOKEN]\n");
    }
}

#[test]
fn each_line_of_a_key_is_masked_even_when_indented() {
    let daemon = daemon_injecting(&World::new(), "first long line\r\nshort\r\nlast long line\r\n", true);
    let output = sh(&daemon, r#"printf %s "$TOKEN" | tr -d '\r' | sed 's/^/  /'"#).run().ok();
    assert_eq!(output.stdout, "  [lend:TOKEN]\n  [lend:TOKEN]\n  [lend:TOKEN]\n");
}

#[test]
fn a_finished_line_arrives_while_the_command_runs_and_a_split_value_is_caught() {
    let daemon = daemon_injecting(&World::new(), TOKEN, true);
    let (start, end) = TOKEN.split_at(9);

    let mut echo = sh(&daemon, "cat").start();
    echo.write(format!("ready\n{start}"));
    assert_eq!(echo.wait_for_stdout("ready\n"), "ready\n");
    echo.write(format!("{end}\n"));
    assert_eq!(echo.wait_for_lines(2), ["ready", "[lend:TOKEN]"]);
    echo.wait().ok();
}

#[test]
fn a_megabyte_with_no_line_end_streams_and_keeps_its_other_bytes() {
    let daemon = daemon_injecting(&World::new(), TOKEN, true);
    let repeated = |middle: &str| [b"\x00\xff\r", middle.as_bytes()].concat().repeat(45_000);

    let mut echo = sh(&daemon, "cat").start();
    echo.write(repeated(TOKEN));
    echo.wait_for_stdout("[lend:TOKEN]");
    assert!(echo.wait().ok().bytes == repeated("[lend:TOKEN]"));
}
