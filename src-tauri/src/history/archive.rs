//! Journals, read once while the window is open. What is written after that arrives as recent records.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use lend_daemon::journal::{self, Contents, JournalError};
use lend_protocol::record::Record;

use super::recent::MAX_REFUSALS;

#[derive(Default)]
pub struct Archive {
    live: Contents,
    journals: BTreeSet<PathBuf>,
    /// How many recent records had arrived when the journals were read.
    read_at: usize,
    /// A journal that is shown in place of the live history.
    pub opened: Option<(PathBuf, Contents)>,
}

/// Records, oldest first and each once.
fn merge(files: impl IntoIterator<Item = Contents>) -> Contents {
    let (lists, warnings): (Vec<_>, Vec<_>) = files.into_iter().map(|file| (file.records, file.warnings)).unzip();
    Contents { records: lend_frontend::fleet::merge_histories(lists), warnings: warnings.concat() }
}

impl Archive {
    /// Reads the journals again if there is a new one, or if recent records no longer reach back to the last reading.
    pub fn catch_up(&mut self, journals: &BTreeSet<PathBuf>, arrived: usize) {
        if self.journals == *journals && arrived - self.read_at <= MAX_REFUSALS {
            return;
        }
        let files = journals.iter().flat_map(|path| [journal::rotated_path(path), path.clone()]);
        let unreadable = |error: JournalError| Contents { records: Vec::new(), warnings: vec![error.to_string()] };
        self.live =
            merge(files.filter(|path| path.exists()).map(|path| journal::read(&path).unwrap_or_else(unreadable)));
        self.journals.clone_from(journals);
        self.read_at = arrived;
    }

    pub fn open(&mut self, path: PathBuf) -> Result<(), JournalError> {
        let contents = merge([journal::read(&path)?]);
        self.opened = Some((path, contents));
        Ok(())
    }

    pub fn warnings(&self) -> &[String] {
        &self.opened.as_ref().map_or(&self.live, |(_, contents)| contents).warnings
    }

    /// All that can be shown, newest first.
    pub fn records<'a>(&'a self, recent: &'a [Arc<Record>]) -> Vec<&'a Record> {
        let mut records: Vec<&Record> = match &self.opened {
            Some((_, contents)) => contents.records.iter().collect(),
            None => {
                let recent_ids: HashSet<&str> = recent.iter().map(|record| record.id.as_str()).collect();
                let older = self.live.records.iter().filter(|record| !recent_ids.contains(record.id.as_str()));
                older.chain(recent.iter().map(Arc::as_ref)).collect()
            }
        };
        records.sort_by_key(|record| record.started);
        records.reverse();
        records
    }
}
