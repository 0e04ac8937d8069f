use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use lend_protocol::control::{self, Action, control_path};
use lend_protocol::text::Text;
use tempfile::TempDir;
use tokio::net::UnixListener;

use super::{Placement, SessionConfig};
use crate::locations::{SESSION_PREFIX, SOCKET_NAME, create_private_directory};
use crate::{SocketFile, StartError, listen};

/// A session's two sockets. Dropping it removes them, before it stops listening.
pub struct Sockets {
    _files: [SocketFile; 2],
    directory: Option<TempDir>,
    pub path: PathBuf,
    pub proxy: UnixListener,
    pub control: UnixListener,
}

impl Sockets {
    pub async fn open(config: &SessionConfig) -> Result<Self, StartError> {
        let runtime = &config.locations.runtime;
        config.locations.prepare_runtime()?;
        let mut directory = None;
        let path = match &config.placement {
            Placement::Default => config.locations.default_socket(),
            Placement::At(path) => {
                let path = std::path::absolute(path).map_err(StartError::io("find", path))?;
                let parent = path.parent().unwrap_or(&path);
                create_private_directory(parent).map_err(StartError::io("make", parent))?;
                path
            }
            Placement::Temporary => {
                let mut builder = tempfile::Builder::new();
                let made =
                    builder.prefix(SESSION_PREFIX).permissions(Permissions::from_mode(0o700)).tempdir_in(runtime);
                directory.insert(made.map_err(StartError::io("make a directory in", runtime))?).path().join(SOCKET_NAME)
            }
        };
        let (proxy, proxy_file) = match listen_async(&path) {
            Err(StartError::InUse { path, holder }) => {
                return Err(StartError::InUse { holder: name_holder(&path).await.unwrap_or(holder), path });
            }
            other => other?,
        };
        let (control, control_file) = listen_async(&control_path(&path))?;
        Ok(Self { _files: [proxy_file, control_file], directory, path, proxy, control })
    }

    pub fn directory(&self) -> Option<&Path> {
        self.directory.as_ref().map(TempDir::path)
    }
}

fn listen_async(path: &Path) -> Result<(UnixListener, SocketFile), StartError> {
    let (listener, file) = listen(path)?;
    Ok((UnixListener::from_std(listener).map_err(StartError::io("listen at", path))?, file))
}

async fn name_holder(socket: &Path) -> Option<String> {
    let status = control::call(socket, &Action::Status.into(), control::CALL_TIMEOUT).await.ok()?;
    let path = lend_platform::process_path(status.pid.cast_signed());
    let program = path.as_deref().and_then(Path::file_name).map_or("lend".into(), |name| name.to_string_lossy());
    Some(format!("the session {} ({}, pid {})", Text::argument(&status.session), Text::new(program), status.pid))
}
