//! Upstreams that die, hang, lie, or lead back to the session.

use std::sync::atomic::{AtomicUsize, Ordering};

use lend_protocol::record::State;
use lend_protocol::refusal::RefusalCode;
use lend_protocol::wire::Writer;
use lend_tests::*;

use crate::scene::*;

#[test]
fn a_bad_reply_fails_its_request_alone_and_spends_no_quota() {
    let lies = || {
        [
            Reply::Close,
            Reply::Raw(vec![0, 0, 0, 0]),
            Reply::Raw(vec![0xff; 8]),
            Reply::Frame(vec![6]),
            Reply::Frame(vec![14, 0, 0, 0, 9]),
            Reply::Frame([payload::sign_response(b"signature"), vec![0]].concat()),
        ]
    };
    let scene = Scene::new();
    scene.write_policy(json!({"approval": "none", "max_signatures": 1}));
    let asked = AtomicUsize::new(0);
    let upstream = StandInAgent::start(&scene.world, move |_| {
        let lie = lies().into_iter().nth(asked.fetch_add(1, Ordering::SeqCst));
        lie.unwrap_or_else(|| Reply::Frame(payload::sign_response(b"signature")))
    });
    let daemon = scene.daemon("");
    let mut client = daemon.client();

    for _ in lies() {
        assert_eq!(client.sign(&scene.key.blob, &scene.key.login()), None);
        assert!(daemon.status().upstream_error.unwrap().contains(utf8(upstream.socket())));
    }
    assert_eq!(endings(&daemon, 6), [(State::Failed, Some(RefusalCode::Upstream)); 6]);
    assert_eq!(client.sign(&scene.key.blob, &scene.key.login()).unwrap(), b"signature");
    assert_eq!(daemon.status().upstream_error, None);
    assert_eq!(upstream.requests_of(13).len(), 7, "a request was sent twice");
}

#[test]
fn a_reply_that_nobody_asked_for_is_never_passed_on() {
    let scene = Scene::new();
    let _upstream = StandInAgent::start(&scene.world, |_| {
        Reply::Raw(
            Writer::new().string(payload::sign_response(b"asked")).string(payload::sign_response(b"extra")).finish(),
        )
    });
    let daemon = scene.daemon("");
    let mut client = daemon.client();
    for _ in 0..3 {
        assert_eq!(client.sign(&scene.key.blob, &scene.key.login()).unwrap(), b"asked");
    }
}

#[test]
fn a_hung_upstream_holds_up_no_command_and_its_request_can_be_revoked() {
    let scene = Scene::new();
    let upstream = StandInAgent::start(&scene.world, |_| Reply::Silence);
    let daemon = scene.daemon("");
    let (mut signing, mut listing) = (daemon.client(), daemon.client());
    signing.send_sign(&scene.key.blob, &scene.key.login());
    upstream.wait_for_requests(13, 1);
    listing.send(&[11]);
    upstream.wait_for_requests(11, 1);
    assert_serves(&daemon);

    daemon.revoke(&daemon.wait_for_request(State::Running).record.id);
    assert_eq!(signing.signature(), None);
    daemon.pause();
    assert_eq!((listing.receive(), listing.receive()), (Some(vec![5]), None));
    assert_eq!(endings(&daemon, 2), [COMPLETED, CANCELLED]);
}

#[test]
fn a_missing_upstream_fails_only_what_needs_it_until_it_appears() {
    let scene = Scene::new();
    let socket = scene.world.fresh_path("late");
    let daemon = scene.daemon(&format!("--upstream {}", quote(&socket)));
    let mut client = daemon.client();
    assert_eq!(client.call(&[11]), [5]);
    assert!(daemon.status().upstream_error.unwrap().contains("can't be reached"));
    assert_serves(&daemon);

    let identities = [scene.key.identity()];
    let _upstream = StandInAgent::at(&socket, move |_| Reply::Frame(payload::identities_answer(&identities)));
    assert_eq!(client.list().len(), 1);
    assert_eq!(daemon.status().upstream_error, None);
}

#[test]
fn the_session_refuses_to_start_as_its_own_upstream() {
    let world = World::new();
    world.lend(&["agent", "--upstream", utf8(&world.default_socket())]).run().fails().says("own socket");
    assert!(!world.default_socket().exists());
}

#[test]
fn a_loop_through_a_relay_is_refused_at_once() {
    let scene = Scene::new();
    let proxy = scene.world.default_socket();
    let relay = StandInAgent::start(&scene.world, move |request| Reply::Frame(Client::connect(&proxy).call(request)));
    let daemon = scene.daemon("");
    for _ in 0..2 {
        assert_eq!(daemon.client().call(&[11]), [5]);
        assert!(daemon.status().upstream_error.unwrap().contains("leads back"));
    }
    assert_eq!(relay.requests_of(11).len(), 1);
}

#[test]
fn a_loop_through_another_session_is_refused_at_once() {
    let scene = Scene::new();
    let other_socket = scene.world.fresh_path("other");
    let daemon = scene.daemon(&format!("--upstream {}", quote(&other_socket)));
    let _other = Daemon::start(&scene.world, &["--socket", utf8(&other_socket), "--upstream", utf8(daemon.socket())]);
    assert_eq!(daemon.client().call(&[11]), [5]);
    assert!(daemon.status().upstream_error.unwrap().contains("leads back"));
}
