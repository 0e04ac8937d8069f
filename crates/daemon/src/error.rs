use std::io;
use std::path::{Path, PathBuf};

use lend_policy::PolicyError;

use crate::journal::JournalError;

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Policy(#[from] PolicyError),
    #[error(transparent)]
    Journal(#[from] JournalError),
    #[error("{} is in use by {holder}. Stop that first, or choose another socket.", path.display())]
    InUse { path: PathBuf, holder: String },
    #[error("{} {problem}", path.display())]
    Unusable { path: PathBuf, problem: String },
    #[error("can't {action}: {cause}")]
    Io { action: String, cause: String },
}

impl StartError {
    pub(crate) fn unusable(path: &Path, problem: impl Into<String>) -> Self {
        Self::Unusable { path: path.to_owned(), problem: problem.into() }
    }

    pub fn failed(action: impl Into<String>, cause: impl ToString) -> Self {
        Self::Io { action: action.into(), cause: cause.to_string() }
    }

    /// For `map_err`: "can't {verb} {path}: {cause}".
    pub fn io<'a>(verb: &'a str, path: &'a Path) -> impl FnOnce(io::Error) -> Self + 'a {
        move |cause| Self::failed(format!("{verb} {}", path.display()), cause)
    }
}
