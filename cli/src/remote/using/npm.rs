//! Npm asks nothing of a registry as a user unless a file gives it a token, and then sends that with every request.

use std::path::Path;
use std::{env, fs, io};

use hyper::Request;
use hyper::header::AUTHORIZATION;
use lend_http::{PLACEHOLDER, Routes};
use tokio::process::Command;

use crate::options::set_variable;

const SETTINGS: [&str; 2] = ["npm_config_userconfig", "NPM_CONFIG_USERCONFIG"];

fn placeholder() -> String {
    format!("{PLACEHOLDER}-for-npm")
}

/// The person's own settings come last, so they win.
pub fn configure(command: &mut Command, routes: &Routes, directory: &Path) -> io::Result<()> {
    let hosts = routes.services.iter().flat_map(|service| &service.hosts).map(ToString::to_string);
    let tokens = hosts.filter(|host| !host.starts_with('*'));
    let tokens: String = tokens.map(|host| format!("//{host}/:_authToken={}\n", placeholder())).collect();
    let own =
        SETTINGS.into_iter().find_map(set_variable).map(Into::into).or_else(|| Some(env::home_dir()?.join(".npmrc")));
    let own = own.iter().flat_map(fs::read).next().unwrap_or_default();
    let file = directory.join("npmrc");
    fs::write(&file, [tokens.as_bytes(), &own].concat())?;
    command.envs(SETTINGS.map(|name| (name, &file)));
    // A project's `.npmrc` often reads this.
    if routes.services.iter().flat_map(|service| &service.variables).any(|name| name == "NPM_TOKEN") {
        command.env("NPM_TOKEN", placeholder());
    }
    Ok(())
}

/// An install's requests carry the placeholder whether they need a token or not. Without it, those that no rule
/// matches go out from this machine.
pub fn drop_idle_placeholder<B>(request: &mut Request<B>) {
    let is_install = request.method().is_safe() || request.uri().path().contains("/-/npm/v1/security/");
    let token = request.headers().get(AUTHORIZATION).and_then(|value| value.as_bytes().strip_prefix(b"Bearer "));
    if is_install && token.is_some_and(|token| token == placeholder().as_bytes()) {
        request.headers_mut().remove(AUTHORIZATION);
    }
}
