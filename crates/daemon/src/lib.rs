//! A session: one proxy socket with its policy and state. `pipeline` is the place to start reading.

mod approval;
mod control;
mod describe;
mod error;
pub mod hosts;
pub mod journal;
mod ledger;
mod listener;
mod locations;
mod pipeline;
mod provenance;
mod proxy;
pub mod redact;
mod requests;
mod run;
mod session;
mod stop;
mod upstream;

pub use approval::{AppReviewer, FirstAvailable, Review, ReviewMode, Reviewer, Unreachable};
pub use error::StartError;
pub use listener::{SocketFile, accept_own_user, listen};
pub use locations::{Locations, create_private_directory, expand_home, is_session_socket};
pub use run::git_ssh_command;
pub use session::{DEFAULT_APPROVAL_TIMEOUT, DEFAULT_COMMAND_TIMEOUT, Placement, Session, SessionConfig};
