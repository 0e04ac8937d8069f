//! The person's own ssh: finding it, and reading its arguments and its configuration as it does.

pub mod arguments;
pub mod client;
pub mod host;
