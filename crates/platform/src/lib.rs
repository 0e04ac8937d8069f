//! What Lend needs from the operating system. This is the only crate with `unsafe`.
//!
//! `linux` and `macos` offer the same items and only make the calls. What an answer means is decided in the
//! shared modules, so that it is tested on every system.

mod child;
mod group;
mod guard;
mod limits;
#[cfg(any(target_os = "macos", test))]
mod local_authentication;
mod lock;
mod memory;
mod network;
mod privacy;
mod process;
mod proof;
mod resolver;
mod sandbox;
#[cfg(any(target_os = "macos", test))]
mod seatbelt;

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(target_os = "macos", path = "macos/mod.rs")]
mod system;

pub use child::{attach_terminal, restore_limits};
pub use group::ProcessGroup;
pub use guard::{FileGuard, Guard, remove_tree};
pub use limits::harden_daemon;
pub use lock::LockState;
pub use memory::{release_free_memory, share_one_heap};
pub use network::Network;
pub use privacy::Privacy;
pub use process::{Peer, elapsed_with_sleep};
pub use proof::{Device, Proof, ProofError, system_device};
pub use resolver::resolve_without_plugins;
pub use sandbox::Reach;
pub use system::{Sandbox, keychain_password, peer, process_path, watch_lock};
