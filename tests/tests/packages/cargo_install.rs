use std::path::Path;
use std::process::Command;

use lend_tests::{Run, World, checkout, utf8};

use crate::support::{bare_world, build, build_directory, run_an_approved_request};

#[test]
fn cargo_installs_lend_from_a_git_url_without_node_or_gui_libraries() {
    let world = bare_world();
    let repository = build_directory().join("lend.git");
    let commit = commit_the_checkout(&world, &repository);

    // Cargo takes a git checkout's crates for unchanged, and would reuse those that it built from an earlier commit.
    build(Command::new(env!("CARGO")).args(["clean", "--workspace", "--target-dir"]).arg(build_directory()));

    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["install", "--locked", "--debug", "--git", &format!("file://{}", repository.display()), "lend"]);
    cargo.args(["--rev", commit.trim()]);
    cargo.arg("--root").arg(world.path("cargo")).arg("--target-dir").arg(build_directory());
    // The repository has no built pages, and pkg-config now finds no library, so the app's build would fail.
    build(cargo.env("PKG_CONFIG", "false"));

    run_an_approved_request(&world, &world.path("cargo/bin/lend"));
}

/// Uncommitted work is tested too. The same files give the same commit, which cargo has then fetched already.
fn commit_the_checkout(world: &World, repository: &Path) -> String {
    let _ = std::fs::remove_dir_all(repository);
    world.command("git", &["init", "--bare", utf8(repository)]).run().ok();
    for arguments in [&["add", "--all"][..], &["commit", "--message", "Snapshot"]] {
        let mut git = world.command("git", &["--git-dir", utf8(repository), "--work-tree", utf8(checkout())]);
        git.args(["-c", "user.name=Test", "-c", "user.email=test@lend.invalid"]).args(arguments);
        let dates = ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, "2020-01-01T00:00:00Z"));
        git.envs(dates).current_dir(checkout()).run().ok();
    }
    world.command("git", &["--git-dir", utf8(repository), "rev-parse", "HEAD"]).run().ok().stdout
}
