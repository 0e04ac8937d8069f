//! Private Unix sockets: making them, taking over dead ones, and accepting only the person's own processes.

use std::fs::{self, File, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::time::Duration;

use lend_platform::Peer;

use crate::StartError;

/// Out of descriptors, `accept` fails at once for as long as a client waits.
const ACCEPT_RETRY: Duration = Duration::from_millis(50);

/// Removes its socket when dropped, unless another has taken its place.
#[derive(Debug)]
pub struct SocketFile {
    pub(crate) path: PathBuf,
    pub(crate) inode: u64,
}

impl SocketFile {
    pub(crate) fn is_in_place(&self) -> bool {
        self.path.symlink_metadata().is_ok_and(|metadata| metadata.ino() == self.inode)
    }
}

impl Drop for SocketFile {
    fn drop(&mut self) {
        if self.is_in_place() {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// Listens at `path` without blocking. A socket left by a crash is replaced; nothing else is.
pub fn listen(path: &Path) -> Result<(UnixListener, SocketFile), StartError> {
    // Two starters must not both find the socket dead, and each remove the other's. The lock is advisory
    // and the directory may be shared, so one that stays taken is passed over.
    let directory = path.parent().and_then(|parent| File::open(parent).ok());
    for _ in 0..200 {
        match directory.as_ref().map(File::try_lock) {
            Some(Err(fs::TryLockError::WouldBlock)) => std::thread::sleep(Duration::from_millis(5)),
            _ => break,
        }
    }
    remove_dead_socket(path)?;
    let listener = UnixListener::bind(path).map_err(|error| match error.kind() {
        ErrorKind::InvalidInput => StartError::unusable(path, "is too long for a socket. Keep it under 104 bytes."),
        _ => StartError::io("listen at", path)(error),
    })?;
    let inode = path.symlink_metadata().map_err(StartError::io("inspect", path))?.ino();
    let file = SocketFile { path: path.to_owned(), inode };
    fs::set_permissions(path, Permissions::from_mode(0o600)).map_err(StartError::io("set the mode of", path))?;
    listener.set_nonblocking(true).map_err(StartError::io("listen at", path))?;
    Ok((listener, file))
}

fn remove_dead_socket(path: &Path) -> Result<(), StartError> {
    let Ok(metadata) = path.symlink_metadata() else { return Ok(()) };
    if !metadata.file_type().is_socket() {
        return Err(StartError::unusable(path, "exists and isn't a socket. Move it, or choose another path."));
    }
    match UnixStream::connect(path).map_err(|error| (error.kind(), error)) {
        Ok(_) => Err(StartError::InUse { path: path.to_owned(), holder: "another program".to_owned() }),
        // The guard of the daemon that crashed may get there first.
        Err((ErrorKind::NotFound, _)) => Ok(()),
        Err((ErrorKind::ConnectionRefused, _)) => match fs::remove_file(path) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(StartError::io("remove", path)(error)),
            _ => Ok(()),
        },
        Err((_, error)) => Err(StartError::io("check the socket", path)(error)),
    }
}

/// The next connection from a process of this user. Any other is closed unread.
pub async fn accept_own_user(listener: &tokio::net::UnixListener) -> (tokio::net::UnixStream, Peer) {
    accept_user(listener, nix::unistd::geteuid().as_raw()).await
}

async fn accept_user(listener: &tokio::net::UnixListener, uid: u32) -> (tokio::net::UnixStream, Peer) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => match lend_platform::peer(&stream) {
                Ok(peer) if peer.uid == uid => return (stream, peer),
                Ok(peer) => tracing::info!("refused a connection from uid {}", peer.uid),
                Err(error) => tracing::debug!("refused a connection with no known peer: {error}"),
            },
            Err(error) => {
                tracing::info!("can't accept a connection: {error}");
                tokio::time::sleep(ACCEPT_RETRY).await;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::AsyncReadExt;

    use super::*;

    #[tokio::test]
    async fn another_users_connection_is_closed_unread() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("s");
        let listener = tokio::net::UnixListener::bind(&path).unwrap();
        let own_uid = nix::unistd::geteuid().as_raw();

        let mut stranger = tokio::net::UnixStream::connect(&path).await.unwrap();
        tokio::select! {
            _ = accept_user(&listener, own_uid + 1) => panic!("a connection from another user was accepted"),
            ended = stranger.read_u8() => assert_eq!(ended.unwrap_err().kind(), ErrorKind::UnexpectedEof),
        }

        let _owner = tokio::net::UnixStream::connect(&path).await.unwrap();
        assert_eq!(accept_own_user(&listener).await.1.uid, own_uid);
    }
}
