use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use lend_protocol::refusal::RefusalCode;
use tempfile::TempPath;
use tokio::net::UnixListener;
use tokio::process::Command;
use tokio::sync::mpsc;

use super::keep_ssh_on_session;
use crate::approval::Approved;
use crate::endpoint::{Arrival, Endpoint};
use crate::lane::Lane;
use crate::provenance::Provenance;
use crate::request::Subject;
use crate::stop::Stop;

/// How long a request waits for a look at the disk.
pub const DISK_PATIENCE: Duration = Duration::from_secs(5);

pub type Variables = BTreeMap<OsString, OsString>;

pub struct Launcher {
    pub directory: PathBuf,
    pub environment: Arc<[(OsString, OsString)]>,
    socket_directory: Box<dyn Fn() -> io::Result<PathBuf>>,
    sockets_made: Cell<u64>,
    arrivals: mpsc::Sender<Arrival>,
    disk: Lane,
}

/// A process that is about to start. Its own endpoint, which is its only agent, lasts as long as this does.
pub struct Launch {
    socket: TempPath,
    _endpoint: Endpoint,
}

impl Launch {
    pub fn socket(&self) -> &Path {
        &self.socket
    }

    /// The directory of the scripts that keep its ssh on that socket.
    pub fn scripts(&self) -> PathBuf {
        self.socket.with_file_name(super::ssh_scripts::DIRECTORY)
    }
}

impl Launcher {
    pub fn new(
        directory: PathBuf,
        environment: Vec<(OsString, OsString)>,
        socket_directory: impl Fn() -> io::Result<PathBuf> + 'static,
        arrivals: mpsc::Sender<Arrival>,
    ) -> Self {
        let (environment, socket_directory) = (environment.into(), Box::new(socket_directory));
        Self { directory, environment, socket_directory, sockets_made: Cell::new(0), arrivals, disk: Lane::new(8) }
    }

    pub fn session_directory(&self) -> io::Result<PathBuf> {
        (self.socket_directory)()
    }

    /// A command in the session's directory with only these variables. `program` runs off the session's thread.
    pub async fn prepare<S: Subject>(
        &self,
        approved: &Approved<'_, S>,
        mut variables: Variables,
        is_confined: bool,
        program: impl FnOnce() -> Result<PathBuf, Stop> + Send + 'static,
    ) -> Result<(Command, Launch), Stop> {
        let (directory, environment) = (self.directory.clone(), self.environment.clone());
        let no_socket = |error| not_started(format!("its agent socket couldn't be made: {error}"));
        let session = (self.socket_directory)().map_err(no_socket)?;
        let own = session.clone();
        let look = move || {
            if !directory.is_dir() {
                // The system's error for this would blame the program.
                return Err(not_started(format!("the session's directory {} is gone", directory.display())));
            }
            keep_ssh_on_session(&own, &environment, &mut variables)
                .map_err(|error| not_started(format!("its ssh couldn't be kept on the session: {error}")))?;
            Ok((variables, program()?))
        };
        let looking = tokio::time::timeout(DISK_PATIENCE, self.disk.run(look));
        let (mut variables, program) =
            looking.await.map_err(|_| not_started("the disk didn't answer".to_owned()))???;

        // Whatever the process asks of its agent, it asks for the requester.
        let provenance = Provenance {
            command: Some(approved.deed().summary()),
            is_confined,
            ..Provenance::clone(&approved.provenance)
        };
        let (socket, listener) = self.open_socket(&session).map_err(no_socket)?;
        variables.entry("PWD".into()).and_modify(|value| *value = self.directory.clone().into());
        variables.insert("SSH_AUTH_SOCK".into(), socket.as_os_str().to_owned());
        let mut command = Command::new(program);
        command.current_dir(&self.directory).env_clear().envs(variables);
        Ok((command, Launch { socket, _endpoint: Endpoint::open(listener, provenance, self.arrivals.clone()) }))
    }

    /// No name is used twice, so a process that outlives its command can't speak for a later one by accident.
    fn open_socket(&self, directory: &Path) -> io::Result<(TempPath, UnixListener)> {
        self.sockets_made.update(|count| count + 1);
        let path = directory.join(format!("{:x}", self.sockets_made.get()));
        let listener = UnixListener::bind(&path)?;
        let path = TempPath::try_from_path(path)?;
        fs::set_permissions(&path, Permissions::from_mode(0o600))?;
        Ok((path, listener))
    }
}

pub fn not_started(cause: String) -> Stop {
    Stop::new(RefusalCode::Failed, cause)
        .advising("The laptop couldn't start the program. Try again once its owner has checked the history.")
}
