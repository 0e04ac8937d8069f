//! Creates a policy file, or replaces it with an edited one.

use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use lend_policy::{Policy, PolicyError, file, read};
use nix::unistd::{AccessFlags, access};
use tempfile::NamedTempFile;

use super::document::Document;

#[derive(Debug, Clone, Copy)]
pub struct PolicyFile<'a> {
    pub path: &'a Path,
    pub profile: Option<&'a str>,
    pub home: &'a Path,
}

#[derive(Debug)]
pub struct Edited {
    pub before: Policy,
    pub after: Policy,
}

/// Writes a file, and its directory, for this user alone. It never replaces anything, a broken link included.
pub fn create_policy(path: &Path, text: &str, home: &Path) -> Result<Policy, PolicyError> {
    let policy = Policy::from_bytes(text.as_bytes(), path, None, home)?;
    let directory = path.parent().unwrap_or(Path::new("."));
    let unwritable = |error: io::Error| PolicyError::new(path, format!("can't write the policy: {error}"));
    DirBuilder::new().recursive(true).mode(0o700).create(directory).map_err(unwritable)?;
    let draft = draft(directory, text.as_bytes()).map_err(unwritable)?;
    match draft.persist_noclobber(path).map_err(|failure| failure.error) {
        Ok(_) => Ok(policy),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Err(PolicyError::new(
            path,
            "this already exists, and was left as it is. Add to it with `lend allow`, or name a new file with --config",
        )),
        Err(error) => Err(unwritable(error)),
    }
}

impl PolicyFile<'_> {
    /// Keeps the file's comments, layout, encoding and mode, and any link that leads to it.
    pub(super) fn edit(
        self,
        change: impl FnOnce(&Policy, &mut Document) -> Result<(), String>,
    ) -> Result<Edited, PolicyError> {
        let Self { path, profile, home } = self;
        let unchanged = |why: String| PolicyError::new(path, format!("{why}. The file is unchanged"));
        let unwritable = |error: io::Error| unchanged(format!("can't write the policy: {error}"));
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let directory = target.parent().unwrap_or(Path::new("/"));
        // The file itself is about to be replaced, so writers take turns on its directory.
        let _turn = File::open(directory).and_then(|directory| directory.lock().map(|()| directory));

        let bytes = file::read(path)?;
        let before = Policy::from_bytes(&bytes, path, profile, home)?;
        let (text, encoding) = read::decode(&bytes, path)?;
        let mut document = Document { text: text.to_string(), profile };
        change(&before, &mut document).map_err(unchanged)?;
        let edited = document.text;
        read::policy(&edited, profile, home).map_err(|mistake| unchanged(mistake.message))?;
        let mark = if Encoding::for_bom(&bytes).is_some() { "\u{feff}" } else { "" };
        let edited = encode(&format!("{mark}{edited}"), encoding);
        let after = Policy::from_bytes(&edited, path, profile, home)?;

        let permissions = target.metadata().map_err(unwritable)?.permissions();
        if permissions.readonly() || access(&target, AccessFlags::W_OK).is_err() {
            return Err(unchanged("the policy is read-only".to_owned()));
        }
        let draft = draft(directory, &edited).map_err(unwritable)?;
        draft.as_file().set_permissions(permissions).map_err(unwritable)?;
        draft.persist(&target).map_err(|failure| unwritable(failure.error))?;
        Ok(Edited { before, after })
    }
}

fn encode(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    if encoding == UTF_16LE {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else if encoding == UTF_16BE {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    } else {
        text.as_bytes().to_vec()
    }
}

fn draft(directory: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut draft = NamedTempFile::new_in(directory)?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}
