//! When the laptop reads a credential, and when it forgets it.

use lend_tests::web::Response;
use lend_tests::*;

use crate::scene::Scene;
use crate::ways::{Extension, Way, get};
use crate::{API, TOKEN, lease, service, sites};

#[test]
fn a_lease_reads_the_secret_once() {
    let scene = Scene::lending(json!([service(API, json!([{"approval": "prompt", "lease": lease()}]))]));
    sites::answer(&scene, API, "fine");
    scene.person.always_lease();
    scene
        .run("curl -sSf --no-progress-meter --parallel --parallel-immediate --parallel-max 8 'https://api.test/[1-40]'")
        .ok();
    let [_] = scene.prompts();
    assert_eq!((scene.lent().len(), scene.vault.count()), (40, 1));
}

#[test]
fn a_pause_a_reload_and_a_401_each_wipe_the_credential() {
    let scene = Scene::lending(json!([service(API, json!([{"approval": "none"}]))]));
    scene.internet.site(API, |visit| Response::new(visit.target[1..].parse().unwrap(), ""));
    let way = Extension::of(&scene);
    let reads_after_a_request = || {
        way.send(&get("/200")).whole();
        scene.vault.count()
    };
    assert_eq!([reads_after_a_request(), reads_after_a_request()], [1, 1]);
    scene.session.act("pause");
    scene.session.act("resume");
    assert_eq!(reads_after_a_request(), 2);
    scene.session.act("reload");
    assert_eq!(reads_after_a_request(), 3);
    assert_eq!(way.send(&get("/401")).whole().status, 401);
    assert_eq!((reads_after_a_request(), scene.lent().len()), (4, 6));
}

#[cfg(target_os = "linux")]
#[test]
fn a_screen_lock_wipes_a_credential_unless_its_lease_outlasts_the_lock() {
    let laptop = World::new();
    let logind = Logind::start(&Bus::system(&laptop));
    let ordinary = json!({"duration": "10m", "uses": 10, "scope": "rule"});
    let mut services = [(API, ordinary), ("away.test", lease())]
        .map(|(host, lease)| service(host, json!([{"approval": "prompt", "lease": lease}])));
    services[1]["credential"] = json!({"bearer": "another reference"});
    let scene = Scene::in_world(laptop, json!(services));
    let way = Extension::of(&scene);
    scene.person.always_lease();
    for host in [API, "away.test"] {
        sites::answer(&scene, host, "fine");
        way.send(&get("/").at(host)).whole();
    }
    logind.lock();
    scene.session.wait_for(|status| status.leases.len() == 1);
    scene.vault.open(1, "");
    scene.person.always_allow();
    way.send(&get("/").at("away.test")).whole();
    assert!(matches!(way.send(&get("/")).code(), Some("credentials" | "locked")));
    logind.unlock();
    eventually("the unlock", || (way.send(&get("/")).code() != Some("locked")).then_some(()));
    way.send(&get("/")).refused("credentials");
}

#[test]
fn a_programs_output_is_a_credential_unless_it_cannot_go_in_a_header() {
    let laptop = World::new();
    let login = Gate::new(&laptop, "login");
    let mut api = service(API, json!([{"approval": "none"}]));
    api["credential"] = json!({"bearer": {"run": [login.program(), "auth", "token"]}});
    let scene = Scene::in_world(laptop, json!([api]));
    sites::answer(&scene, API, "fine");
    let way = Extension::of(&scene);
    for (code, output) in [(0, String::new()), (0, "\n".into()), (0, format!("{TOKEN}\r\nX-A: b\n")), (1, TOKEN.into())]
    {
        login.open(code, &output);
        way.send(&get("/")).refused("credentials");
    }
    login.open(0, &format!("{TOKEN}\n"));
    way.send(&get("/")).whole();
    let [visit] = scene.lent().try_into().unwrap();
    assert!(sites::has_token(&visit) && login.runs()[0] == ["auth", "token"]);
}
