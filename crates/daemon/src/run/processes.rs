use std::cell::RefCell;
use std::collections::HashMap;
use std::io;

use lend_platform::ProcessGroup;
use nix::unistd::{Pid, getsid};
use tokio::process::Command;

use crate::provenance::Provenance;

/// The commands and secret readers that a session is running, each by the ID of its process session.
#[derive(Default)]
pub struct Processes {
    lineages: RefCell<HashMap<i32, Provenance>>,
}

/// Dropping it ends the whole process group, so that nothing outlives its request with a credential.
pub struct Process<'a> {
    owner: &'a Processes,
    group: ProcessGroup,
}

impl Processes {
    pub async fn spawn(&self, command: Command, lineage: Provenance) -> io::Result<Process<'_>> {
        let group = ProcessGroup::spawn(command)?;
        self.lineages.borrow_mut().insert(group.id(), lineage);
        let mut process = Process { owner: self, group };
        process.group.started().await?;
        Ok(process)
    }

    /// Who asked for the command that this process is part of.
    pub fn lineage_of(&self, pid: i32) -> Option<Provenance> {
        self.lineages.borrow().get(&getsid(Some(Pid::from_raw(pid))).ok()?.as_raw()).cloned()
    }
}

impl Process<'_> {
    pub fn child(&mut self) -> &mut ProcessGroup {
        &mut self.group
    }
}

impl Drop for Process<'_> {
    fn drop(&mut self) {
        self.owner.lineages.borrow_mut().remove(&self.group.id());
    }
}
