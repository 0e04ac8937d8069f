//! The variables that keep a child on the proxy.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use lend_policy::Lookup;

pub const GIT_SSH_COMMAND: &str = "GIT_SSH_COMMAND";

/// A variable's value. An empty one is unset.
pub fn variable<'a>(environment: &'a [(OsString, OsString)], name: &str) -> Option<&'a OsStr> {
    let (_, value) = environment.iter().rfind(|(key, _)| key == name)?;
    Some(value.as_os_str()).filter(|value| !value.is_empty())
}

/// The `GIT_SSH_COMMAND` that keeps git on `SSH_AUTH_SOCK`, unless the person has set their own.
pub fn git_ssh_command(environment: &[(OsString, OsString)]) -> Option<OsString> {
    variable(environment, GIT_SSH_COMMAND).is_none().then(|| ssh_on_the_proxy(environment))?
}

/// `IdentityAgent` or a shared connection in the ssh config would take ssh round the proxy.
pub fn ssh_on_the_proxy(environment: &[(OsString, OsString)]) -> Option<OsString> {
    let ssh = Lookup { directory: Path::new("/"), path: variable(environment, "PATH") }.find("ssh")?.path;
    let quoted = shlex::bytes::try_quote(ssh.as_os_str().as_bytes()).ok()?;
    Some(OsString::from_vec([&quoted[..], b" -o IdentityAgent=SSH_AUTH_SOCK -o ControlPath=none"].concat()))
}
