//! Links to machines, and leases that are granted ahead or kept through a reload.

#[cfg(target_os = "linux")]
mod app;
mod bad_ends;
#[cfg(target_os = "linux")]
mod day;
mod granting;
mod linking;
mod reloading;
mod scene;
mod settings;
