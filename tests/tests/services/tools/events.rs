//! Curl, Node and requests read server-sent events as they come.

use std::sync::{Arc, Barrier};

use lend_tests::web::Response;
use lend_tests::*;

use crate::scene::Scene;
use crate::{API, service};

#[test]
fn the_first_event_arrives_before_the_second_is_sent() {
    let scene = Scene::lending(json!([service(API, json!([{"approval": "none"}]))]));
    let turn = Arc::new(Barrier::new(2));
    let server_turn = turn.clone();
    scene.internet.raw_site(API, move |_, output| {
        let head = Response::new(200, "").with("content-type", "text/event-stream");
        head.with("transfer-encoding", "chunked").write_to(output)?;
        output.write_all(b"b\r\ndata: one\n\n\r\n")?;
        server_turn.wait();
        output.write_all(b"b\r\ndata: two\n\n\r\n0\r\n\r\n")
    });
    for client in [
        "curl -sSN https://api.test/events",
        r#"node -e 'for await (const piece of (await fetch("https://api.test/events")).body) process.stdout.write(piece)'"#,
        r#"python -uc 'import requests
for piece in requests.get("https://api.test/events", stream=True).iter_content(None): print(piece.decode(), end="")'"#,
    ] {
        let job = scene.start(client);
        assert!(!job.process.wait_for_stdout("data: one\n\n").contains("two"));
        job.search_memory();
        turn.wait();
        assert_eq!(job.wait().ok().stdout, "data: one\n\ndata: two\n\n");
        assert_eq!(scene.lent().len(), 1);
    }
}
