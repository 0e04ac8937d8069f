//! Writes policy files. Only text that loads is written, and a file is replaced whole or not at all.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use lend_policy::{Approval, Policy, PolicyError, Program, RulePlace, file, read};
use nix::unistd::{AccessFlags, access};
use tempfile::NamedTempFile;

const LEASE_USES: usize = 50;

#[derive(Debug, Clone)]
pub struct NewRule {
    pub program: Program,
    pub prefix: Vec<String>,
    /// `None` leaves it to `default_approval`.
    pub approval: Option<Approval>,
    /// The duration, as it will be written, of a lease on the whole rule.
    pub lease: Option<String>,
}

/// Writes a file, and its directory, for this user alone. It never replaces anything, a broken link included.
pub fn create_policy(path: &Path, text: &str, home: &Path) -> Result<Policy, PolicyError> {
    let policy = Policy::from_bytes(text.as_bytes(), path, None, home)?;
    let directory = path.parent().unwrap_or(Path::new("."));
    let unwritable = |error: io::Error| PolicyError::new(path, format!("can't write the policy: {error}"));
    lend_daemon::create_private_directory(directory).map_err(unwritable)?;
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

/// Appends a command rule, keeping the file's comments, layout, encoding and mode, and any link that leads to it.
pub fn add_rule(
    path: &Path,
    profile: Option<&str>,
    home: &Path,
    rule: &NewRule,
) -> Result<(RulePlace, Policy), PolicyError> {
    let unchanged = |why: String| PolicyError::new(path, format!("{why}. The file is unchanged"));
    let unwritable = |error: io::Error| unchanged(format!("can't write the policy: {error}"));
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let directory = target.parent().unwrap_or(Path::new("/"));
    // The file itself is about to be replaced, so writers take turns on its directory.
    let _turn = File::open(directory).and_then(|directory| directory.lock().map(|()| directory));

    let bytes = file::read(path)?;
    let before = Policy::from_bytes(&bytes, path, profile, home)?;
    if let Some(place) = twin(&before, rule) {
        return Err(unchanged(format!("{place} is already a rule for this command, so edit that one")));
    }
    let (text, encoding) = read::decode(&bytes, path)?;
    let edited =
        insert(&text, profile, rule).ok_or_else(|| unchanged("the rule can't be written as JSON".to_owned()))?;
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
    Ok((RulePlace::Command(before.commands.rules.len()), after))
}

fn twin(policy: &Policy, rule: &NewRule) -> Option<RulePlace> {
    let is_same_program = |path: &Path| path.file_name() == rule.program.path.file_name() && rule.program.is_at(path);
    let mut rules = policy.commands.rules.iter();
    rules.position(|old| old.prefix == rule.prefix && is_same_program(&old.executable)).map(RulePlace::Command)
}

fn insert(text: &str, profile: Option<&str>, rule: &NewRule) -> Option<String> {
    let mut fields: Vec<(&str, CstInputValue)> = vec![("executable", rule.program.path.to_str()?.into())];
    if !rule.prefix.is_empty() {
        fields.push(("args_prefix", rule.prefix.clone().into()));
    }
    fields.extend(rule.approval.map(|approval| ("approval", approval.to_string().into())));
    fields.extend(rule.lease.as_deref().map(|duration| {
        ("lease", object(vec![("duration", duration.into()), ("uses", LEASE_USES.into()), ("scope", "rule".into())]))
    }));

    let root = CstRootNode::parse(text, &read::DIALECT).ok()?;
    let policy = match profile {
        Some(name) => root.object_value()?.object_value("profiles")?.object_value(name)?,
        None => root.object_value()?,
    };
    policy.array_value_or_set("commands").append(object(fields));
    Some(root.to_string())
}

fn object(fields: Vec<(&str, CstInputValue)>) -> CstInputValue {
    CstInputValue::Object(fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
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
