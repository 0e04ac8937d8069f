//! Coding agents' permission hooks: an event becomes an approval request, and a decision becomes that agent's reply.

mod details;
mod event;
mod format;
mod reply;
#[cfg(test)]
mod tests;

pub use event::{HookEvent, MAX_EVENT_BYTES};
pub use format::HookFormat;
pub use reply::{Decision, HookReply};
