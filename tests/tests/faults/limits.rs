//! Each stated limit of the proxy and control sockets, at its size and one past it.

use lend_protocol::refusal::RefusalCode;
use lend_protocol::wire::Writer;
use lend_tests::*;

use crate::scene::*;

#[test]
fn frame_length() {
    let scene = Scene::new();
    let daemon = scene.daemon("");
    assert_eq!(daemon.client().call(&vec![200; 262_144]), [5]);
    for length in [0, 262_145, u32::MAX] {
        let mut client = daemon.client();
        client.send_raw(&length.to_be_bytes());
        assert_eq!(client.receive(), None);
    }
    assert_serves(&daemon);
}

#[test]
fn an_unfinished_frame_is_closed_and_an_idle_connection_is_not() {
    let scene = Scene::new();
    let daemon = scene.daemon("");
    let (mut idle, mut unfinished) = (daemon.client(), daemon.client());
    unfinished.send_raw(&[0, 0, 0, 2, 11]);
    assert_eq!(unfinished.receive(), None);
    assert_eq!(idle.list(), []);
}

#[test]
fn sizes_of_a_command_request() {
    let scene = Scene::new();
    let daemon = scene.daemon("");
    let cases: [fn(usize) -> Value; 3] = [
        |over| json!({"args": vec!["true"; 256 + over]}),
        |over| json!({"args": ["true", "a".repeat(8188 + over)]}),
        |over| json!({"args": ["true"], "reason": "r".repeat(2048 + over)}),
    ];
    for case in cases {
        let outcome = |over| {
            let mut client = daemon.client().with_reasons();
            client.send_exec(case(over));
            client.outcome()
        };
        assert_eq!(outcome(0).status(), Some(0));
        assert_eq!(outcome(1).refusal_code(), Some(RefusalCode::Invalid));
    }
}

#[test]
fn sizes_of_a_callers_strings() {
    let scene = Scene::new();
    let daemon = scene.daemon("");
    let limits: [(&[&str], usize); 4] = [
        (&["client_version", "tool"], 128),
        (&["host", "user", "client_name", "request_id"], 256),
        (&["ssh_connection"], 512),
        (&["executable", "parent_process", "directory"], 4096),
    ];
    for (keys, limit) in limits {
        for &key in keys {
            let outcome = |size: usize| {
                let mut client = daemon.client().with_reasons();
                client.send_exec(json!({"args": ["true"], "caller": {key: "x".repeat(size)}}));
                client.outcome()
            };
            assert_eq!(outcome(limit).status(), Some(0), "{key}");
            assert_eq!(outcome(limit + 1).refusal_code(), Some(RefusalCode::Invalid), "{key}");
        }
    }
}

#[test]
fn sizes_of_an_approval_request() {
    let scene = Scene::new();
    let daemon = scene.daemon("");
    let mut client = daemon.client().with_reasons();
    let mut code = |request| {
        client.send_approve(request);
        code_of(client.approval())
    };
    for (key, limit) in [("title", 256), ("details", 32_768), ("reason", 2048)] {
        for (size, expected) in [(limit, None), (limit + 1, Some(RefusalCode::Invalid))] {
            let mut request = json!({"topic": "free", "title": "t"});
            request[key] = json!("x".repeat(size));
            assert_eq!(code(request), expected, "{size} bytes of {key}");
        }
    }
    assert_eq!(code(json!({"topic": "t".repeat(64), "title": "t"})), Some(RefusalCode::NotAllowed));
    assert_eq!(code(json!({"topic": "t".repeat(65), "title": "t"})), Some(RefusalCode::Invalid));
}

#[test]
fn data_in_a_stream_frame() {
    let scene = Scene::new();
    let daemon = scene.daemon("");
    let outcome = |size: usize| {
        let mut client = running(&daemon, &["cat"]);
        client.admission().unwrap();
        client.send(&[vec![241], vec![7; size]].concat());
        client.send(&[242]);
        client.read_stream()
    };
    assert_eq!(outcome(32_768), Outcome::Exited { status: 0, stdout: vec![7; 32_768], stderr: Vec::new() });
    assert!(matches!(outcome(32_769), Outcome::Error(text) if text.starts_with("invalid: ")));

    let mut client = running(&daemon, &["yes"]);
    client.admission().unwrap();
    assert!((0..200).all(|_| client.receive().unwrap().len() <= 32_769));
}

#[test]
fn connections() {
    allow_many_descriptors();
    let scene = Scene::new();
    let daemon = scene.daemon("");
    let mut held: Vec<Client> = (0..1024).map(|_| daemon.client().with_reasons()).collect();
    assert_eq!(running(&daemon, &["true"]).outcome().refusal_code(), Some(RefusalCode::Busy));
    assert_eq!(held.pop().unwrap().exec(&["true"]).status(), Some(0));
    daemon.wait_for(|status| status.active.len() == 1023);
    assert_serves(&daemon);
}

#[test]
fn buffered_requests() {
    let scene = Scene::new();
    let daemon = scene.daemon("--approval-timeout 1h");
    let mut request = payload::extension("approve-v1@lend.antoniomika.com", r#"{"topic":"ask","title":"t"}"#);
    request.resize(262_144, b' ');
    let frame = Writer::new().string(request).finish();
    // Each takes 8 KiB from its connection, and the rest from the 8 MiB that they share.
    let mut held: Vec<Client> = (0..33).map(|_| daemon.client()).collect();
    held.iter_mut().for_each(|client| client.send_raw(&frame));
    daemon.wait_for(|status| requests(status) == 33);

    let mut one_more = daemon.client();
    one_more.send_raw(&frame);
    assert_eq!((one_more.receive(), one_more.receive()), (Some(vec![5]), None));
    held.pop();
    daemon.wait_for(|status| status.active.len() == 64);
    let mut in_its_place = daemon.client();
    in_its_place.send_raw(&frame);
    daemon.wait_for(|status| requests(status) == 33);
}

#[test]
fn waiting_requests() {
    allow_many_descriptors();
    let scene = Scene::new();
    let daemon = scene.daemon("--approval-timeout 1h");
    let _waiting: Vec<Client> = (0..256).map(|_| asking(&daemon)).collect();
    daemon.wait_for(|status| requests(status) == 256);
    assert_eq!(code_of(asking(&daemon).approval()), Some(RefusalCode::Busy));
    assert_serves(&daemon);
}

#[test]
fn running_commands() {
    allow_many_descriptors();
    let scene = Scene::new();
    let daemon = scene.daemon("");
    let mut held: Vec<Client> = (0..64).map(|_| running(&daemon, &["cat"])).collect();
    held.iter_mut().for_each(|client| client.admission().unwrap());
    assert_eq!(running(&daemon, &["work"]).outcome().refusal_code(), Some(RefusalCode::Busy));
    assert_eq!(scene.person.count(), 0);

    held[0].send(&[242]);
    assert_eq!(held[0].read_stream().status(), Some(0));
    assert_serves(&daemon);
}

#[test]
fn control_request() {
    let scene = Scene::new();
    let daemon = scene.daemon("");
    let padded = |size: usize| format!("{:size$}\n", r#"{"action": "status"}"#);
    assert_eq!(daemon.control_raw(padded(4096)).get("error"), None);
    assert!(daemon.control_raw(r#"["pause"]"#)["error"].as_str().unwrap().contains("isn't a JSON object"));
    assert!(daemon.control_raw(padded(4097))["error"].as_str().unwrap().contains("4096"));
}
