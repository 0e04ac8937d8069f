//! The search for a secret that ends every test, and proof that it can find one.

use std::path::Path;

use lend_tests::*;

use crate::scene::Scene;
use crate::{API, TOKEN, basic, service, sites};

/// Gathers what must hold no secret.
pub struct Search(World);

impl Search {
    pub fn new() -> Self {
        let search = Self(World::new());
        [TOKEN, &basic("x-access-token"), &basic("__token__")].iter().for_each(|secret| search.look_for(secret));
        search
    }

    pub fn look_for(&self, secret: &str) {
        self.0.append(self.0.root().join("secrets"), format!("{secret}\n"));
    }

    pub fn include(&self, name: &str, bytes: impl AsRef<[u8]>) {
        self.0.append(name, bytes);
    }

    /// The writable memory of a process and its descendants. Only Linux lets a test read it.
    pub fn include_memory(&self, pid: &str) {
        use std::os::unix::fs::FileExt;
        if !cfg!(target_os = "linux") {
            return;
        }
        let memory = std::fs::File::open(format!("/proc/{pid}/mem")).unwrap();
        for line in self.0.read(format!("/proc/{pid}/maps")).lines().filter(|line| line.contains(" rw")) {
            let [start, end] =
                [0, 1].map(|at| u64::from_str_radix(line.split(['-', ' ']).nth(at).unwrap(), 16).unwrap());
            let mut bytes = vec![0; (end - start) as usize];
            // A thread that ends takes its stack with it.
            if memory.read_exact_at(&mut bytes, start).is_ok() {
                self.include("memory", bytes);
            }
        }
        self.0.command("pgrep", &["-P", pid]).run().stdout.lines().for_each(|child| self.include_memory(child));
    }

    /// The names of the files that hold a secret, among those included and those under `directories`.
    pub fn run(&self, directories: &[&Path]) -> Vec<String> {
        let mut grep = self.0.command("grep", &["-rlaF", "-D", "skip", "-f", "../secrets", "."]);
        let found = grep.args(directories).env("LC_ALL", "C").run();
        assert!(found.code < 2, "{found:?}");
        found.stdout.lines().map(|path| path.rsplit('/').next().unwrap().to_owned()).collect()
    }
}

#[test]
fn the_search_finds_a_token_that_a_server_hands_over() {
    let mut scene = Scene::lending(json!([service(API, json!([{"approval": "none"}]))]));
    let minted = "minted_8HsV3kPq6WzY";
    sites::answer(&scene, API, minted);
    scene.search.look_for(minted);
    let gate = Gate::new(scene.remote(), "gate");
    let job = scene.start("kept=$(curl -sS https://api.test/mint); echo $kept >saved; echo $kept; gate; true");
    let held = gate.next_visitor();
    job.search_memory();
    held.release();
    job.wait().ok();

    let found = scene.search.run(&[scene.remote().root()]);
    let places = ["saved", "output", "received", "memory"];
    for place in &places[..if cfg!(target_os = "linux") { 4 } else { 3 }] {
        assert!(found.iter().any(|name| name.starts_with(place)), "{place} isn't among {found:?}");
    }
    scene.search = Search::new();
}
