//! A server that isn't the right one, echoes the token, stalls or breaks off.

use std::io::{self, ErrorKind};
use std::sync::mpsc;

use lend_tests::web::{Authority, Response};
use lend_tests::*;

use crate::scene::Scene;
use crate::ways::{Answer, Extension, Way, both, get, post};
use crate::{API, TOKEN, basic, service, sites};

fn scene(laptop: World) -> Scene {
    let services = [API, "good.test"].map(|host| service(host, json!([{"approval": "none"}])));
    let scene = Scene::in_world(laptop, json!(services));
    sites::answer(&scene, "good.test", "fine");
    scene
}

#[test]
fn a_server_with_a_wrong_certificate_gets_nothing() {
    let scene = scene(World::new());
    sites::answer(&scene, API, "fine");
    let (trusted, ways) = (&scene.internet.authority, both(&scene));
    let stranger = Authority::new("A stranger");
    for certificate in [stranger.certify(API), trusted.certify("good.test"), trusted.certify_expired(API)] {
        scene.internet.replace_certificate(API, certificate);
        for way in &ways {
            let message = way.send(&get("/a")).refused("upstream");
            assert!(message.contains("certificate"), "{message}");
        }
    }
    assert!(scene.internet.visits().is_empty());
    scene.internet.replace_certificate(API, trusted.certify(API));
    ways[0].send(&get("/a")).whole();
}

#[test]
fn an_echoed_token_is_masked_at_the_same_length() {
    let mut login = service(API, json!([{"approval": "none"}]));
    login["credential"] = json!({"basic": {"user": "x-access-token", "password": "token"}});
    let scene = Scene::lending(json!([login]));
    scene.internet.raw_site(API, |visit, output| {
        let echo = format!("{} is {TOKEN}.", visit.headers.get("authorization").unwrap());
        let reply = Response::new(200, "").with("x-echo", &echo).with("set-cookie", "session=1");
        if visit.target == "/whole" {
            return Response { body: echo.into(), ..reply }.write_to(output);
        }
        reply.with("transfer-encoding", "chunked").write_to(output)?;
        echo.chars().try_for_each(|character| write!(output, "1\r\n{character}\r\n"))?;
        write!(output, "0\r\nx-trailer: {TOKEN}\r\n\r\n")
    });
    let masked = format!("Basic {} is {}.", "*".repeat(basic("x-access-token").len()), "*".repeat(TOKEN.len()));
    for way in both(&scene) {
        for target in ["/whole", "/bytewise"] {
            let reply = way.send(&get(target)).whole();
            assert_eq!((&reply.text(), reply.headers.get("x-echo")), (&masked, Some(masked.as_str())));
            assert_eq!(reply.headers.get("set-cookie"), None);
        }
    }
}

#[test]
fn a_reply_that_is_compressed_unasked_cannot_be_masked_and_is_withheld() {
    let scene = scene(World::new());
    let packed = scene.laptop.command("gzip", &[]).run_with(TOKEN).ok().bytes;
    scene.internet.site(API, move |_| Response::new(200, packed.clone()).with("content-encoding", "gzip"));
    for way in both(&scene) {
        assert!(way.send(&get("/a")).refused("upstream").contains("masked"));
    }
}

#[test]
fn a_reply_that_breaks_off_is_an_error_and_nothing_is_sent_twice() {
    let scene = scene(World::new());
    scene.internet.raw_site(API, |visit, output| {
        let start = match visit.path() {
            "/fine" => return Response::new(200, "fine").write_to(output),
            "/garbage" => format!("{TOKEN}\r\n\r\n"),
            "/head" => "HTTP/1.1 200 OK\r\ncontent-le".into(),
            "/length" => "HTTP/1.1 200 OK\r\ncontent-length: 100\r\n\r\nsome".into(),
            "/chunks" => "HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n4\r\nsome\r\n".into(),
            _ => String::new(),
        };
        output.write_all(start.as_bytes())?;
        Err(ErrorKind::BrokenPipe.into())
    });
    for way in both(&scene) {
        for target in ["/nothing", "/garbage", "/head", "/length", "/chunks"] {
            for request in [get(target), post(target, "text/plain", "pay")] {
                // A client is most tempted to try again on a connection that it has used before.
                way.send(&get("/fine")).whole();
                match way.send(&request) {
                    Answer::Cut if ["/length", "/chunks"].contains(&target) => {}
                    other => assert_eq!(other.code(), Some("upstream"), "{request:?} got {other:?}"),
                }
                assert_eq!(scene.lent().len(), 2, "{request:?}");
            }
        }
    }
    scene.run("curl -sS https://api.test/chunks").fails();
}

/// Never answers `/head`, and never ends `/body`, until the result is dropped.
fn stall(scene: &Scene) -> mpsc::Sender<()> {
    let (hold, released) = mpsc::channel();
    let released = std::sync::Mutex::new(released);
    scene.internet.raw_site(API, move |visit, output| {
        if visit.target == "/body" {
            Response::new(200, "some\n").with("content-length", "100").write_to(output)?;
        }
        released.lock().unwrap().recv().map_err(io::Error::other)
    });
    hold
}

#[test]
fn a_stalled_server_is_given_up_on() {
    let laptop = World::new();
    laptop.set_env("LEND_COMMAND_TIMEOUT", "2s");
    let scene = scene(laptop);
    let (_hold, ways) = (stall(&scene), both(&scene));
    std::thread::scope(|scope| {
        for way in &ways {
            scope.spawn(|| way.send(&get("/head")).refused("upstream"));
            scope.spawn(|| assert!(matches!(way.send(&get("/body")), Answer::Cut)));
        }
    });
    assert_eq!(scene.lent().len(), 4);
}

#[test]
fn other_requests_go_on_beside_a_stalled_one_until_a_revoke_or_a_pause_cuts_it() {
    let scene = scene(World::new());
    let _hold = stall(&scene);
    let way = Extension::of(&scene);
    let mut waiting = way.begin(&get("/head"), Some(0));
    scene.internet.wait_for_visits(1);
    let running = scene.session.wait_for_request(lend_protocol::record::State::Running);
    way.send(&get("/a").at("good.test")).whole();
    scene.session.revoke(&running.record.id);
    Extension::answer(&mut waiting).refused("cancelled");

    let download = scene.start("curl -sSN https://api.test/body");
    download.process.wait_for_stdout("some");
    scene.run("curl -sS https://good.test/").ok().prints("fine");
    scene.session.act("pause");
    download.wait().fails();
    way.send(&get("/a").at("good.test")).refused("paused");
}

#[test]
fn an_echo_is_not_fetched_in_ranges_or_read_from_a_headers_name() {
    let rules = json!([{"path": "/file", "headers": ["range"], "approval": "none"}, {"approval": "none"}]);
    let scene = Scene::lending(json!([service(API, rules)]));
    scene.internet.site(API, |_| Response::new(200, "").with(&format!("x-{TOKEN}"), "1"));
    for way in both(&scene) {
        let reply = way.send(&get("/echo").with("Range", "bytes=0-9")).whole();
        assert_eq!(reply.headers.get(&format!("x-{}", "*".repeat(TOKEN.len()))), Some("1"));
        way.send(&get("/file").with("Range", "bytes=0-9")).whole();
        let [echo, file] = scene.lent().try_into().unwrap();
        assert_eq!((echo.headers.get("range"), file.headers.get("range")), (None, Some("bytes=0-9")));
    }
}
