//! What worked with release 0.1.0 still works. `0.1.0/` has the files that it wrote and the exchanges that it had.
//!
//! Never edit them. To pin another release, point `LEND_TEST_BINARIES` at its binaries and `LEND_RECORD_RELEASE` at a
//! new directory.

mod control;
mod files;
mod laptop;
mod policies;
mod transcript;
mod wire;

use lend_tests::*;

/// Stands for the home directory in the stored files.
const STORED_HOME: &str = "/home/me";

/// One of the release's files, moved to this world's home.
fn stored(world: &World, name: &str) -> String {
    world.read(checkout().join("tests/tests/release/0.1.0").join(name)).replace(STORED_HOME, utf8(&world.home()))
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}
