//! What the real tools sent to the test's sites is put to the presets, under the real sites' names. Nothing is sent.

use lend_tests::web::Visit;
use lend_tests::*;

/// `preset` is what follows `lend allow --service`.
#[track_caller]
pub fn assert_admits(preset: &[&str], visits: &[Visit]) {
    let world = World::new();
    world.policy(json!({"secret_reader": which("false")}));
    world.lend(&["allow", "--secret", "token", "--service"]).args(preset).run().ok();
    assert!(!visits.is_empty());
    for visit in visits {
        let mut explain = world.lend(&["explain", "--url", &real_url(visit), "--method", &visit.method]);
        if !visit.body.is_empty() {
            explain.arg("--body").arg(world.file("body", &visit.body));
        }
        explain.args(visit.headers.get("content-type").map(|kind| format!("--header=Content-Type: {kind}")));
        explain.run().ok();
    }
}

fn real_url(visit: &Visit) -> String {
    let url = format!("{}{}", visit.host, visit.target);
    let sites = [
        ("github.test/api/v3/", "api.github.com/"),
        ("github.test/api/", "api.github.com/"),
        ("github.test/", "github.com/"),
        ("uploads.github.test/api/uploads/", "uploads.github.com/"),
        ("npm.test/", "registry.npmjs.org/"),
        ("pypi.test/", "upload.pypi.org/"),
        ("s3.aws.test/", "s3.us-east-1.amazonaws.com/"),
        ("sts.aws.test/", "sts.us-east-1.amazonaws.com/"),
    ];
    sites.iter().find_map(|(test, real)| Some(format!("https://{real}{}", url.strip_prefix(test)?))).unwrap()
}
