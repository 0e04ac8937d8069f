//! What Linux says a process and its children use.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// A process and its descendants, as they were when it was made.
pub struct Family(Vec<PathBuf>);

impl Family {
    pub fn of(pid: i32) -> Self {
        let parent_of = |process: PathBuf| Some((field(&process.join("status"), "PPid:")?, process));
        let all: Vec<(u64, PathBuf)> = entries(Path::new("/proc")).filter_map(parent_of).collect();
        let mut members = vec![PathBuf::from(format!("/proc/{pid}"))];
        let mut next = 0;
        while let Some(member) = members.get(next).cloned() {
            let children = all.iter().filter(|(parent, _)| member.ends_with(parent.to_string()));
            members.extend(children.map(|(_, child)| child.clone()));
            next += 1;
        }
        Self(members)
    }

    pub fn alone(pid: i32) -> Self {
        Self(vec![PathBuf::from(format!("/proc/{pid}"))])
    }

    /// The proportional set size, in which a shared page is split among its users.
    pub fn megabytes(&self) -> f64 {
        let size = |member: &PathBuf| field(&member.join("smaps_rollup"), "Pss:");
        // A descendant may have ended since.
        let descendants: u64 = self.0[1..].iter().filter_map(size).sum();
        let kibibytes = size(&self.0[0]).expect("the process is alive") + descendants;
        kibibytes as f64 * 1024.0 / 1e6
    }

    pub fn descriptors(&self) -> usize {
        self.0.iter().map(|member| entries(&member.join("fd")).count()).sum()
    }

    /// How many times any thread runs during `period`.
    pub fn wake_ups(&self, period: Duration) -> u64 {
        let before = self.context_switches();
        std::thread::sleep(period);
        let after = self.context_switches();
        let ended = before.keys().filter(|thread| !after.contains_key(*thread)).count() as u64;
        ended + after.iter().map(|(thread, count)| count - before.get(thread).unwrap_or(&0)).sum::<u64>()
    }

    fn context_switches(&self) -> BTreeMap<PathBuf, u64> {
        let threads = self.0.iter().flat_map(|member| entries(&member.join("task")));
        let count = |thread: &Path| {
            let status = thread.join("status");
            Some(field(&status, "voluntary_ctxt_switches:")? + field(&status, "nonvoluntary_ctxt_switches:")?)
        };
        threads.filter_map(|thread| Some((thread.clone(), count(&thread)?))).collect()
    }
}

/// The most that one process has ever had resident, shared pages included.
pub fn peak_megabytes(pid: i32) -> f64 {
    field(Path::new(&format!("/proc/{pid}/status")), "VmHWM:").expect("the process is alive") as f64 * 1024.0 / 1e6
}

fn entries(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(directory).unwrap().flatten().map(|entry| entry.path())
}

fn field(file: &Path, name: &str) -> Option<u64> {
    let text = fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}
