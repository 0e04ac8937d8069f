//! Starting sessions, approving in a terminal or by askpass, leases, and watching and controlling it all.

mod agent;
mod askpass;
mod control;
mod control_socket;
mod exec;
mod finding;
mod guards;
mod laptop;
mod leases;
mod manual;
mod options;
mod pinentry;
mod pty;
mod quota;
mod run;
#[cfg(target_os = "linux")]
mod screen_lock;
mod service_prompts;
mod ssh;
mod ssh_arguments;
mod terminal;
mod views;
