//! The real npm, pip and twine.

use lend_tests::web::Route;
use lend_tests::*;

use super::presets;
use crate::scene::Scene;
use crate::sites::{self, has_token};
use crate::{lease, service};

fn npm_scene() -> Scene {
    let mut npm = service(
        "npm.test",
        json!([
            {"methods": ["GET"], "path": "/-/whoami", "approval": "none"},
            {"methods": ["GET"], "path": "/@acme%2F*", "approval": "none"},
            {"methods": ["GET"], "path": "/@acme/**", "approval": "none"},
            {"methods": ["PUT"], "path": "/@acme%2F*", "approval": "prompt"},
        ]),
    );
    npm["variables"] = json!(["NPM_TOKEN"]);
    let scene = Scene::lending(json!([npm]));
    sites::npm(&scene);
    scene.remote().file("app/package.json", json!({"name": "@acme/app", "version": "1.2.3"}).to_string());
    scene
}

#[test]
fn npm_installs_a_private_package_through_the_laptop_and_a_public_one_without() {
    let scene = npm_scene();
    let script = r#"cd app; npm install @acme/private public; node -p 'require("@acme/private") + require("public")'"#;
    scene.run(script).ok().prints("@acme/privatepublic");
    let (private, public): (Vec<_>, Vec<_>) =
        scene.internet.visits().into_iter().partition(|visit| visit.target.contains("@acme"));
    assert!(private.len() >= 2 && private.iter().all(|visit| visit.route == Route::Laptop && has_token(visit)));
    assert!(public.len() >= 2 && public.iter().all(|visit| visit.route == Route::Remote));
    assert!(public.iter().all(|visit| visit.headers.get("authorization").is_none()));
    assert_eq!(scene.remote().read(".npmrc"), "registry=https://npm.test/\nfetch-retries=0\n");
    presets::assert_admits(&["npm", "--scope", "@acme"], &private);
}

#[test]
fn npm_publishes_after_one_prompt_and_shows_a_denial() {
    let scene = npm_scene();
    scene.run("cd app; npm whoami; npm publish").ok().prints("ada").prints("+ @acme/app@1.2.3");
    let [prompt] = scene.prompts();
    assert!(prompt.contains("PUT") && prompt.contains("1.2.3"), "{prompt}");
    let visits = scene.lent();
    assert_eq!(visits.iter().filter(|visit| visit.method == "PUT" && visit.text().contains("_attachments")).count(), 1);
    presets::assert_admits(&["npm", "--scope", "@acme"], &visits);

    scene.person.always_deny();
    scene.run("cd app; npm publish").fails().says("denied this");
    assert!(scene.internet.visits().iter().all(|visit| visit.method != "PUT"));
}

#[test]
fn pip_installs_from_a_private_index_and_twine_uploads_to_it() {
    let scene = Scene::lending(json!([{
        "name": "pypi", "hosts": ["pypi.test"], "variables": ["TWINE_USERNAME", "TWINE_PASSWORD"],
        "credential": {"basic": {"user": "__token__", "password": "token"}},
        "rules": [
            {"methods": ["GET"], "approval": "prompt", "lease": lease()},
            {"methods": ["POST"], "path": "/legacy/", "approval": "prompt"},
        ],
    }]));
    let wheel = sites::pypi(&scene);
    scene.person.always_lease();
    scene.run("pip install -q --target site widget; python site/widget.py").ok().prints("the widget");
    let [_] = scene.prompts();
    assert_eq!((scene.lent().len(), scene.vault.count()), (2, 1));

    scene.person.always_allow();
    scene.remote().file("dist/widget-1.0-py3-none-any.whl", &wheel);
    scene.run("twine upload --non-interactive dist/*").ok();
    let ([prompt], visits) = (scene.prompts(), scene.lent());
    assert!(prompt.contains("POST") && prompt.contains("/legacy/"), "{prompt}");
    assert!(visits.len() == 1 && visits[0].body.windows(wheel.len()).any(|bytes| bytes == wheel));
    presets::assert_admits(&["pypi"], &visits);
}
