//! Finding a requested program, on a disk that may never answer.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lend_policy::{Found, Lookup, Policy, Program};
use lend_protocol::refusal::RefusalCode;

use crate::lane::Lane;
use crate::process::{DISK_PATIENCE, Launcher, not_started, variable};
use crate::stop::Stop;

/// Past this many busy lanes, other directories share one.
const MAX_LANES: usize = 32;

/// Each program that a rule names has a lane of its own, so one that hangs holds up no other.
/// Any other name has its directory's lane.
#[derive(Default)]
pub struct Programs(RefCell<HashMap<String, Lane>>);

impl Programs {
    fn lane(&self, name: &str, policy: &Policy) -> Lane {
        let mut lanes = self.0.borrow_mut();
        lanes.retain(|_, lane| lane.is_busy());
        let key = match name.rfind('/') {
            _ if policy.names_program(name) => name,
            Some(slash) if lanes.len() < MAX_LANES => &name[..=slash],
            Some(_) => "/",
            None => "",
        };
        lanes.entry(key.to_owned()).or_insert_with(|| Lane::new(2)).clone()
    }

    pub async fn find(&self, name: &str, policy: &Arc<Policy>, launcher: &Launcher) -> Result<Option<Found>, Stop> {
        let lane = self.lane(name, policy);
        let (name, policy) = (name.to_owned(), policy.clone());
        let (directory, environment) = (launcher.directory.clone(), launcher.environment.clone());
        let look = move || {
            policy.commands.find(&name, &Lookup { directory: &directory, path: variable(&environment, "PATH") })
        };
        tokio::time::timeout(DISK_PATIENCE, lane.run(look)).await.unwrap_or_else(|_| {
            Err(Stop::new(RefusalCode::Failed, "the disk didn't answer a search for the program or a rule's path"))
        })
    }
}

/// What to execute, if it is still the file that was judged. A script learns its name from that path alone.
pub fn path_to_run(program: Program, argv0: PathBuf) -> Result<PathBuf, Stop> {
    let path = if is_script(&program.canonical) { argv0 } else { program.canonical.clone() };
    let changed = || not_started("the program was changed or removed after the request was made".to_owned());
    program.is_unchanged_at(&path).then_some(path).ok_or_else(changed)
}

fn is_script(path: &Path) -> bool {
    let mut start = [0; 2];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"#!"
}
