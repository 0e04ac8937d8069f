//! Starting a command or a secret's reader, and reading what it writes.

mod environment;
mod launcher;
mod output;

pub use environment::{git_ssh_command, variable};
pub use launcher::{DISK_PATIENCE, Launcher, not_started};
pub use output::{Event, Output};
