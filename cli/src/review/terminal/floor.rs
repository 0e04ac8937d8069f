//! Sessions in one pipeline share a terminal, as in `lend ssh a … | lend ssh b …`. While one asks, it has
//! the floor: the others neither ask, read keys nor show output.

use std::fs::{File, TryLockError};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use nix::unistd::getpgrp;
use tempfile::{NamedTempFile, TempPath};

/// No event says that a lock was released, so whoever waits for one looks this often.
pub const RETRY: Duration = Duration::from_millis(20);

/// A lock file that is there only during a prompt.
#[derive(Clone)]
pub struct Floor(PathBuf);

impl Floor {
    /// Each job has its own, so one that is suspended at a prompt holds up no other.
    pub fn of_this_job(runtime: &Path) -> Self {
        Self(runtime.join(format!(".prompt-{}", getpgrp())))
    }

    pub fn is_taken(&self) -> bool {
        File::open(&self.0).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// `None` if the file can't be locked at all, which is no reason not to ask.
    pub async fn take(&self) -> Option<NamedTempFile> {
        loop {
            let file = File::options().append(true).create(true).mode(0o600).open(&self.0).ok()?;
            match file.try_lock() {
                // The last holder may have removed this very file.
                Ok(()) if file.metadata().ok()?.nlink() > 0 => {
                    return Some(NamedTempFile::from_parts(file, TempPath::try_from_path(&self.0).ok()?));
                }
                Ok(()) | Err(TryLockError::WouldBlock) => {}
                Err(TryLockError::Error(_)) => return None,
            }
            tokio::time::sleep(RETRY).await;
        }
    }
}
