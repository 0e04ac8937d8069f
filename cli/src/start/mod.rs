//! The subcommands that start a session.

pub mod agent;
mod options;
pub mod run;
pub mod ssh;
mod wrapper;
