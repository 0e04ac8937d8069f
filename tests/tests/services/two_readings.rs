//! A request that a server might read differently from the policy is refused, however it comes.

use lend_tests::*;

use crate::scene::Scene;
use crate::ways::{Extension, Request, Way, both, get, post, request};
use crate::{API, PLACEHOLDER, service, sites};

const FORM: &str = "application/x-www-form-urlencoded";

fn scene(rules: Value) -> Scene {
    let scene = Scene::lending(json!([service(API, rules)]));
    sites::answer(&scene, API, "fine");
    scene
}

/// Each way refuses all of these, sends none of them anywhere, and then serves `good`.
#[track_caller]
pub fn assert_refuses(scene: &Scene, code: &str, requests: &[Request], good: &Request) {
    for way in both(scene) {
        for request in requests {
            let answer = way.send(request);
            assert_eq!(answer.code(), Some(code), "{request:?} got {answer:?}");
            assert!(scene.internet.visits().is_empty(), "{request:?} was sent");
        }
        assert_eq!(way.send(good).whole().status, 200);
        assert_eq!(scene.lent().len(), 1);
    }
}

#[test]
fn a_path_with_two_readings_is_refused() {
    let targets = [
        "/a/../b",
        "/a/./b",
        "/a/..",
        "/a/%2e%2e/b",
        "/a/%2E./b",
        "/a/%2e/b",
        "/a/..%2Fb",
        "/a%2f..%2fb",
        "/a/%252e%252e/b",
        "/a/%c0%ae%c0%ae/b",
        "/a\\b",
        "/a%5Cb",
        "/a//b",
        "//a",
        "/a;b",
        "/a/..;/b",
        "/a/..%3B/b",
        "/a%00b",
        "/a%zz",
    ];
    let scene = scene(json!([{"approval": "none"}]));
    assert_refuses(&scene, "invalid", &targets.map(get), &get("/@acme%2Fwidget/v1..2/.well-known"));
}

#[test]
fn an_override_of_the_method_or_url_is_refused() {
    let headers = ["X-HTTP-Method-Override", "X-HTTP-Method", "X-Method-Override", "X_HTTP_METHOD_OVERRIDE"];
    let mut requests = headers.map(|name| request("POST", "/a").with(name, "DELETE")).to_vec();
    requests.extend(["X-Original-URL", "X-Rewrite-URL"].map(|name| get("/a").with(name, "/admin")));
    requests.extend([
        request("POST", "/a?_method=DELETE"),
        request("POST", "/a?b=c&%5Fmethod=DELETE"),
        post("/a", FORM, "b=c&_method=DELETE"),
        post("/a", "application/json", r#"{"_method": "DELETE"}"#),
        post(
            "/a",
            "multipart/form-data; boundary=b",
            "--b\r\nContent-Disposition: form-data; name=\"_method\"\r\n\r\nDELETE\r\n--b--\r\n",
        ),
        request("TRACE", "/a"),
        request("CONNECT", "/a"),
    ]);
    let scene = scene(json!([{"approval": "none"}]));
    assert_refuses(&scene, "invalid", &requests, &post("/a", FORM, "payment_method=card"));
}

#[test]
fn an_override_late_in_a_long_form_never_arrives() {
    let scene = scene(json!([{"approval": "none"}]));
    for way in both(&scene) {
        way.send(&post("/a", FORM, format!("b={}&_method=DELETE", "c".repeat(3 << 20)))).refused("invalid");
    }
    assert!(scene.internet.visits().iter().all(|visit| !visit.is_whole));
}

#[test]
fn a_repeat_of_what_decides_is_refused() {
    let scene = scene(json!([{"query": ["state=open", "page"], "headers": ["x-team=web"], "approval": "none"}]));
    let good = get("/a?state=open&page=2").with("X-Team", "web");
    let repeats = [
        get("/a?state=open&state=open"),
        get("/a.git/info/refs?service=git-upload-pack&service=git-receive-pack"),
        post("/a", "application/json", "{}").with("Content-Type", FORM),
    ];
    assert_refuses(&scene, "invalid", &repeats, &good);
    let unlisted = [get("/a?state=closed"), get("/a?sudo=root"), get("/a").with("Sudo", "root")];
    assert_refuses(&scene, "flag-not-allowed", &unlisted, &good);
}

#[test]
fn a_deny_holds_in_any_spelling() {
    let scene = scene(json!([{"approval": "none"}, {"path": "/user/keys", "approval": "deny"}]));
    let spellings = ["/user/keys", "/USER/Keys", "/user%2Fkeys", "/user%2fkeys", "/user/keys/", "/user/%6beys?a=b"];
    assert_refuses(&scene, "not-allowed", &spellings.map(get), &get("/user/keyboards"));
}

#[test]
fn the_placeholder_goes_nowhere_without_a_rule() {
    let scene = scene(json!([{"path": "/a", "approval": "none"}]));
    let requests = [
        get("/b").with("Authorization", &format!("Bearer {PLACEHOLDER}")),
        get("/b").with("Private-Token", PLACEHOLDER),
        get(&format!("/b?token={PLACEHOLDER}")),
    ];
    assert_refuses(&scene, "not-allowed", &requests, &get("/a"));
}

#[test]
fn the_extension_sends_only_to_a_lent_host_over_https() {
    let scene = scene(json!([{"approval": "none"}]));
    sites::answer(&scene, "other.test", "not lent");
    let urls = [
        "https://other.test/",
        "https://api.test:444/",
        "https://api.test.other.test/",
        "https://api.test@other.test/",
        "https://other.test#@api.test/",
        "https://other.test\\@api.test/",
        "http://api.test/",
        "https://api.test/a HTTP/1.1\r\nHost: other.test\r\n\r\nGET /b",
        "/a",
    ];
    let mut heads = urls.map(|url| json!({"method": "GET", "url": url, "length": 0}).to_string()).to_vec();
    heads.push(r#"{"method": "GET", "url": "https://api.test/a", "url": "https://api.test/b", "length": 0}"#.into());
    for head in heads {
        let mut client = Client::connect(&scene.socket);
        client.send(&payload::extension(crate::ways::EXTENSION, &head));
        client.send(&[242]);
        assert!(matches!(Extension::answer(&mut client).code(), Some("invalid" | "not-allowed")), "{head}");
    }
    for request in [get("/a").with("X-A", "b\r\nX-C: d"), get("/a").with("X A", "b"), request("GET /b", "/a")] {
        Extension::of(&scene).send(&request).refused("invalid");
    }
    assert_eq!((scene.internet.visits().len(), scene.vault.count()), (0, 0));
}

#[test]
fn what_would_take_far_more_memory_than_its_size_is_refused() {
    let scene = scene(json!([{"path": "/graphql", "graphql": "query", "approval": "none"}, {"approval": "none"}]));
    let query = json!({"query": "{a}", "variables": {"v": vec![json!({"": 0}); 5000]}}).to_string();
    let requests =
        [get(&"/a".repeat(129)), get(&format!("/{}", "a%2F".repeat(129))), post("/graphql", "application/json", query)];
    assert_refuses(&scene, "invalid", &requests, &get(&"/a".repeat(128)));
}
