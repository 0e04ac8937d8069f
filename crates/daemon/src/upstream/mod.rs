//! The person's real SSH agent. Requests and replies pass as bytes, and are never re-encoded.

mod agent;
mod link;
mod loop_check;
mod wire;

pub use agent::Upstream;
pub use link::Link;
