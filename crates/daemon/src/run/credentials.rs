//! Reading a rule's secrets, anew for each run.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Stdio;

use futures_util::{StreamExt, TryStreamExt, stream};
use lend_policy::{Secret, SecretSource};
use lend_protocol::refusal::RefusalCode;
use tokio::process::Command;
use tokio::time::{Instant, timeout_at};
use zeroize::Zeroizing;

use super::environment;
use super::output::{Event, Output};
use crate::provenance::Provenance;
use crate::session::Core;
use crate::stop::Stop;

const MAX_VALUE_BYTES: usize = 64 << 10;
const READS_AT_ONCE: usize = 4;

/// A credential. It can't be printed, logged or serialised, and is wiped when dropped.
pub struct SecretValue(Zeroizing<Vec<u8>>);

impl SecretValue {
    fn checked(bytes: Zeroizing<Vec<u8>>) -> Result<Self, String> {
        if bytes.len() > MAX_VALUE_BYTES {
            Err("its value is over 64 KiB".to_owned())
        } else if bytes.contains(&0) {
            Err("its value holds a NUL".to_owned())
        } else {
            Ok(Self(bytes))
        }
    }

    pub fn expose(&self) -> &[u8] {
        &self.0
    }
}

pub async fn read_all<'a>(
    core: &Core,
    secrets: &'a BTreeMap<String, Secret>,
    lineage: &Provenance,
    deadline: Instant,
) -> Result<Vec<(&'a str, SecretValue)>, Stop> {
    let mut reads = secrets.iter().map(|(name, secret)| async move {
        let value = timeout_at(deadline, read(core, &secret.source, lineage)).await;
        match value.unwrap_or_else(|_| Err("it wasn't read within the command timeout".to_owned())) {
            Ok(value) => Ok((name.as_str(), value)),
            Err(problem) => Err(Stop::new(RefusalCode::Credentials, format!("{name}: {problem}"))),
        }
    });
    // The first is read alone, so that a locked vault asks once.
    let Some(first) = reads.next() else { return Ok(Vec::new()) };
    let first = first.await?;
    let mut values: Vec<_> = stream::iter(reads).buffer_unordered(READS_AT_ONCE).try_collect().await?;
    values.insert(0, first);
    Ok(values)
}

async fn read(core: &Core, source: &SecretSource, lineage: &Provenance) -> Result<SecretValue, String> {
    SecretValue::checked(match source {
        SecretSource::Reader { program, args } => run_reader(core, program, args, lineage).await?,
        SecretSource::Keychain { service, account } => {
            let (service, account) = (service.clone(), account.clone());
            let reading = tokio::task::spawn_blocking(move || lend_platform::keychain_password(&service, &account));
            reading.await.map_err(|_| "the Keychain couldn't be read")??
        }
    })
}

/// Stops one byte past the limit. The reader gets the session's whole environment, where a vault's own
/// token may be, and its stderr goes nowhere, since it may quote the value.
async fn run_reader(
    core: &Core,
    program: &Path,
    args: &[String],
    lineage: &Provenance,
) -> Result<Zeroizing<Vec<u8>>, String> {
    let mut command = Command::new(program);
    command.args(args).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    environment::place(&mut command, core, core.config.environment.iter().cloned().collect());
    let reader = core.processes.spawn(command, lineage.clone()).await;
    let mut reader =
        reader.map_err(|error| format!("the reader {} couldn't be started: {error}", program.display()))?;

    let mut output = Output::new(reader.child());
    let mut value = Zeroizing::new(vec![0; MAX_VALUE_BYTES + 1]);
    let mut filled = 0;
    while filled < value.len() {
        match output.next(&mut value[filled..]).await.map_err(|error| format!("the reader failed: {error}"))? {
            Event::Data(_, count) => filled += count,
            Event::Exit(status) if status.success() => break,
            Event::Exit(status) => return Err(format!("the reader failed ({status})")),
        }
    }
    value.truncate(filled);
    Ok(value)
}
