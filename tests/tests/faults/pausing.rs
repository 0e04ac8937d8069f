//! A pause gets through within the two seconds that `lend pause` waits, and before any request that is waiting too.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;

use lend_protocol::wire::Writer;
use lend_tests::*;

use crate::scene::*;

/// Each connection has all of its frames sent before the pause, and the session is at work on them.
fn pause_behind(policy: Value, connections: usize, body: &[u8], frames: usize) {
    allow_many_descriptors();
    let scene = Scene::new();
    let _upstream = scene.upstream();
    scene.world.policy(policy);
    let daemon = scene.daemon("");
    let mut clients: Vec<Client> = (0..connections).map(|_| daemon.client().with_reasons()).collect();
    let batch = Writer::new().string(body).finish().repeat(frames);
    clients.iter_mut().for_each(|client| client.send_raw(&batch));
    clients[0].receive().unwrap();

    assert_eq!(daemon.pause().active, []);
    daemon.stop().ok();
}

#[test]
fn costly_keys_that_the_policy_refuses_cannot_shut_out_a_pause() {
    pause_behind(json!({}), 64, &payload::costly_key(), 60);
}

#[test]
fn costly_keys_that_the_policy_admits_cannot_shut_out_a_pause() {
    pause_behind(Flood::policy(), 64, &payload::costly_key(), 60);
}

#[test]
fn costly_bindings_cannot_shut_out_a_pause() {
    pause_behind(json!({}), 1000, &payload::costly_binding(), 1);
}

#[test]
fn every_kind_of_flood_at_once_cannot_shut_out_a_pause() {
    let scene = Scene::new();
    let _upstream = scene.upstream();
    scene.world.policy(Flood::policy());
    let daemon = Daemon::start(&scene.world, &[]);
    let flood = Flood::start(&daemon);
    assert_eq!(requests(&daemon.pause()), 0);
    flood.end();
    daemon.stop().ok();
}

/// What `meanwhile` sends reaches the session all at once, as after a sleep or a stall.
fn while_stopped<T>(daemon: &Daemon, meanwhile: impl FnOnce() -> T) -> T {
    daemon.process.freeze();
    let result = meanwhile();
    daemon.process.signal(Signal::SIGCONT);
    result
}

fn send_action(session: &Session, action: &str) -> UnixStream {
    let mut stream = UnixStream::connect(lend_protocol::control::control_path(session.socket())).unwrap();
    writeln!(stream, "{}", json!({"action": action})).unwrap();
    stream
}

fn wait_for_reply(mut stream: UnixStream) {
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    assert!(stream.read_to_end(&mut Vec::new()).unwrap() > 0);
}

/// `send` gets a function that sends 20 each of commands, signatures and topics, and sends the pause itself.
fn nothing_goes_ahead(are_connected: bool, send: impl Fn(&Session, &mut dyn FnMut()) -> UnixStream) {
    let scene = Scene::new();
    let upstream = scene.upstream();
    let daemon = scene.daemon("");
    let mut clients: Vec<_> = (0..if are_connected { 60 } else { 0 }).map(|_| daemon.client().with_reasons()).collect();
    let mut ask = || {
        clients.resize_with(60, || daemon.client());
        for three in clients.chunks_mut(3) {
            three[0].send_exec(json!({"args": ["hold"]}));
            three[1].send_sign(&scene.key.blob, &scene.key.login());
            three[2].send_approve(json!({"topic": "free", "title": "t"}));
        }
    };
    wait_for_reply(while_stopped(&daemon, || send(&daemon, &mut ask)));

    for client in &mut clients {
        let reply = client.receive();
        assert!(matches!(reply.as_deref(), None | Some([5] | [28, ..])), "a request went ahead: {reply:?}");
    }
    assert_eq!((scene.hold.count(), upstream.requests_of(13).len()), (0, 0));
}

#[test]
fn a_waiting_pause_comes_before_the_requests_sent_after_it() {
    for are_connected in [false, true] {
        nothing_goes_ahead(are_connected, |session, ask| {
            let pause = send_action(session, "pause");
            ask();
            pause
        });
    }
}

#[test]
fn a_waiting_pause_comes_first_even_if_it_was_sent_last_and_behind_other_actions() {
    for are_connected in [false, true] {
        nothing_goes_ahead(are_connected, |session, ask| {
            ask();
            (0..100).for_each(|_| drop(send_action(session, "status")));
            send_action(session, "pause")
        });
    }
}

#[test]
fn a_waiting_pause_or_reload_comes_before_a_waiting_yes() {
    for action in ["pause", "reload"] {
        let scene = Scene::new();
        let daemon = scene.daemon("");
        let mut client = running(&daemon, &["work"]);
        let prompt = scene.person.next_prompt();
        wait_for_reply(while_stopped(&daemon, || {
            let reply = send_action(&daemon, action);
            prompt.askpass.exit(0, "yes\n");
            wait_for_end(prompt.askpass.pid);
            reply
        }));
        assert!(client.admission().is_err(), "the command started before the {action}");
        assert_eq!(scene.work.count(), 0);
    }
}

#[test]
fn a_waiting_clearing_of_leases_comes_before_a_use_of_one() {
    let scene = Scene::new();
    let lease = json!({"duration": "1h", "uses": 9, "scope": "rule", "while_locked": true});
    scene.write_policy(json!({"approval": "prompt", "lease": lease}));
    let upstream = scene.upstream();
    let daemon = scene.daemon("");
    let mut client = daemon.client();
    scene.person.always_lease();
    assert!(client.sign(&scene.key.blob, &scene.key.login()).is_some());
    scene.person.always_deny();

    wait_for_reply(while_stopped(&daemon, || {
        let reply = send_action(&daemon, "clear-leases");
        client.send_sign(&scene.key.blob, &scene.key.login());
        reply
    }));
    assert_eq!((client.signature(), upstream.requests_of(13).len()), (None, 1));
}
