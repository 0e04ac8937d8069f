//! Which agent a remote subcommand speaks to.

use std::path::PathBuf;

use lend_protocol::client::ClientError;

use crate::options::set_variable;

#[derive(Clone, clap::Args)]
pub struct SocketOption {
    /// The agent's socket [default: $SSH_AUTH_SOCK]
    #[arg(long, value_name = "PATH")]
    pub socket: Option<PathBuf>,
}

impl SocketOption {
    pub fn resolve(&self) -> Result<PathBuf, ClientError> {
        self.socket
            .clone()
            .or_else(|| set_variable("SSH_AUTH_SOCK").map(PathBuf::from))
            .ok_or(ClientError::NoSocketNamed)
    }
}
