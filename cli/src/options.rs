//! Options that several subcommands share. Each comes from its flag, else its variable, else
//! `settings.json`, else a default.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use lend_daemon::{Locations, ReviewMode, expand_home};
use lend_frontend::Settings;
use lend_policy::PolicySource;
pub use lend_policy::parse_duration;
use lend_protocol::text::Text;

use crate::Usage;

#[derive(Debug, Clone, clap::Args)]
pub struct PolicyOptions {
    /// The policy file [env: LEND_CONFIG] [default: ~/.config/lend/policy.json]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// A profile in that file; empty means its top level [env: LEND_PROFILE]
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,
}

impl PolicyOptions {
    pub fn source(&self, locations: &Locations) -> anyhow::Result<PolicySource> {
        let config = path_option(self.config.as_deref(), "LEND_CONFIG", locations)?;
        let profile = flag_or_variable(self.profile.clone(), "LEND_PROFILE", str::parse)?;
        Ok(Settings::load(locations)?.policy_source(locations, config, profile))
    }
}

#[derive(Debug, Clone, clap::Args)]
pub struct DirectoryOption {
    /// Where lent commands run [env: LEND_DIR] [default: the home directory]
    #[arg(long, value_name = "PATH")]
    pub dir: Option<PathBuf>,
}

impl DirectoryOption {
    /// The directory as named, which may not exist.
    pub fn resolve(&self, locations: &Locations) -> anyhow::Result<PathBuf> {
        Ok(path_option(self.dir.as_deref(), "LEND_DIR", locations)?.unwrap_or_else(|| locations.home.clone()))
    }

    pub fn existing(&self, locations: &Locations) -> anyhow::Result<PathBuf> {
        let directory = self.resolve(locations)?;
        let shown = Text::path(&directory);
        ensure!(directory.is_dir(), Usage(format!("{shown} isn't a directory. Name one with --dir or LEND_DIR.")));
        Ok(directory)
    }
}

#[derive(Debug, Clone, clap::Args)]
pub struct UpstreamOption {
    /// The socket of the SSH agent that holds your keys [env: LEND_UPSTREAM] [default: SSH_AUTH_SOCK]
    #[arg(long, value_name = "PATH")]
    pub upstream: Option<PathBuf>,
}

impl UpstreamOption {
    pub fn resolve(&self, locations: &Locations) -> anyhow::Result<Option<PathBuf>> {
        match self.chosen(locations)? {
            None => path_option(None, "SSH_AUTH_SOCK", locations),
            chosen => Ok(chosen),
        }
    }

    /// The upstream that the person named for Lend, before any default.
    pub fn chosen(&self, locations: &Locations) -> anyhow::Result<Option<PathBuf>> {
        match path_option(self.upstream.as_deref(), "LEND_UPSTREAM", locations)? {
            None => Ok(Settings::load(locations)?.upstream),
            named => Ok(named),
        }
    }
}

#[derive(Debug, Clone, clap::Args)]
pub struct ApprovalOption {
    /// Where to ask: auto, terminal or askpass [env: LEND_APPROVAL] [default: auto]
    #[arg(long, value_name = "MODE")]
    pub approval: Option<ReviewMode>,
}

impl ApprovalOption {
    pub fn resolve(&self) -> anyhow::Result<ReviewMode> {
        Ok(flag_or_variable(self.approval, "LEND_APPROVAL", str::parse)?.unwrap_or(ReviewMode::Auto))
    }
}

pub fn parse_boolean(text: &str) -> Result<bool, String> {
    match text {
        "true" | "1" => Ok(true),
        "false" | "0" => Ok(false),
        _ => Err("expected true, false, 1 or 0".to_owned()),
    }
}

/// The variable isn't read when the flag is given, so a flag also beats a bad value.
pub fn flag_or_variable<T, E: Display>(
    flag: Option<T>,
    name: &str,
    parse: impl FnOnce(&str) -> Result<T, E>,
) -> Result<Option<T>, Usage> {
    if flag.is_some() { Ok(flag) } else { variable(name, parse) }
}

pub fn variable<T, E: Display>(name: &str, parse: impl FnOnce(&str) -> Result<T, E>) -> Result<Option<T>, Usage> {
    let Some(value) = set_variable(name) else { return Ok(None) };
    let value = value.to_string_lossy();
    parse(&value).map(Some).map_err(|error| Usage(format!("invalid value '{}' for {name}: {error}", Text::new(&value))))
}

/// An empty variable is unset.
pub fn set_variable(name: &str) -> Option<std::ffi::OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

fn path_option(flag: Option<&Path>, name: &str, locations: &Locations) -> anyhow::Result<Option<PathBuf>> {
    let named = flag.map(Path::to_owned).or_else(|| set_variable(name).map(PathBuf::from));
    named.map(|path| absolute(&path, locations)).transpose()
}

pub fn absolute(path: &Path, locations: &Locations) -> anyhow::Result<PathBuf> {
    let path = expand_home(path, &locations.home);
    std::path::absolute(&path).with_context(|| format!("can't tell where {} is", Text::path(&path)))
}
