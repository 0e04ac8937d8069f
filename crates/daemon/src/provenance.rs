//! Who asked, captured once and handed to the prompt, the lease and the record.

use std::path::PathBuf;

use lend_protocol::record::Record;
use lend_protocol::ssh::{Fingerprint, KnownHost};
use lend_protocol::text::Text;
use tokio_util::sync::CancellationToken;

/// What an endpoint, the kernel and checked bindings say of a connection. The requester's own account is a `Caller`.
#[derive(Debug, Clone, Default)]
pub struct Provenance {
    pub peer_pid: Option<i32>,
    pub peer_path: Option<PathBuf>,
    pub origin: Option<Origin>,
    /// Hosts that the origin says it forwarded the connection to.
    pub later_hops: Vec<KnownHost>,
    /// A binding failed its check. What was proven before it stands, and no lease is offered or used.
    pub is_tainted: bool,
    /// The lent command whose endpoint this came through.
    pub command: Option<Text>,
    /// Cancelled when its endpoint closes.
    pub endpoint_gone: CancellationToken,
}

/// The host that a connection was forwarded to.
#[derive(Debug, Clone)]
pub struct Origin {
    pub host: KnownHost,
    /// The binding came from the session's own ssh. Otherwise the peer process merely reported it.
    pub verified: bool,
}

/// What keeps leases apart: a reported host never shares one with the same host verified.
pub type OriginKey = Option<(Fingerprint, bool)>;

impl Provenance {
    pub fn origin_key(&self) -> OriginKey {
        self.origin.as_ref().map(|origin| (origin.host.fingerprint, origin.verified))
    }

    pub fn stamp(&self, record: &mut Record) {
        let origin = self.origin.as_ref();
        record.origin = origin.map(|origin| origin.host.fingerprint.to_string());
        record.origin_verified = origin.map(|origin| origin.verified);
        record.origin_name = origin.and_then(|origin| origin.host.names.first()).map(ToString::to_string);
        record.origin_tainted = self.is_tainted.then_some(true);
    }

    pub fn peer_process(&self) -> Text {
        let path = self.peer_path.as_deref().map_or_else(|| Text::new("unknown program"), Text::path);
        match self.peer_pid {
            Some(pid) => Text::new(format!("{path} (pid {pid})")),
            None => path,
        }
    }
}
