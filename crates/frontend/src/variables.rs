//! Environment variables. An empty one is unset.

use std::ffi::OsString;
use std::fmt::Display;

use lend_daemon::variable;
use lend_protocol::text::Text;

/// A bad call or variable, for which the CLI exits 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// The variable isn't read when the flag is given, so a flag also beats a bad value.
pub fn flag_or_variable<T, E: Display>(
    flag: Option<T>,
    environment: &[(OsString, OsString)],
    name: &str,
    parse: impl FnOnce(&str) -> Result<T, E>,
) -> Result<Option<T>, Usage> {
    let (None, Some(value)) = (&flag, variable(environment, name)) else { return Ok(flag) };
    let value = value.to_string_lossy();
    parse(&value).map(Some).map_err(|error| Usage(format!("invalid value '{}' for {name}: {error}", Text::new(&value))))
}
