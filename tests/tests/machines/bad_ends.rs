//! A machine's end that misbehaves.

use lend_protocol::control::LinkState;
use lend_tests::*;

use crate::scene::*;

/// A command that answers as a machine with a new `lend` does, and then runs `rest`.
pub fn false_end(laptop: &World, name: &str, rest: &str) {
    let start = "read find; echo lend-found 99.0; echo lend-system Linux x86_64; read start; echo lend-link 1";
    laptop.script(name, &format!("{start}\n{rest}"));
}

#[track_caller]
fn assert_stops(rest: &str, words: &str) -> String {
    let laptop = World::new();
    false_end(&laptop, "end", rest);
    laptop.lend(&["link", "box", "--", "end"]).run().exits(1).says("box: stopped").says(words).stderr
}

#[test]
fn junk_ends_the_link_and_what_was_printed_stays_text() {
    let shown =
        assert_stops(r"printf '\033]0;title\007\033[2J' >&2; exec cat /dev/urandom", "broke the link's protocol");
    assert!(shown.contains(r"\u{1b}]0;title") && !shown.contains('\x1b'), "{shown:?}");
    assert!(assert_stops("yes shout | head -c 9000000 >&2; exec yes", "an unknown kind of frame").len() < 8000);
}

#[test]
fn streams_without_end_are_cut_off_at_the_limit() {
    assert_stops(r#"exec perl -e 'print pack("CNN", 1, ++$n, 0) while 1'"#, "more than 256 streams");
}

#[test]
fn a_start_up_that_prints_without_end_is_given_up_on() {
    let laptop = World::new();
    laptop.lend(&["link", "box", "--", "yes"]).run().exits(1).says("printed over 256 KiB");
    laptop.lend(&["link", "box", "--", "no-such-command"]).run().exits(1).says("can't be run");
}

#[test]
fn an_end_that_floods_and_never_reads_is_dropped_and_cannot_shut_out_a_pause() {
    let laptop = World::new();
    // It opens a stream, sends a frame that closes it, and goes on to the next a little later.
    let flood = r#"$| = 1; while (1) { print pack("CNNCNNN", 1, ++$n, 0, 2, $n, 4, 0), pack("CNN", 7, 0, 0) x 3000 }"#;
    false_end(&laptop, "end", &format!("exec perl -e '{flood}'"));
    let link = start_link(&laptop, "box", &["box", "--", "end"]);
    laptop.lend(&["pause", "--machine", "box"]).run().ok();
    link.stop().ok();

    let download = r#"$| = 1; $e = "exec-v1\@lend.antoniomika.com"; $f = pack("N/a*", pack("CN/a*", 27, $e) . q({"args":["yes"]}));
        print pack("CNN", 1, 1, 0), pack("CNN/a*", 2, 1, $f); print pack("CNN", 5, 1, 1 << 30) and sleep 1 while 1"#;
    false_end(&laptop, "end", &format!("exec perl -e '{download}'"));
    laptop.policy(json!({"commands": [{"executable": which("yes"), "approval": "none"}]}));
    let link = start_link(&laptop, "box", &["box", "--", "end"]);
    assert_eq!(wait_for_state(&link, LinkState::Retrying), "The machine stopped reading the link.");
    link.wait_for_records(1);
}
