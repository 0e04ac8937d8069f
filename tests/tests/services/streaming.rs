//! Bodies pass as they come.

use lend_tests::web::Response;
use lend_tests::*;

use crate::scene::Scene;
use crate::ways::{Proxy, get, post};
use crate::{API, noise, service};

fn scene() -> Scene {
    Scene::lending(json!([service(API, json!([{"approval": "none"}]))]))
}

#[test]
fn a_large_body_passes_whole_each_way_with_or_without_a_length() {
    let scene = scene();
    scene.internet.site(API, |visit| Response::new(200, visit.body.clone()));
    scene.remote().file("sent", noise(5 << 20));
    let upload = |source: &str| format!("curl -sS -T {source} https://api.test/a | cmp - sent");
    scene.run(&format!("{}; {}", upload("sent"), upload("- <sent"))).ok();
    let [sized, chunked] = scene.lent().try_into().unwrap();
    assert!(sized.headers.get("content-length").is_some() && chunked.headers.get("transfer-encoding").is_some());
}

#[test]
fn a_client_that_expects_100_gets_it_and_both_connections_are_kept() {
    let scene = scene();
    scene.internet.site(API, |visit| Response::new(200, visit.body.clone()));
    let proxy = Proxy::start(&scene);
    let mut connection = proxy.connect(API);
    let head = post("/a", "text/plain", "").with("Expect", "100-continue").head(Some(5));
    assert_eq!(connection.call(head).unwrap().status, 100);
    assert_eq!(connection.call("Hello").unwrap().text(), "Hello");
    assert_eq!(connection.call(get("/a/../b").head(Some(0))).unwrap().status, 403);
    assert_eq!(connection.call(get("/b").head(Some(0))).unwrap().status, 200);
    let [first, second] = scene.lent().try_into().unwrap();
    assert_eq!(first.port, second.port);
}
