//! What the program is told: where the proxy is, whom to trust, and what stands in for each token.

use std::collections::HashMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{env, io};

use lend_http::{PLACEHOLDER, Routes};
use tempfile::TempDir;
use tokio::process::Command;

use crate::options::set_variable;

/// Each variable that names a tool's roots, and then those that the tool reads when it is unset.
const BUNDLES: [&[&str]; 7] = [
    &["SSL_CERT_FILE"],
    &["CURL_CA_BUNDLE"],
    &["GIT_SSL_CAINFO"],
    &["CARGO_HTTP_CAINFO"],
    &["REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"],
    &["AWS_CA_BUNDLE", "REQUESTS_CA_BUNDLE"],
    &["PIP_CERT", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"],
];
/// This one adds to the tool's roots. The others replace them.
const NODE_ROOTS: &str = "NODE_EXTRA_CA_CERTS";

/// The file of roots, if any, that each variable's tool trusts without Lend.
pub struct Trust(Vec<(&'static str, Option<PathBuf>)>);

impl Trust {
    pub async fn find() -> Self {
        let (system, git) = (openssl_probe::probe().cert_file, git_roots().await);
        let bundles = BUNDLES.map(|names| {
            let configured = git.clone().filter(|_| names[0] == "GIT_SSL_CAINFO");
            (
                names[0],
                names
                    .iter()
                    .copied()
                    .find_map(set_variable)
                    .map(PathBuf::from)
                    .or(configured)
                    .or_else(|| system.clone()),
            )
        });
        Self(bundles.into_iter().chain([(NODE_ROOTS, set_variable(NODE_ROOTS).map(PathBuf::from))]).collect())
    }

    pub fn files(&self) -> Vec<PathBuf> {
        let mut files: Vec<_> = self.0.iter().filter_map(|(_, file)| file.clone()).collect();
        files.sort();
        files.dedup();
        files
    }

    /// Points each variable at a copy of its roots that has `certificate` too.
    pub fn extend(&self, command: &mut Command, certificate: &str, directory: &Path) -> io::Result<()> {
        let mut copies = HashMap::new();
        for (variable, file) in &self.0 {
            if !copies.contains_key(file) {
                let copy = directory.join(format!("roots-{}.pem", copies.len()));
                let roots = file.iter().flat_map(fs::read).next().unwrap_or_default();
                fs::write(&copy, [&roots[..], b"\n", certificate.as_bytes()].concat())?;
                copies.insert(file, copy);
            }
            command.env(variable, &copies[file]);
        }
        Ok(())
    }
}

/// Git's variable overrides its settings, so roots that are named there have to be carried over.
async fn git_roots() -> Option<PathBuf> {
    let mut git = Command::new("git");
    git.args(["config", "--type=path", "--get", "http.sslCAInfo"]).stdin(Stdio::null());
    let output = git.output().await.ok()?;
    let path = String::from_utf8(output.stdout).ok()?;
    Some(path.strip_suffix('\n')?.into())
}

pub fn private_directory() -> io::Result<TempDir> {
    tempfile::Builder::new().prefix("lend-use-").permissions(Permissions::from_mode(0o700)).tempdir()
}

pub fn set_placeholders(command: &mut Command, routes: &Routes) {
    for service in &routes.services {
        for name in &service.variables {
            command.env(name, PLACEHOLDER);
        }
        if service.is_aws && set_variable("AWS_ACCESS_KEY_ID").is_none() {
            command.env("AWS_ACCESS_KEY_ID", PLACEHOLDER).env("AWS_SECRET_ACCESS_KEY", PLACEHOLDER);
        }
    }
}

/// A host in `NO_PROXY` would never reach Lend, so an entry that covers a lent host is left out. The proxy itself
/// still heeds it, for what goes out from this machine.
pub fn set_proxy(command: &mut Command, url: &str, routes: &Routes) {
    command.env("HTTPS_PROXY", url).env("https_proxy", url).env("NODE_USE_ENV_PROXY", "1");
    let hosts: Vec<_> = routes.services.iter().flat_map(|service| &service.hosts).map(ToString::to_string).collect();
    for name in ["NO_PROXY", "no_proxy"] {
        if let Ok(list) = env::var(name) {
            let kept = list.split(',').filter(|entry| !hosts.iter().any(|host| overlaps(entry, host)));
            command.env(name, kept.collect::<Vec<_>>().join(","));
        }
    }
}

fn overlaps(entry: &str, lent: &str) -> bool {
    let domain = |text: &str| {
        let name = text.trim().trim_start_matches(['*', '.']).split(':').next().unwrap_or_default();
        format!(".{}", name.to_ascii_lowercase())
    };
    entry.trim() == "*"
        || domain(lent).ends_with(&domain(entry))
        || (lent.starts_with('*') && domain(entry).ends_with(&domain(lent)))
}

#[cfg(test)]
mod tests {
    use super::overlaps;

    #[test]
    fn only_an_entry_that_covers_a_lent_host_overlaps() {
        for entry in ["*", "git.corp.test", " .Corp.test", "*.corp.test", "corp.test:443"] {
            assert!(overlaps(entry, "git.corp.test:8443"), "{entry}");
        }
        for entry in ["", "localhost", "::1", "orp.test", "a.git.corp.test"] {
            assert!(!overlaps(entry, "git.corp.test"), "{entry}");
        }
        assert!(overlaps("a.corp.test", "*.corp.test"));
    }
}
