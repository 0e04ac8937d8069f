//! Finds the `lend` to send to a remote.

use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, bail, ensure};
use lend_protocol::text::Text;

/// Relative to this program: in the macOS app, and in the Linux package.
const BUNDLED_CLIENTS: [&str; 2] = ["../Resources/clients", "../lib/lend/clients"];

/// What `uname -sm` prints.
pub struct System(pub Text);

impl System {
    /// The system and the processor as Rust names them, if Lend is released for them.
    fn released(&self) -> Option<(&'static str, &'static str)> {
        let (os, processor) = self.0.as_str().split_once(' ')?;
        let processor = match processor {
            "x86_64" | "amd64" => "x86_64",
            "aarch64" | "arm64" => "aarch64",
            _ => return None,
        };
        match os {
            "Linux" => Some(("linux", processor)),
            "Darwin" => Some(("macos", processor)),
            _ => None,
        }
    }

    /// Where a bundled client for it would be. Each is static, so either C library serves.
    fn bundled_clients(&self) -> Vec<String> {
        let Some(("linux", processor)) = self.released() else { return Vec::new() };
        let names =
            |directory| ["gnu", "musl"].map(|libc| format!("{directory}/lend-{processor}-unknown-linux-{libc}"));
        BUNDLED_CLIENTS.into_iter().flat_map(names).collect()
    }

    fn is_like_this_machine(&self) -> bool {
        let unreleased = self.0.as_str().eq_ignore_ascii_case(&format!("{OS} {ARCH}"));
        // The released macOS binary is universal.
        unreleased || self.released().is_some_and(|(os, processor)| os == OS && (processor == ARCH || os == "macos"))
    }

    pub fn advice(&self) -> String {
        let version = env!("CARGO_PKG_VERSION");
        match self.released() {
            Some(("linux", processor)) => {
                format!("Pass the release archive lend-{version}-{processor}-unknown-linux-gnu.tar.gz as --binary.")
            }
            Some(_) => "Pass Lend.app/Contents/MacOS/lend, from the macOS release, as --binary.".to_owned(),
            None => "No release is built for it: build lend for that system, and pass it as --binary.".to_owned(),
        }
    }
}

/// `lend` is the laptop's own.
pub fn open_suitable(system: &System, lend: &Path) -> anyhow::Result<File> {
    let this_program = lend.canonicalize()?;
    let mut clients = system.bundled_clients().into_iter().map(|client| this_program.with_file_name(client));
    match clients.find(|client| client.is_file()) {
        Some(client) => open(&client),
        None if system.is_like_this_machine() => open(&this_program),
        None => bail!("there is no lend here for {}. {}", system.0, system.advice()),
    }
}

/// Safari leaves a downloaded archive as a plain `.tar`.
pub fn open_named(path: &Path) -> anyhow::Result<File> {
    let file = open(path)?;
    if !path.extension().is_some_and(|extension| ["gz", "tgz", "tar"].iter().any(|archive| extension == *archive)) {
        return Ok(file);
    }
    let unpacked = tempfile::tempdir()?;
    let mut tar = Command::new("tar");
    let status =
        tar.arg("-xf").arg(path.canonicalize()?).arg("-C").arg(unpacked.path()).status().context("can't run tar")?;
    ensure!(status.success(), "{} isn't a whole archive. Download it again.", Text::path(path));
    let folders = fs::read_dir(&unpacked)?.flatten().map(|entry| entry.path());
    let mut candidates = [unpacked.path().to_owned()].into_iter().chain(folders).map(|folder| folder.join("lend"));
    let binary = candidates.find(|candidate| candidate.symlink_metadata().is_ok_and(|file| file.is_file()));
    // The open file outlives its directory.
    open(&binary.with_context(|| format!("{} holds no file named lend", Text::path(path)))?)
}

fn open(path: &Path) -> anyhow::Result<File> {
    let unreadable = || format!("can't read {}", Text::path(path));
    ensure!(path.metadata().with_context(unreadable)?.is_file(), "{} isn't a file", Text::path(path));
    File::open(path).with_context(unreadable)
}
