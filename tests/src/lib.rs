//! The harness of the whole-product tests. It is blocking, it panics with the cause when something is wrong or
//! takes longer than [`PATIENCE`], and whatever it starts ends when its value is dropped.
//!
//! ```no_run
//! use lend_tests::*;
//!
//! let world = World::new();                         // the laptop: a home, a runtime directory, an environment
//! let agent = SshAgent::start(&world);              // becomes the world's SSH_AUTH_SOCK
//! let key = agent.add_key("work");
//! let person = Person::new(&world);                 // becomes its SSH_ASKPASS, with LEND_APPROVAL=askpass
//! let vm = Sshd::start(&world, "agent-vm", &key);   // `ssh agent-vm` now works in the world
//! world.policy(json!({
//!     "commands": [{"executable": which("uname"), "approval": "prompt"}],
//!     "ssh": {"keys": [{"fingerprint": key.fingerprint, "approval": "none"}]},
//! }));
//! let daemon = Daemon::start(&world, &[]);          // `lend agent`
//!
//! let request = daemon.command("ssh", &["-A", "agent-vm", "lend exec -- uname"]).start();
//! let prompt = person.next_prompt();
//! assert!(prompt.text.contains("uname"));
//! prompt.allow();
//! assert!(!request.wait().ok().stdout.is_empty());
//! assert_eq!(daemon.wait_for_records(2)[1].exit_code, Some(0));
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | make files, scripts and commands | [`World`] |
//! | run a command, or talk to a running one | [`Run`], [`Output`], [`Process`] |
//! | hold a command still, and see it killed | [`Gate`] |
//! | start, watch and control a session | [`Daemon`], [`Session`] |
//! | answer prompts | [`Person`] |
//! | speak the agent protocol by hand | [`Client`], [`payload`] |
//! | give a session all the work it can take | [`Flood`] |
//! | have keys and an upstream | [`Key`], [`SshAgent`], [`StandInAgent`] |
//! | have a remote machine | [`Sshd`], [`OpenSsh`], [`Line`] |
//! | have a terminal | [`Tmux`] |
//! | run the real `gh` | [`GitHub`] |
//! | have HTTPS sites, and a proxy that leads only to them | [`web`] |
//! | lock the screen, or give a proof (Linux) | `Bus`, `Logind`, `Fprintd`, `Polkit` |
//!
//! A command gets the world's environment as it is when the command is made, so start the helpers that set
//! variables before the daemon. The binaries under test are those beside the test.

#[cfg(target_os = "linux")]
pub mod app;
mod client;
mod daemon;
#[cfg(target_os = "linux")]
mod desktop;
mod flood;
mod gate;
mod github;
mod janitor;
mod line;
mod output;
pub mod payload;
mod person;
mod process;
mod programs;
mod server;
mod session;
mod ssh;
mod tmux;
mod wait;
pub mod web;
mod world;

pub use client::{Client, Identity, Outcome};
pub use daemon::Daemon;
#[cfg(target_os = "linux")]
pub use desktop::{Attempt, Bus, Fprintd, Logind, Polkit};
pub use flood::{Flood, allow_many_descriptors};
pub use gate::{Gate, Visitor};
pub use github::{GitHub, HttpRequest};
pub use line::Line;
pub use nix::sys::signal::Signal;
pub use output::Output;
pub use person::{Person, Prompt};
pub use process::{Process, Run, is_running, signal, wait_for_end};
pub use programs::{binary, checkout, checkout_files, installed, which};
pub use serde_json::{Value, json};
pub use session::Session;
pub use ssh::{Key, OpenSsh, Reply, SshAgent, Sshd, SshdOptions, StandInAgent};
pub use tmux::Tmux;
pub use wait::{PATIENCE, eventually};
pub use world::{World, quote, utf8};
