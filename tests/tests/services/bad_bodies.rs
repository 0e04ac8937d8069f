//! A body that isn't what its head said never reaches a server as a whole request.

use lend_tests::*;

use crate::scene::Scene;
use crate::ways::{Extension, Proxy, Way, get, post};
use crate::{API, noise, service, sites};

fn scene() -> Scene {
    let scene = Scene::lending(json!([service(API, json!([{"approval": "none"}]))]));
    sites::answer(&scene, API, "fine");
    scene
}

#[track_caller]
fn assert_only_the_next_request_arrives(scene: &Scene, way: &dyn Way) {
    way.send(&get("/next")).whole();
    let whole: Vec<_> = scene.lent().into_iter().filter(|visit| visit.is_whole).map(|visit| visit.target).collect();
    assert_eq!(whole, ["/next"]);
}

#[test]
fn the_extension_refuses_a_body_of_another_length() {
    let scene = scene();
    let way = Extension::of(&scene);
    for (sent, claimed) in [(5, 6), (0, 1), (6, 5), (1, 0), (2 << 20, (2 << 20) + 1), ((2 << 20) + 1, 2 << 20)] {
        let mut client = way.begin(&post("/a", "application/zip", noise(sent)), Some(claimed));
        Extension::answer(&mut client).refused("invalid");
        assert_only_the_next_request_arrives(&scene, &way);
    }
}

#[test]
fn a_requester_that_leaves_in_the_middle_of_a_body_has_not_ended_it() {
    let scene = scene();
    let (request, part) = (post("/a", "application/zip", ""), noise(2 << 20));
    for length in [Some(3 << 20), None] {
        let mut client = Client::connect(&scene.socket);
        client.send(&request.frame(length));
        part.chunks(32 << 10).for_each(|piece| client.send(&[&[241], piece].concat()));
        scene.internet.wait_for_visits(1);
        drop(client);
        scene.wait_until_idle();
        assert_only_the_next_request_arrives(&scene, &Extension::of(&scene));

        let proxy = Proxy::start(&scene);
        let mut connection = proxy.connect(API);
        let chunk_size = if length.is_none() { "300000\r\n" } else { "" };
        connection.send([request.head(length).as_bytes(), chunk_size.as_bytes(), &part].concat()).unwrap();
        scene.internet.wait_for_visits(1);
        connection.finish().unwrap();
        assert!(connection.head().ok().is_none_or(|reply| reply.status >= 400));
        scene.wait_until_idle();
        assert_only_the_next_request_arrives(&scene, &proxy);
    }
}

#[test]
fn a_request_framed_in_two_ways_carries_no_second_one() {
    let scene = scene();
    let proxy = Proxy::start(&scene);
    let lengths = post("/a", "text/plain", "").with("Content-Length", "1").head(Some(2)) + "ab";
    assert_eq!(proxy.connect(API).call(lengths).unwrap().status, 400);
    assert_only_the_next_request_arrives(&scene, &proxy);

    let inner = "0\r\n\r\nGET /second HTTP/1.1\r\nHost: api.test\r\n\r\n";
    let request = post("/a", "text/plain", inner).with("Content-Length", "0").with("Transfer-Encoding", "chunked");
    let extension = Extension::of(&scene);
    extension.send(&request).refused("invalid");
    assert_only_the_next_request_arrives(&scene, &extension);
}
