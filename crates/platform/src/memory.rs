//! Memory that the allocator holds and nothing uses.
#![allow(unsafe_code)]

/// Glibc gives each thread a heap of its own, whose free end it keeps. This is for threads that start later.
///
/// Only a session needs it, and with it the client of a command sends input a third more slowly.
pub fn share_one_heap() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it only sets one of the allocator's numbers.
    unsafe {
        nix::libc::mallopt(nix::libc::M_ARENA_MAX, 1);
    }
}

/// Glibc would keep for good what a large transfer or a flood once needed.
pub fn release_free_memory() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it takes the allocator's own locks, and touches only memory that is free.
    unsafe {
        nix::libc::malloc_trim(0);
    }
}
