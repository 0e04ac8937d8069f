//! After each fault the daemon still serves or restarts clean, nothing ran unapproved, and the records are right.

mod exhaustion;
mod floods;
#[cfg(target_os = "linux")]
mod hung_disk;
mod limits;
mod memory;
mod pausing;
mod races;
mod requesters;
mod scene;
mod signatures;
mod swaps;
mod upstreams;
