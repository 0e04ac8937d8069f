//! What the server gets, what the person is shown, and what a lease covers.

use lend_tests::web::{Response, Route};
use lend_tests::*;

use crate::scene::Scene;
use crate::ways::{Extension, Request, Way, both, get, post};
use crate::{API, PLACEHOLDER, TOKEN, service, sites};

#[test]
fn a_credential_goes_in_its_own_header_and_the_requesters_never_pass() {
    let mut keyed = service("keyed.test", json!([{"approval": "none"}]));
    keyed["credential"] = json!({"header": {"name": "X-Api-Key", "value": "token"}});
    let scene = Scene::lending(json!([service(API, json!([{"approval": "none"}])), keyed]));
    [API, "keyed.test"].iter().for_each(|host| sites::answer(&scene, host, "fine"));
    let dropped = ["Cookie", "Proxy-Authorization", "Keep-Alive", "TE", "X-Hop"];
    let request = dropped.iter().fold(post("/a", "text/plain", PLACEHOLDER), |request, name| request.with(name, "x"));
    let request = request.with("Connection", "X-Hop").with("Accept-Encoding", "gzip").with("X-Kept", "yes");
    for way in both(&scene) {
        way.send(&request.clone().with("Authorization", "Bearer mine")).whole();
        way.send(&get("/a").with("X-Api-Key", "mine").with("Authorization", "mine").at("keyed.test")).whole();
        let [bearer, keyed] = scene.lent().try_into().unwrap();
        assert_eq!(bearer.headers.all("authorization"), [format!("Bearer {TOKEN}")]);
        assert!(dropped.iter().all(|name| bearer.headers.get(&name.to_lowercase()).is_none()), "{bearer:?}");
        assert_eq!(bearer.headers.all("accept-encoding"), ["identity"]);
        assert_eq!((bearer.headers.get("x-kept"), bearer.text().as_str()), (Some("yes"), PLACEHOLDER));
        assert_eq!((keyed.headers.all("x-api-key"), keyed.headers.get("authorization")), (vec![TOKEN], None));
    }
    Extension::of(&scene).send(&get("/a").with("Host", "other.test")).whole();
    assert_eq!(scene.lent()[0].headers.all("host"), [API]);
}

#[test]
fn nothing_is_read_or_sent_before_the_person_has_seen_the_request() {
    let scene = Scene::lending(json!([service(API, json!([{"approval": "prompt"}]))]));
    sites::answer(&scene, API, "fine");
    scene.person.answer_by_hand();
    let body = format!("first words{}last words", " and so on".repeat(4000));
    let request = post("/notes?draft=1", "text/plain", body.clone()).with("X-Team", "web");
    let mut client = Extension::of(&scene).begin(&request, None);
    let prompt = scene.person.next_prompt().shows("agent-vm").shows("POST").shows("https://api.test/notes?draft=1");
    let prompt = prompt.shows("x-team").shows("first words").shows("more");
    assert!(!prompt.text.contains("last words"));
    assert_eq!((scene.vault.count(), scene.internet.visits().len()), (0, 0));
    prompt.allow();
    Extension::answer(&mut client).whole();
    assert_eq!(scene.lent()[0].text(), body);
}

#[test]
fn an_exact_lease_covers_only_the_same_request() {
    let lease = json!({"duration": "10m", "uses": 10, "scope": "exact", "while_locked": true});
    let scene = Scene::lending(json!([service(API, json!([{"approval": "prompt", "lease": lease}]))]));
    sites::answer(&scene, API, "fine");
    let (way, request) = (Extension::of(&scene), post("/a?b=1", "text/plain", "body"));
    scene.person.always_lease();
    way.send(&request).whole();
    scene.person.always_deny();
    way.send(&request).whole();
    let [offer] = scene.prompts();
    for other in [
        Request { method: "PUT".into(), ..request.clone() },
        Request { target: "/a?b=2".into(), ..request.clone() },
        Request { body: "Body".into(), ..request.clone() },
        request.clone().with("X-Team", "web"),
    ] {
        way.send(&other).refused("denied");
        let [_] = scene.prompts();
    }
    way.send(&Request { body: vec![b'a'; (32 << 10) + 1], ..request }).refused("denied");
    let [too_long] = scene.prompts();
    assert!(offer.contains("10 min") && !too_long.contains("10 min"), "{offer}");
}

#[test]
fn a_redirect_is_the_clients_to_follow_and_is_judged_anew() {
    let rules = json!([{"path": "/**", "approval": "none"}, {"path": "/admin", "approval": "deny"}]);
    let scene = Scene::lending(json!([service(API, rules)]));
    scene.internet.site(API, |visit| Response::new(302, "").with("location", visit.query()));
    sites::answer(&scene, "other.test", "elsewhere");
    scene.run("curl -sSL https://api.test/go?https://other.test/file").ok().prints("elsewhere");
    let [first, second] = scene.internet.take_visits().try_into().unwrap();
    assert_eq!((first.route, second.route, second.headers.get("authorization")), (Route::Laptop, Route::Remote, None));

    scene.run("curl -sSLi https://api.test/go?/admin").ok().prints("403").prints("not-allowed");
    assert_eq!(Extension::of(&scene).send(&get("/go?https://other.test/file")).whole().status, 302);
    assert!(scene.internet.visits().iter().all(|visit| visit.path() == "/go"));
}

#[test]
fn a_host_has_one_service_and_gets_only_its_credential() {
    let lend = |name: &str, host: &str| {
        let credential = json!({"header": {"name": name, "value": "token"}});
        json!({"name": name, "hosts": [host], "credential": credential, "rules": [{"approval": "none"}]})
    };
    let services = [lend("wide", "*.corp.test"), lend("narrow", "*.eu.corp.test"), lend("exact", "a.eu.corp.test")];
    let scene = Scene::lending(json!(services));
    for way in both(&scene) {
        for (host, owner) in [("a.b.corp.test", "wide"), ("b.eu.corp.test", "narrow"), ("a.eu.corp.test", "exact")] {
            sites::answer(&scene, host, "fine");
            way.send(&get("/").at(host)).whole();
            let [visit] = scene.lent().try_into().unwrap();
            let filled = visit.headers.0.iter().filter(|(_, value)| value == TOKEN).map(|(name, _)| name);
            assert_eq!(filled.collect::<Vec<_>>(), [owner]);
        }
    }
    for host in ["corp.test", "acorp.test"] {
        Extension::of(&scene).send(&get("/").at(host)).refused("not-allowed");
    }
}

#[test]
fn one_line_lends_any_api() {
    let scene = Scene::lending(json!([]));
    sites::answer(&scene, API, "fine");
    scene.allow(&["--url", "https://api.test/v1/**", "--method", "GET", "--secret", "token", "--approval", "prompt"]);
    scene
        .run("curl -sS https://api.test/v1/items https://api.test/v2/items; curl -sS -d a https://api.test/v1/items")
        .ok();
    let ([_], [visit]) = (scene.prompts(), scene.lent().try_into().unwrap());
    assert!(sites::has_token(&visit) && (visit.method.as_str(), visit.path()) == ("GET", "/v1/items"), "{visit:?}");
}
