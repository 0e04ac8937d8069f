//! The history on disk: JSON Lines, shared by every daemon of the user.

mod backlog;
mod error;
mod files;
mod reader;
#[cfg(test)]
mod tests;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use lend_protocol::record::Record;

use backlog::Backlog;
pub use error::JournalError;
pub use files::{check, rotated_path};
pub use reader::{Contents, parse, read};

/// Writes on a thread of its own, so that no request waits for the disk.
pub struct Journal {
    pub path: PathBuf,
    backlog: Arc<Backlog>,
}

impl Journal {
    /// Makes the directory and file if they are missing. `on_error_change` is called on the writer's thread.
    pub fn open(path: &Path, on_error_change: Box<dyn Fn() + Send + Sync>) -> Result<Self, JournalError> {
        check(path)?;
        let failure = match files::create(path) {
            Ok(()) => None,
            // A full disk must not lock the person out of their keys.
            Err(error) if error.is_disk_full() => Some(error.to_string()),
            Err(error) => return Err(error),
        };
        let backlog = Arc::new(Backlog::new(failure));
        let write = {
            let (path, backlog) = (path.to_owned(), Arc::clone(&backlog));
            move || backlog.drain(|records| writer::append(&path, records), on_error_change)
        };
        thread::Builder::new().name("lend-journal".into()).spawn(write).map_err(JournalError::io("write", path))?;
        Ok(Self { path: path.to_owned(), backlog })
    }

    /// From the end of the current file, oldest first: up to `count` refusals, and up to `count` other records.
    pub fn latest(&self, count: usize) -> Vec<Record> {
        reader::latest(&self.path, count).inspect_err(|error| tracing::warn!("{error}")).unwrap_or_default()
    }

    pub fn append(&self, record: Arc<Record>) {
        self.backlog.push(record);
    }

    /// Why records aren't being written, and how many were lost. A loss is reported for good.
    pub fn error(&self) -> Option<String> {
        self.backlog.error()
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        self.backlog.close();
    }
}
