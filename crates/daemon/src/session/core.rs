use std::cell::{Cell, OnceCell, RefCell};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use jiff::Timestamp;
use lend_platform::LockState;
use lend_policy::PolicySource;
use lend_protocol::control::Status;
use lend_protocol::ssh::{Fingerprint, HostKey, KnownHost};
use tokio::sync::{Mutex, watch};
use tokio_util::sync::CancellationToken;

use super::{SessionConfig, Wrapper};
use crate::approval::Approver;
use crate::hosts::HostDirectory;
use crate::journal::Journal;
use crate::ledger::Ledger;
use crate::provenance::Provenance;
use crate::run::Processes;
use crate::upstream::Upstream;
use crate::{Reviewer, StartError};

/// Easy to type and hard to misread: no i, l, o or u.
const ID_ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const ID_LENGTH: usize = 8;

/// The parts of a running session, shared by its tasks.
pub struct Core {
    pub config: SessionConfig,
    pub socket: PathBuf,
    pub ledger: Rc<Ledger>,
    pub approver: Approver,
    pub upstream: Rc<Upstream>,
    pub processes: Processes,
    /// Cancelled once the last record has been made.
    pub ended: CancellationToken,
    pub(super) policy_error: RefCell<Option<String>>,
    policy_loaded: Cell<Option<Timestamp>>,
    hosts: Arc<Mutex<HostDirectory>>,
    wrapper: Arc<Wrapper>,
    /// The first host that the session's own ssh bound.
    own_host: OnceCell<Fingerprint>,
}

impl Core {
    pub(super) fn new(
        config: SessionConfig,
        socket: PathBuf,
        reviewer: Arc<dyn Reviewer>,
        lock: watch::Receiver<LockState>,
        wrapper: Arc<Wrapper>,
    ) -> Result<Self, StartError> {
        let id = random::<ID_LENGTH>()?.map(|byte| char::from(ID_ALPHABET[usize::from(byte % 32)]));
        let ledger = Ledger::new(config.label.clone(), id.iter().collect(), lock);
        let hosts =
            HostDirectory::new(&config.locations.home, config.known_hosts_files.clone(), config.target_names.clone());
        Ok(Self {
            approver: Approver::new(reviewer, lend_platform::system_device(), config.approval_timeout, socket.clone()),
            upstream: Rc::new(Upstream::new(config.upstream.clone(), random()?, ledger.change_marker())),
            processes: Processes::default(),
            ended: CancellationToken::new(),
            policy_error: RefCell::new(None),
            policy_loaded: Cell::new(None),
            hosts: Arc::new(Mutex::new(hosts)),
            own_host: OnceCell::new(),
            config,
            socket,
            ledger,
            wrapper,
        })
    }

    /// Reads the policy and opens its journal. If either fails, nothing changes.
    pub fn load_policy(&self) -> Result<(), StartError> {
        let policy = self.config.policy.load(&self.config.locations.home)?;
        // Otherwise a file that was moved away would turn a strict policy into one that admits anything.
        if let Some(vanished) = self.ledger.policy().file().filter(|_| policy.file().is_none()) {
            return Err(StartError::unusable(vanished, "is gone. Put it back, or restart Lend to run with no policy."));
        }
        let journal = match (&policy.history().path, self.ledger.journal()) {
            (None, _) => None,
            (Some(path), Some(open)) if open.path() == path => Some(open),
            (Some(path), _) => Some(Rc::new(Journal::open(path, Box::new(self.ledger.change_marker()))?)),
        };
        self.policy_error.take();
        self.policy_loaded.set(Some(Timestamp::now()));
        let before = self.ledger.journal();
        self.ledger.adopt_policy(policy, journal);
        // Closing a journal waits for its last writes, and no request may.
        if let Some(replaced) = before.and_then(Rc::into_inner) {
            tokio::task::spawn_blocking(|| drop(replaced));
        }
        Ok(())
    }

    pub fn status(&self, seen: Option<&mut u64>) -> Status {
        let status = self.ledger.status(seen);
        let policy_error = self.policy_error.borrow().clone();
        let broken_file = policy_error.as_ref().and(self.config.policy.path());
        Status {
            socket: self.socket.display().to_string(),
            pid: std::process::id(),
            policy: status.policy.or(broken_file.map(|path| path.display().to_string())),
            profile: self.config.policy.profile().map(str::to_owned),
            allow_all: (self.config.policy == PolicySource::AllowAll).then_some(true),
            policy_error,
            policy_loaded: self.policy_loaded.get(),
            upstream: self.upstream.path.as_ref().map(|path| path.display().to_string()),
            upstream_error: self.upstream.error(),
            ..status
        }
    }

    /// Searches `known_hosts` off the session's thread, and one key at a time: a requester picks the keys.
    pub async fn identify_host(&self, key: &HostKey) -> KnownHost {
        let nameless = KnownHost { fingerprint: key.fingerprint(), names: Vec::new(), revoked: false };
        let hosts = self.hosts.clone().lock_owned().await;
        let (key, names) = (key.clone(), self.ledger.policy().destination_names().to_vec());
        tokio::task::spawn_blocking(move || hosts.identify(&key, &names)).await.unwrap_or(nameless)
    }

    /// Whether a connection's first binding came from the session's own ssh, for its one host.
    pub fn is_own_ssh_host(&self, provenance: &Provenance, key: &HostKey) -> bool {
        let ssh = self.wrapper.trusted_ssh.load(Ordering::SeqCst);
        ssh != 0
            && provenance.peer_pid == Some(ssh)
            && *self.own_host.get_or_init(|| key.fingerprint()) == key.fingerprint()
    }

    /// Notes the policy's word on a key, if it was to the wrapper's child and not to that child's remote.
    pub fn note_key_verdict(&self, provenance: &Provenance, admitted: bool) {
        if provenance.origin.is_none() && provenance.peer_pid == Some(self.wrapper.child.load(Ordering::SeqCst)) {
            let flag = if admitted { &self.wrapper.login_admitted } else { &self.wrapper.login_blocked };
            flag.store(true, Ordering::SeqCst);
        }
    }
}

fn random<const N: usize>() -> Result<[u8; N], StartError> {
    let mut bytes = [0; N];
    let failed = |error| StartError::Io {
        action: "get random bytes".to_owned(),
        cause: std::io::Error::other(format!("{error}")),
    };
    getrandom::fill(&mut bytes).map_err(failed)?;
    Ok(bytes)
}
