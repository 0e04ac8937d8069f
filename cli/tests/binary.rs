//! Cargo builds a package's binaries only for that package's own integration tests. This one makes each
//! `cargo nextest run --workspace` build `lend`, so that the whole-product tests never meet a stale one.

use std::process::Command;

#[test]
fn the_binary_is_built_with_the_tests() {
    let output = Command::new(env!("CARGO_BIN_EXE_lend")).arg("--version").output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), concat!("lend ", env!("CARGO_PKG_VERSION"), "\n"));
}
