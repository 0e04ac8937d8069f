//! What a requester can make a session hold, or send to those who watch it.

use lend_protocol::wire::Writer;
use lend_tests::*;

use crate::scene::*;

const MAX_FRAME: usize = 262_144;

fn many_lines() -> Vec<u8> {
    let request = json!({"topic": "ask", "title": "t", "details": format!("{}last", "x\n".repeat(16_000))});
    payload::extension("approve-v1@lend.antoniomika.com", request.to_string())
}

/// Leaves 160 copies of a request waiting, behind a small one at the prompt.
fn queue(scene: &Scene, daemon: &Daemon, request: &[u8]) -> (Prompt, Vec<Client>) {
    let mut clients = vec![asking(daemon)];
    let prompt = scene.person.next_prompt();
    for _ in 0..160 {
        let mut client = daemon.client();
        client.send(request);
        clients.push(client);
    }
    daemon.wait_for(|status| status.active.iter().filter(|entry| entry.record.state.is_waiting()).count() == 161);
    (prompt, clients)
}

#[test]
fn a_status_abridges_what_is_past_its_budget_and_details_gives_it_whole() {
    let scene = Scene::new();
    let daemon = Daemon::start(&scene.world, &["--approval-timeout", "1h"]);
    let _queue = queue(&scene, &daemon, &many_lines());

    let size = daemon.control_raw(r#"{"action": "status"}"#).to_string().len();
    assert!(size < 1 << 20, "a status has {size} bytes");
    let status = scene.world.lend(&["status", "--json"]).run().ok().json();
    let entries: Vec<&Value> =
        status["active"].as_array().unwrap().iter().filter(|e| e["kind"] == "approval").collect();
    let (first, last) = (entries[0], entries[160]);
    assert_eq!((first.get("abridged"), &last["abridged"]), (None, &json!(true)));
    assert!(first["info"].as_str().unwrap().contains("May I?"));
    for (whole, abridged) in [(first, last), (&first["description"], &last["description"])] {
        assert!(whole.as_object().unwrap().keys().all(|key| abridged.get(key).is_some()), "{abridged}");
    }
    assert_ne!(last["description"]["sentence"], json!([]));

    let details = |id: &Value| daemon.control_raw(json!({"action": "details", "id": id}).to_string());
    let reply = details(&last["id"]);
    let [whole] = &reply["active"].as_array().unwrap()[..] else { panic!("not one entry") };
    assert_eq!((&whole["id"], whole.get("abridged")), (&last["id"], None));
    let info = whole["info"].as_str().unwrap();
    assert!(info.lines().count() > 16_000 && info.contains("last"));
    assert_eq!(details(&json!("unknown"))["error_code"], "unknown-id");
    assert_eq!(details(&Value::Null)["error_code"], "bad-request");
    assert_eq!(daemon.pause().active, []);
}

#[cfg(target_os = "linux")]
fn assert_small_with_a_queue_of(request: &[u8]) {
    use std::io::{Read, Write};

    let scene = Scene::new();
    let daemon = Daemon::start(&scene.world, &["--approval-timeout", "1h"]);
    let peak_megabytes = || -> usize {
        let status = scene.world.read(format!("/proc/{}/status", daemon.pid()));
        let kibibytes = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap();
        kibibytes.parse::<usize>().unwrap() * 1024 / 1_000_000
    };
    let before = peak_megabytes();
    let _queue = queue(&scene, &daemon, request);
    let _stalled_watchers = [(); 4].map(|()| {
        let mut watcher = Client::connect(lend_protocol::control::control_path(daemon.socket())).stream;
        watcher.write_all(b"{\"action\": \"watch\"}\n").and_then(|()| watcher.read_exact(&mut [0])).unwrap();
        watcher
    });
    let growth = peak_megabytes() - before;
    assert!(growth < 50, "the session grew by {growth} MB");
    assert_eq!(daemon.pause().active, []);
}

#[cfg(target_os = "linux")]
#[test]
fn a_queue_of_long_details_takes_under_50_megabytes() {
    assert_small_with_a_queue_of(&many_lines());
}

#[cfg(target_os = "linux")]
#[test]
fn a_queue_of_arguments_and_claims_that_grow_when_escaped_takes_under_50_megabytes() {
    let hidden = |bytes| "\x7f".repeat(bytes);
    let caller = json!({"executable": hidden(4096), "parent_process": hidden(4096), "directory": hidden(4096)});
    let request = json!({"args": ["work", hidden(8000)], "reason": "x\n".repeat(1024), "caller": caller});
    assert_small_with_a_queue_of(&payload::extension("exec-v1@lend.antoniomika.com", request.to_string()));
}

/// Connections that have each sent the start of a frame of the largest size.
fn unfinished(daemon: &Daemon, count: usize, bytes: usize) -> Vec<Client> {
    let start = Writer::new().u32(MAX_FRAME as u32).bytes(vec![200; bytes]).finish();
    let mut clients: Vec<Client> = (0..count).map(|_| daemon.client().with_reasons()).collect();
    clients.iter_mut().for_each(|client| client.send_raw(&start));
    daemon.status();
    clients
}

#[test]
fn frames_that_are_only_announced_take_nothing_from_other_clients() {
    allow_many_descriptors();
    let scene = Scene::new();
    let daemon = scene.daemon("");
    for (count, bytes) in [(32, 0), (900, 0), (100, 9000)] {
        let mut held = unfinished(&daemon, count, bytes);
        let mut other = daemon.client().with_reasons();
        assert_eq!(other.call(&vec![200; MAX_FRAME]), [5]);
        assert_eq!(other.exec(&["true"]).status(), Some(0));

        let mut last = held.pop().unwrap();
        last.send_raw(&vec![200; MAX_FRAME - bytes]);
        assert_eq!((last.receive(), last.approve("free", "t")), (Some(vec![5]), Ok(())));
        drop((held, last));
        daemon.wait_for(|status| status.active.is_empty());
    }
}

#[test]
fn small_requests_are_served_while_unfinished_frames_fill_the_budget() {
    let scene = Scene::new();
    let _upstream = scene.upstream();
    let daemon = scene.daemon("");
    let _held = unfinished(&daemon, 40, MAX_FRAME - 1);
    let mut other = daemon.client();
    assert_eq!((other.list().len(), other.call(&[200; 8192])), (1, vec![5]));
    assert!(other.sign(&scene.key.blob, &scene.key.login()).is_some());
    assert_serves(&daemon);
}

#[test]
fn bindings_that_idle_connections_keep_take_nothing_from_other_clients() {
    let scene = Scene::new();
    let daemon = scene.daemon("");
    let bound = |bytes| {
        let mut client = daemon.client();
        client.send(&payload::extension("session-bind@openssh.com", vec![0; bytes]));
        client.receive();
        client
    };
    let _held: Vec<Client> = [120_000; 80].into_iter().chain([9000; 200]).map(bound).collect();
    let mut other = daemon.client().with_reasons();
    other.send_approve(json!({"topic": "free", "title": "t", "details": "x".repeat(30_000)}));
    assert_eq!(other.approval(), Ok(()));
    drop(other);
    daemon.wait_for(|status| status.active.len() == 32);
}

#[test]
fn a_name_too_long_to_show_is_not_signed() {
    let scene = Scene::new();
    let _upstream = scene.upstream();
    scene.write_policy(json!({"approval": "none", "purposes": ["ssh", "sshsig", "raw"]}));
    let daemon = scene.daemon("");
    for (bytes, is_signed) in [(1024, true), (1025, false), (250_000, false)] {
        let name = "\x01".repeat(bytes);
        for data in [payload::login(&[1; 32], &name, &scene.key.blob), payload::sshsig(&name, b"message")] {
            assert_eq!(daemon.client().sign(&scene.key.blob, &data).is_some(), is_signed, "{bytes} bytes");
        }
    }
}
