//! From the settings and the login shell's variables to the default session's configuration.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::Duration;

use lend_daemon::{SessionConfig, expand_home};
use lend_frontend::Settings;
use lend_policy::PolicySource;

use crate::state::Lend;

/// A choice made in Settings beats a variable: a window must do what it shows.
pub struct Launch<'a> {
    pub lend: &'a Lend,
    pub environment: &'a [(OsString, OsString)],
}

impl Launch<'_> {
    pub fn config(&self, settings: &Settings) -> Result<SessionConfig, String> {
        let locations = &self.lend.locations;
        let mut config = SessionConfig::new(locations.clone(), self.policy(settings));
        config.environment = self.environment.to_vec();
        config.upstream =
            settings.upstream.as_deref().map(|path| self.absolute(path)).or_else(|| self.default_upstream());
        config.directory = self.path("LEND_DIR").unwrap_or_else(|| locations.home.clone());
        config.approval_timeout = self.duration("LEND_APPROVAL_TIMEOUT")?.unwrap_or(config.approval_timeout);
        config.command_timeout = self.duration("LEND_COMMAND_TIMEOUT")?.unwrap_or(config.command_timeout);
        config.start_despite_errors = true;
        Ok(config)
    }

    pub fn policy(&self, settings: &Settings) -> PolicySource {
        let path = self.path("LEND_CONFIG").filter(|_| settings.policy.is_none());
        let profile = self.variable("LEND_PROFILE").filter(|_| settings.profile.is_none());
        settings.policy_source(&self.lend.locations, path, profile.map(|name| name.to_string_lossy().into_owned()))
    }

    /// A shell whose `SSH_AUTH_SOCK` is Lend itself gives way to the agent that the app was started with.
    pub fn default_upstream(&self) -> Option<PathBuf> {
        let agents = [self.path("SSH_AUTH_SOCK"), std::env::var_os("SSH_AUTH_SOCK").map(PathBuf::from)];
        let is_usable = |socket: &PathBuf| socket.is_absolute() && !socket.starts_with(&self.lend.locations.runtime);
        self.path("LEND_UPSTREAM").or_else(|| agents.into_iter().flatten().find(is_usable))
    }

    /// An empty variable is unset.
    pub fn variable(&self, name: &str) -> Option<&OsStr> {
        self.environment.iter().find(|(key, value)| key == name && !value.is_empty()).map(|(_, value)| &**value)
    }

    /// The app has no working directory worth the name, so a relative path starts at home, as `~` does.
    pub fn absolute(&self, path: &Path) -> PathBuf {
        let home = &self.lend.locations.home;
        home.join(expand_home(path, home))
    }

    /// The `lend` command, in the login shell's environment.
    pub fn lend_command(&self) -> tokio::process::Command {
        let mut command = tokio::process::Command::new(&self.lend.program);
        command.envs(self.environment.iter().cloned()).stdin(std::process::Stdio::null()).kill_on_drop(true);
        command
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        self.variable(name).map(|value| self.absolute(value.as_ref()))
    }

    fn duration(&self, name: &str) -> Result<Option<Duration>, String> {
        let parse = |value: &OsStr| lend_policy::parse_duration(&value.to_string_lossy());
        self.variable(name).map(parse).transpose().map_err(|error| format!("{name} isn't valid: {error}"))
    }
}
