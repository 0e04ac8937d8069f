//! How a Linux release of `lend` is linked, so that it starts quickly and maps little of itself.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=code-order.txt");
    // Whoever chooses how to link is left to it. Mold and gold can't read the script.
    let has_own_linker = env::var_os("RUSTC_LINKER").is_some() || env::var("CARGO_ENCODED_RUSTFLAGS")?.contains("link");
    if env::var("CARGO_CFG_TARGET_OS")? != "linux" || env::var("PROFILE")? != "release" || has_own_linker {
        return Ok(());
    }
    let script = Path::new(&env::var("OUT_DIR")?).join("code-order.ld");
    fs::write(&script, side_by_side(&fs::read_to_string("code-order.txt")?)?)?;
    println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    if env::var("CARGO_CFG_TARGET_ENV")? == "gnu" {
        // The unwinder, which would be one more shared library to load for each command.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
    Ok(())
}

/// A linker script that gathers the functions whose names start like one of these lines.
///
/// The kernel maps a program in large pieces. Scattered, the third of `lend` that a session runs would map nearly all.
fn side_by_side(names: &str) -> Result<String, String> {
    // First what has no Rust name: `main`, and ring's C and assembly.
    let mut sections = "*(.text .text.[!_u]*)\n".to_owned();
    for name in names.lines() {
        if !name.starts_with('_') || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_$.*".contains(&byte)) {
            return Err(format!("code-order.txt has a line that isn't the start of a symbol: {name:?}"));
        }
        sections += &format!("*(.text.{name}* .text.unlikely.{name}*)\n");
    }
    Ok(format!("SECTIONS {{ .text.hot : {{\n{sections}}} }} INSERT BEFORE .text;\n"))
}
