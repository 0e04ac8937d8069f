//! Refusals have room of their own in memory, and each request that is turned away is one.

use lend_protocol::record::State;
use lend_protocol::refusal::RefusalCode;
use lend_tests::*;

use crate::{JOURNAL, refuse};

/// A session with one request of each real sort behind it: approved, denied, and allowed by a rule.
fn with_real_records() -> (World, Person, Daemon) {
    let world = World::new();
    let person = Person::new(&world);
    world.policy(json!({
        "commands": [{"executable": which("true"), "approval": "prompt"}],
        "approvals": {"topics": [{"name": "free", "approval": "none"}, {"name": "ask", "approval": "prompt"}]},
        "history": {"path": format!("~/{JOURNAL}")},
    }));
    let daemon = Daemon::start(&world, &[]);
    person.always_allow();
    daemon.exec(&["true"]).run().ok();
    person.always_deny();
    daemon.exec(&["true"]).run().exits(125);
    person.answer_by_hand();
    daemon.client().approve("free", "title").unwrap();
    (world, person, daemon)
}

fn real_records_outlast(flood: impl Fn(&Daemon)) {
    let (world, _person, daemon) = with_real_records();
    let real = daemon.wait_for_records(3);
    flood(&daemon);
    let history = daemon.history();
    assert!(history.starts_with(&real), "the history starts with {:#?}", history[0]);
    assert_eq!(history.len(), 3 + 256);
    daemon.stop().ok();
    assert!(Daemon::start(&world, &[]).history().starts_with(&real), "the next session doesn't show them");
}

#[test]
fn real_records_outlast_the_refusals_that_follow_them() {
    real_records_outlast(|daemon| {
        (0..256).for_each(|_| assert_eq!(daemon.client().exec(&["uname"]), Outcome::Refused(None)));
    });
    real_records_outlast(|daemon| refuse(daemon, 2000));
}

#[test]
fn real_records_outlast_malformed_requests() {
    real_records_outlast(|daemon| {
        let mut client = daemon.client();
        [13, 17, 18].repeat(100).into_iter().for_each(|kind| assert_eq!(client.call(&[kind]), [5]));
    });
}

#[test]
fn real_records_outlast_requests_that_are_withdrawn_unanswered() {
    real_records_outlast(|daemon| {
        for _ in 0..3 {
            let mut clients: Vec<Client> = (0..100).map(|_| daemon.client()).collect();
            clients.iter_mut().for_each(|client| client.send_approve(json!({"topic": "ask", "title": "t"})));
            daemon.wait_for(|status| status.active.iter().filter(|e| e.record.state.is_waiting()).count() == 100);
            drop(clients);
            daemon.wait_for(|status| status.active.is_empty());
        }
    });
}

#[test]
fn real_records_outlast_the_requests_that_a_pause_turns_away() {
    real_records_outlast(|daemon| {
        daemon.pause();
        (0..400).for_each(|_| assert_eq!(daemon.client().exec(&["true"]), Outcome::Refused(None)));
    });
}

#[test]
fn real_requests_do_not_push_out_a_refusal_and_are_bounded_too() {
    let (_world, _person, daemon) = with_real_records();
    refuse(&daemon, 1);
    let mut client = daemon.client();
    (0..300).for_each(|_| client.approve("free", "title").unwrap());
    let history = daemon.history();
    assert_eq!((history.len(), history[0].refusal), (257, Some(RefusalCode::NotAllowed)));
}

#[test]
fn a_request_that_finds_no_room_is_recorded() {
    let world = World::new();
    world.policy(json!({"history": {"path": format!("~/{JOURNAL}")}}));
    let mut command = world.shell("ulimit -n 128; exec lend agent");
    let daemon = Daemon::from_command(&world, &mut command, world.default_socket());
    let _held: Vec<Client> = (0..32).map(|_| daemon.client().with_reasons()).collect();
    assert_eq!(daemon.client().with_reasons().exec(&["true"]).refusal_code(), Some(RefusalCode::Busy));

    let endings: Vec<_> = daemon.history().iter().map(|record| (record.state, record.refusal)).collect();
    assert_eq!(endings, [(State::Denied, Some(RefusalCode::Busy))]);
}
