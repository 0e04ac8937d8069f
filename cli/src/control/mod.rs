//! The subcommands that watch and control sessions, over their control sockets.

pub mod actions;
pub mod grant;
pub mod history;
pub mod machine;
pub mod status;
mod target;
mod watch;
