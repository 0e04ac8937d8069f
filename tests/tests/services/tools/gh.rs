//! The real gh, in its own checkout.

use lend_tests::*;

use super::presets;
use crate::scene::Scene;
use crate::{TOKEN, lease, noise, sites};

fn scene() -> Scene {
    let scene = Scene::lending(json!([{
        "name": "github", "hosts": ["github.test", "uploads.github.test"],
        "credential": {"bearer": "token"}, "variables": ["GH_ENTERPRISE_TOKEN"],
        "rules": [
            {"git": "fetch", "path": "/acme/*", "approval": "none"},
            {"git": "push", "path": "/acme/api", "refs": ["refs/heads/agent/**"], "approval": "prompt"},
            {"path": "/api/graphql", "graphql": "query", "approval": "none"},
            {"path": "/api/graphql", "graphql": "mutation", "fields": ["createPullRequest"], "approval": "prompt"},
            {"methods": ["GET"], "path": "/api/v3/**", "approval": "prompt", "lease": lease()},
            {"methods": ["POST"], "path": "/api/*/repos/acme/**", "approval": "prompt"},
        ],
    }]));
    sites::github(&scene);
    scene.run("git clone -q https://github.test/acme/api.git").ok();
    scene
}

/// Takes a lease wherever one is offered.
fn answer(scene: &Scene, script: &str, prompts: &[&[&str]]) -> Output {
    scene.person.answer_by_hand();
    let (asked, job) = (scene.person.count(), scene.start(script));
    for words in prompts {
        let prompt = words.iter().fold(scene.person.next_prompt(), |prompt, words| prompt.shows(words));
        if prompt.text.contains("lease") {
            prompt.lease()
        } else {
            prompt.allow()
        };
    }
    scene.person.always_deny();
    let output = job.wait().ok();
    assert_eq!(scene.person.count() - asked, prompts.len(), "{:#?}", scene.person.prompts());
    output
}

#[test]
fn gh_opens_a_pull_request_from_the_remotes_commits_and_checks_one_out() {
    let scene = scene();
    let commit = "cd api; git switch -qc agent/fix; git commit -q --allow-empty -m 'Retry uploads' -m 'They time out.'";
    answer(&scene, &format!("{commit}; git push -qu origin HEAD"), &[&["push to acme/api"]]);

    let write = ["run createPullRequest on github.test", "Retry uploads", "They time out.", "agent/fix"];
    answer(&scene, "cd api; gh pr create --fill", &[&["GET"], &write]).prints("/acme/api/pull/8");
    answer(&scene, "cd api; gh pr checkout 7; git branch --show-current", &[]).prints("agent/old");

    let visits = scene.lent();
    assert_eq!(visits.iter().filter(|visit| visit.text().contains("createPullRequest")).count(), 1);
    presets::assert_admits(&["github"], &visits);
}

#[test]
fn gh_uploads_the_remotes_file_and_calls_the_api() {
    let scene = scene();
    answer(&scene, "gh api repos/acme/api --jq .full_name", &[&["GET", "/repos/acme/api"]]).prints("acme/api");
    answer(&scene, "gh api repos/acme/api; gh api meta", &[]);
    answer(&scene, "gh api graphql -f query='{repository{id}}'", &[]);
    answer(&scene, "gh api repos/acme/api/issues -f title=Flaky", &[&["POST", "/issues", "Flaky"]]).prints("8");

    let file = noise(2 << 20);
    scene.remote().file("api/app.tgz", &file);
    answer(&scene, "cd api; gh release upload v1 app.tgz", &[&["POST", "uploads.github.test", "name=app.tgz"]]);
    let visits = scene.lent();
    assert!(visits.last().unwrap().body == file);
    presets::assert_admits(&["github"], &visits);
}

#[test]
fn gh_shows_why_it_was_refused() {
    let scene = scene();
    scene.internet.take_visits();
    scene.run("gh api -X DELETE repos/acme/api").fails().says("policy");
    scene.run("gh api graphql -f query='mutation{deleteRepository{id}}'").fails().says("policy");
    scene.person.always_deny();
    scene.run("gh api repos/acme/api").fails().says("denied");
    assert!(scene.internet.visits().is_empty());
}

#[test]
fn the_preset_takes_the_laptops_login_from_a_clone_to_a_pull_request() {
    let scene = Scene::lending(json!([]));
    let login = Gate::new(&scene.laptop, "gh");
    login.open(0, &format!("{TOKEN}\n"));
    scene.allow(&["--service", "github", "--approval", "prompt"]);
    scene.amend_policy(|policy| {
        let rules = policy["services"].as_array_mut().unwrap().iter_mut().map(|service| &mut service["rules"]);
        let leases = rules.flat_map(|rules| rules.as_array_mut().unwrap()).filter_map(|rule| rule.get_mut("lease"));
        // There is no screen to track.
        leases.for_each(|lease| lease["while_locked"] = json!(true));
    });
    sites::github_com(&scene);

    answer(&scene, "git clone -q https://github.com/acme/api", &[&["fetch", "acme/api"]]);
    let commit = "cd api; git switch -qc fix; git commit -q --allow-empty -m 'Retry uploads'";
    answer(&scene, &format!("{commit}; git push -qu origin HEAD"), &[&["push to acme/api", "refs/heads/fix"]]);
    let write = ["run createPullRequest on api.github.com", "Retry uploads"];
    answer(&scene, "cd api; gh pr create --fill", &[&["repository"], &write]).prints("/pull/8");
    answer(&scene, "cd api; gh pr checkout 7", &[]);

    scene.internet.take_visits();
    scene.run("gh api -X POST repos/acme/api/actions/runners/registration-token").fails().says("denies");
    assert!(scene.internet.visits().is_empty());
    assert_eq!(scene.vault.count(), 0);
}
