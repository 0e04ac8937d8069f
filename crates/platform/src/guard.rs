//! Small shells that clean up after Lend, however it ends.
//!
//! Each reads a pipe, which closes even on `kill -9`, and then acts on the last line that it read.

use std::ffi::OsStr;
use std::io::{self, PipeReader, PipeWriter, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use tokio::process::Command;

/// An empty line withdraws the order before it.
const AWAIT_THE_END: &str = r#"
    order=
    while read -r line; do order=$line; done
    [ "$order" ] || exit
"#;

/// The order is what `kill` takes: a process, or a group with a minus sign.
const END_PROCESSES: &str = r#"
    kill -s TERM -- "$order" && kill -s CONT -- "$order" || exit
    for tenth in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20; do
        command -p sleep 0.1
        kill -s 0 -- "$order" || exit
    done
    kill -s KILL -- "$order"
"#;

/// Inode numbers are reused at once, so the time also tells a successor's socket from the session's.
/// Some of Apple's releases of `find` refuse `-delete` for a path with a slash.
const REMOVE_FILES: &str = r#"
    directory=$1 link=$2
    shift 2
    while [ "$1" ]; do
        command -p find "$1" -maxdepth 0 -inum "$2" ! -newer "$directory" -delete ||
            command -p find "$1" -maxdepth 0 -inum "$2" ! -newer "$directory" -exec rm -f {} +
        shift 2
    done
    command -p rm -f "$link"
"#;

/// A confined command may have locked a directory, and may go on writing until its own guard has ended it.
const REMOVE_DIRECTORY: &str = r#"
    for attempt in 1 2 3 4 5 6 7 8; do
        command -p rm -rf "$directory" && exit
        command -p chmod -R u+rwx "$directory"
        command -p rm -rf "$directory" && exit
        command -p sleep 1
    done 2>/dev/null
"#;

/// Starting a shell would be much of a short command's time, so one is kept for the next.
static SPARE: Mutex<Option<Arc<Guard>>> = Mutex::new(None);

/// Dropping it without [`Guard::release`] sets it to work, as Lend's death does.
pub struct Guard {
    orders: PipeWriter,
    /// The shell holds both ends too, and nothing is ever written.
    tripwire: (PipeReader, PipeWriter),
}

impl Guard {
    /// Ends a child that shares Lend's process group or terminal. Release it once the child has been waited for.
    pub fn over_process(pid: i32) -> io::Result<Arc<Self>> {
        let guard = Self::for_processes()?;
        guard.watch(pid)?;
        Ok(guard)
    }

    /// Ends the watch over a process or group, whose number may now go to another.
    pub fn release(self: Arc<Self>) {
        crate::system::aim_tripwire(&self.tripwire, 0);
        if self.withdraw().is_ok()
            && let Ok(mut spare) = SPARE.lock()
        {
            *spare = Some(self);
        }
    }

    pub(crate) fn for_processes() -> io::Result<Arc<Self>> {
        // A write fails if someone has killed the spare.
        let spare = SPARE.lock().ok().and_then(|mut spare| spare.take()).filter(|guard| guard.withdraw().is_ok());
        spare.map_or_else(|| Self::start(END_PROCESSES, &[]).map(Arc::new), Ok)
    }

    /// Doesn't allocate: a child calls it between fork and exec.
    pub(crate) fn watch(&self, target: i32) -> io::Result<()> {
        // To `kill`, these mean many processes.
        if (-1..=1).contains(&target) {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        crate::system::aim_tripwire(&self.tripwire, target);
        // In one write, since half a number would be another process.
        let mut line = io::Cursor::new([0; 16]);
        writeln!(line, "{target}")?;
        (&self.orders).write_all(&line.get_ref()[..line.position() as usize])
    }

    fn withdraw(&self) -> io::Result<()> {
        (&self.orders).write_all(b"\n")
    }

    fn start(task: &str, arguments: &[&OsStr]) -> io::Result<Self> {
        let ((input, orders), tripwire) = (io::pipe()?, io::pipe()?);
        // A guard that was stopped must not stop Lend with it.
        fcntl(&orders, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        let mut shell = Command::new("/bin/sh");
        shell.arg("-c").arg([AWAIT_THE_END, task].concat()).arg("guard").args(arguments).env_clear().current_dir("/");
        shell.stdin(input).stdout(tripwire.1.try_clone()?).stderr(tripwire.0.try_clone()?);
        crate::child::shelter(&mut shell);
        let unstarted = |error| io::Error::other(format!("/bin/sh couldn't be started as a guard: {error}"));
        let mut shell = shell.spawn().map_err(unstarted)?;
        // Tokio would collect it unasked, but on Linux it would then wake every runtime at each command's end.
        tokio::spawn(async move { shell.wait().await });
        Ok(Self { orders, tripwire })
    }
}

/// Removes a session's files if Lend dies before this is dropped.
pub struct FileGuard(Guard);

impl FileGuard {
    /// The directory and the link have names that no other session takes. Each other file comes with its inode.
    pub fn start(directory: &Path, link: &Path, files: [(&Path, u64); 4]) -> io::Result<Self> {
        std::fs::File::open(directory)?.set_modified(std::time::SystemTime::now())?;
        let files = files.map(|(path, inode)| (path, inode.to_string()));
        let mut arguments = vec![directory.as_os_str(), link.as_os_str()];
        arguments.extend(files.iter().flat_map(|(path, inode)| [path.as_os_str(), inode.as_ref()]));
        let guard = Guard::start(&[REMOVE_FILES, REMOVE_DIRECTORY].concat(), &arguments)?;
        (&guard.orders).write_all(b"remove\n")?;
        Ok(Self(guard))
    }
}

impl Drop for FileGuard {
    fn drop(&mut self) {
        let _ = self.0.withdraw();
    }
}

/// Removes a directory that a confined command has used, whatever is in it. It doesn't wait, and Lend's end doesn't
/// stop it.
pub fn remove_tree(directory: &Path) -> io::Result<()> {
    tokio::runtime::Handle::try_current().map_err(io::Error::other)?;
    let guard = Guard::start(&["directory=$1", REMOVE_DIRECTORY].concat(), &[directory.as_os_str()])?;
    (&guard.orders).write_all(b"remove\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_number_that_means_many_processes_is_never_taken() {
        let guard = Guard::start("", &[]).unwrap();
        for target in [-1, 0, 1] {
            assert_eq!(guard.watch(target).unwrap_err().kind(), io::ErrorKind::InvalidInput);
        }
    }
}
