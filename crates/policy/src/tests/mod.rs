//! Policies are written as a person writes them, and programs are real files.

mod commands;
mod files;
mod keys;
mod mistakes;
mod properties;
mod services;
mod views;

use std::ffi::OsString;
use std::fmt::Display;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use lend_protocol::ssh::Fingerprint;
use tempfile::TempDir;

use crate::verdict::deciding_rule;
use crate::{CommandGrant, Lookup, Policy, PolicyError, Verdict};

/// A home directory with `bin` on its `PATH`.
struct Laptop {
    _directory: TempDir,
    home: PathBuf,
    path: OsString,
}

impl Laptop {
    fn with(programs: &[&str]) -> Self {
        let directory = TempDir::new().unwrap();
        let home = directory.path().canonicalize().unwrap();
        let laptop = Self { path: home.join("bin").into(), home, _directory: directory };
        for program in programs {
            laptop.file(&format!("bin/{program}"), "", 0o755);
        }
        laptop
    }

    fn file(&self, name: &str, contents: impl AsRef<[u8]>, mode: u32) -> PathBuf {
        let path = self.home.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        fs::set_permissions(&path, Permissions::from_mode(mode)).unwrap();
        path
    }

    fn link(&self, name: &str, target: &str) -> PathBuf {
        let path = self.home.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let _ = fs::remove_file(&path);
        symlink(self.home.join(target), &path).unwrap();
        path
    }

    fn lookup(&self) -> Lookup<'_> {
        Lookup { directory: &self.home, path: Some(&self.path) }
    }

    fn policy(&self, policy: impl Display) -> Policy {
        Policy::from_bytes(policy.to_string().as_bytes(), Path::new("p.json"), None, &self.home).unwrap()
    }

    fn judge(&self, policy: &Policy, line: &str) -> Verdict<CommandGrant> {
        self.judge_with_reason(policy, &words(line), "")
    }

    fn judge_with_reason(&self, policy: &Policy, args: &[String], reason: &str) -> Verdict<CommandGrant> {
        policy.commands.judge(args, reason, policy.commands.find(&args[0], &self.lookup()).as_ref())
    }

    fn grant(&self, policy: &Policy, line: &str) -> CommandGrant {
        match self.judge(policy, line) {
            Ok(permit) => permit.grant.clone(),
            Err(rejection) => panic!("{line}: {rejection:?}"),
        }
    }

    #[track_caller]
    fn expect(&self, policy: &Policy, cases: &[(&str, &str)]) {
        for (line, expected) in cases {
            assert_eq!(outcome(&self.judge(policy, line)), *expected, "{line}");
        }
    }
}

fn parse(text: impl AsRef<[u8]>) -> Result<Policy, PolicyError> {
    Policy::from_bytes(text.as_ref(), Path::new("p.json"), None, Path::new("/home/u"))
}

/// The approval or the refusal, and what decided.
fn outcome<G>(verdict: &Verdict<G>) -> String {
    let decider = deciding_rule(verdict).map_or("default".to_owned(), |place| place.to_string());
    match verdict {
        Ok(permit) => format!("{} by {decider}", permit.terms.requirement),
        Err(rejection) => format!("{} by {decider}", rejection.code),
    }
}

fn words(line: &str) -> Vec<String> {
    line.split(' ').map(str::to_owned).collect()
}

fn fingerprint(name: &str) -> Fingerprint {
    Fingerprint::of(name.as_bytes())
}
