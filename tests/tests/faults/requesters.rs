//! Requesters that vanish, never read, drip bytes or talk nonsense.

use std::net::Shutdown;

use lend_protocol::record::State;
use lend_protocol::refusal::RefusalCode;
use lend_protocol::wire::Writer;
use lend_tests::*;

use crate::scene::*;

#[test]
fn vanishing_in_the_middle_of_a_frame_leaves_no_trace() {
    let scene = Scene::new();
    let daemon = scene.daemon("");
    let frame =
        Writer::new().string(payload::extension("exec-v1@lend.antoniomika.com", r#"{"args":["hold"]}"#)).finish();
    for cut in 0..frame.len() {
        let mut client = daemon.client();
        client.send_raw(&frame[..cut]);
        client.stream.shutdown(Shutdown::Write).unwrap();
        assert_eq!(client.receive(), None);
    }
    assert!(daemon.wait_for(|status| status.active.is_empty()).history.unwrap().is_empty());
    assert_eq!(scene.hold.count(), 0);
}

#[test]
fn vanishing_in_the_queue_or_at_the_prompt_runs_nothing() {
    let scene = Scene::new();
    let daemon = scene.daemon("");
    let prompting = running(&daemon, &["work"]);
    let prompt = scene.person.next_prompt();
    let queued = running(&daemon, &["work"]);
    daemon.wait_for_request(State::Queued);

    drop(queued);
    daemon.wait_for_records(1);
    drop(prompting);
    prompt.wait_withdrawn();

    assert_eq!(endings(&daemon, 2), [CANCELLED; 2]);
    assert_eq!((scene.person.count(), scene.work.count()), (1, 0));
    assert_serves(&daemon);
}

#[test]
fn vanishing_behind_a_pipelined_request_is_still_seen() {
    let scene = Scene::new();
    let daemon = scene.daemon("");
    let mut client = asking(&daemon);
    let prompt = scene.person.next_prompt();
    client.send(&[200; 4000]);
    drop(client);
    prompt.wait_withdrawn();
    assert_eq!(endings(&daemon, 1), [CANCELLED]);
}

#[test]
fn vanishing_while_credentials_are_read_ends_the_reader() {
    let scene = Scene::new();
    scene.person.always_allow();
    let daemon = scene.daemon("");
    let client = running(&daemon, &["work", "secretly"]);
    let reader = scene.reader.next_visitor();
    daemon.wait_for_request(State::Credentials);
    drop(client);
    reader.wait_gone();
    assert_eq!(endings(&daemon, 1), [CANCELLED]);
    assert_eq!(scene.work.count(), 0);
}

#[test]
fn vanishing_behind_unread_input_ends_the_command() {
    let scene = Scene::new();
    let daemon = scene.daemon("");
    let mut client = running(&daemon, &["hold"]);
    client.admission().unwrap();
    let command = scene.hold.next_visitor();
    client.stream.set_nonblocking(true).unwrap();
    let frames = Writer::new().string([241; 32_769]).finish().repeat(64);
    assert!(std::io::Write::write_all(&mut client.stream, &frames).is_err(), "nothing held the input back");
    drop(client);
    command.wait_gone();
    assert_eq!(endings(&daemon, 1), [CANCELLED]);
}

#[test]
fn pipelined_requests_are_answered_in_order_after_a_half_close() {
    let scene = Scene::new();
    let _upstream = scene.upstream();
    let daemon = scene.daemon("");
    let mut client = daemon.client();
    client.send(&[11]);
    client.send(&[200]);
    client.send_sign(&scene.key.blob, &scene.key.login());
    client.stream.shutdown(Shutdown::Write).unwrap();
    let types: Vec<u8> = std::iter::from_fn(|| client.receive()).map(|reply| reply[0]).collect();
    assert_eq!(types, [12, 5, 14]);
}

#[test]
fn a_requester_that_never_reads_is_ended_by_the_command_timeout() {
    let scene = Scene::new();
    let daemon = scene.daemon("--command-timeout 1s");
    let mut client = running(&daemon, &["yes"]);
    assert_eq!(endings(&daemon, 1), [(State::Expired, Some(RefusalCode::Expired))]);
    // The frame that was cut off is finished before the error, so the stream still parses.
    assert!(matches!(client.outcome(), Outcome::Error(text) if text.starts_with("expired: ")));
}

#[test]
fn a_requester_that_never_reads_holds_up_neither_others_nor_a_pause() {
    let scene = Scene::new();
    let daemon = scene.daemon("");
    let _streaming = running(&daemon, &["yes"]);
    let mut chatty = daemon.client();
    chatty.stream.set_nonblocking(true).unwrap();
    let queries = Writer::new().string(payload::extension("query", "")).finish().repeat(100_000);
    assert!(std::io::Write::write_all(&mut chatty.stream, &queries).is_err(), "nothing held the requests back");
    daemon.wait_for_request(State::Running);
    assert_serves(&daemon);
    assert!(daemon.pause().active.is_empty());
    assert_eq!(endings(&daemon, 2), [COMPLETED, CANCELLED]);
    daemon.stop().ok();
}

#[test]
fn a_dripped_request_is_served_and_holds_up_nobody() {
    let scene = Scene::new();
    let daemon = scene.daemon("");
    let (mut dripping, mut other) = (daemon.client(), daemon.client());
    let request = payload::extension("approve-v1@lend.antoniomika.com", r#"{"topic":"free","title":"t"}"#);
    for byte in Writer::new().string(request).finish() {
        dripping.send_raw(&[byte]);
        assert_eq!(other.call(&[200]), [5]);
    }
    assert_eq!(dripping.approval(), Ok(()));
}

#[test]
fn unknown_messages_get_a_failure_and_never_reach_the_upstream() {
    let scene = Scene::new();
    let upstream = scene.upstream();
    let daemon = scene.daemon("");
    let mut client = daemon.client();
    for kind in (0..=255).filter(|kind| *kind != 11) {
        assert_eq!(client.call(&[kind]), [5], "type {kind}");
        assert_eq!(client.call(&[kind, 0xff, 0xff, 0xff, 0xff, 1]), [5], "type {kind}");
    }
    assert_eq!(client.call(&payload::extension("unknown@example.com", "x")), [5]);
    assert_eq!(client.call(&[11, 0]), [5]);
    assert_eq!(upstream.requests(), []);
    assert_eq!(client.list().len(), 1);
}

#[test]
fn a_frame_that_is_not_input_ends_the_command() {
    let scene = Scene::new();
    let daemon = scene.daemon("");
    for frames in [&[&[11][..]][..], &[&[245, 0, 0, 0, 0]], &[&[242, 0]], &[&[242], &[241, b'x']]] {
        let mut client = running(&daemon, &["hold"]);
        client.admission().unwrap();
        let command = scene.hold.next_visitor();
        frames.iter().for_each(|frame| client.send(frame));
        assert!(matches!(client.read_stream(), Outcome::Error(text) if text.starts_with("invalid: ")));
        command.wait_gone();
    }
}
