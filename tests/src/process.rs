use std::io::{Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;

use crate::janitor::Charge;
use crate::wait::Watched;
use crate::{Output, PATIENCE, eventually, which};

const TIME_TO_CLEAN_UP: Duration = Duration::from_secs(5);

/// Runs a command with its output captured.
pub trait Run {
    /// Starts it, with stdin open.
    fn start(&mut self) -> Process;

    /// Runs it to its end, with empty stdin.
    #[track_caller]
    fn run(&mut self) -> Output {
        self.start().wait()
    }

    #[track_caller]
    fn run_with(&mut self, stdin: impl Into<Vec<u8>>) -> Output {
        let mut process = self.start();
        let (mut pipe, bytes) = (process.take_stdin(), stdin.into());
        thread::spawn(move || pipe.write_all(&bytes));
        process.wait()
    }
}

impl Run for Command {
    #[track_caller]
    fn start(&mut self) -> Process {
        Process::spawn(self.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()))
    }
}

/// A child in a process group of its own. Dropping it ends the group.
pub struct Process {
    pid: i32,
    command: String,
    stdin: Option<ChildStdin>,
    seen: Arc<Watched<Seen>>,
    _charge: Charge,
}

#[derive(Default)]
struct Seen {
    streams: [Vec<u8>; 2],
    open_streams: usize,
    code: Option<i32>,
}

impl Process {
    /// Leaves the command's stdio as it was set, and captures what is piped.
    #[track_caller]
    pub fn spawn(command: &mut Command) -> Self {
        let words = std::iter::once(command.get_program()).chain(command.get_args());
        let name = format!("{:.500}", words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" "));
        let mut child = command.process_group(0).spawn().unwrap_or_else(|error| panic!("{name}: {error}"));
        let process = Self {
            pid: child.id() as i32,
            command: name,
            stdin: child.stdin.take(),
            seen: Arc::default(),
            _charge: Charge::new(child.id()),
        };
        process.capture(0, child.stdout.take());
        process.capture(1, child.stderr.take());
        let seen = process.seen.clone();
        thread::spawn(move || {
            let status = child.wait().unwrap();
            seen.update(|seen| seen.code = status.code().or(status.signal().map(|signal| -signal)));
        });
        process
    }

    fn capture(&self, index: usize, pipe: Option<impl Read + Send + 'static>) {
        let Some(mut pipe) = pipe else { return };
        let seen = self.seen.clone();
        seen.get().open_streams += 1;
        thread::spawn(move || {
            let mut chunk = vec![0; 1 << 16];
            while let Ok(count @ 1..) = pipe.read(&mut chunk) {
                seen.update(|seen| seen.streams[index].extend_from_slice(&chunk[..count]));
            }
            seen.update(|seen| seen.open_streams -= 1);
        });
    }

    pub fn pid(&self) -> i32 {
        self.pid
    }

    pub fn has_ended(&self) -> bool {
        self.seen.get().code.is_some()
    }

    pub fn signal(&self, which: Signal) {
        signal(self.pid, which);
    }

    /// Sends STOP, and waits until it has taken effect.
    pub fn freeze(&self) {
        self.signal(Signal::SIGSTOP);
        eventually("the process to stop", || (state(self.pid) == Some('T')).then_some(()));
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.stdin.as_mut().expect("stdin is open").write_all(bytes.as_ref()).unwrap();
    }

    /// Dropping the result closes stdin.
    pub fn take_stdin(&mut self) -> ChildStdin {
        self.stdin.take().expect("stdin is open")
    }

    /// What it has printed so far.
    pub fn stdout(&self) -> String {
        self.snapshot().stdout
    }

    pub fn stderr(&self) -> String {
        self.snapshot().stderr
    }

    /// Waits until stdout holds `text`, and returns all of it so far.
    #[track_caller]
    pub fn wait_for_stdout(&self, text: &str) -> String {
        self.wait_for_stream(0, text, |stdout| stdout.contains(text))
    }

    #[track_caller]
    pub fn wait_for_stderr(&self, text: &str) -> String {
        self.wait_for_stream(1, text, |stderr| stderr.contains(text))
    }

    /// Waits until stdout has at least `count` whole lines, and returns those that it has.
    #[track_caller]
    pub fn wait_for_lines(&self, count: usize) -> Vec<String> {
        let stdout = self.wait_for_stream(0, "more lines", |stdout| stdout.matches('\n').count() >= count);
        stdout.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')).map(str::to_owned).collect()
    }

    #[track_caller]
    fn wait_for_stream(&self, index: usize, what: &str, is_done: impl Fn(&str) -> bool) -> String {
        let text = |seen: &Seen| String::from_utf8_lossy(&seen.streams[index]).into_owned();
        let seen = self.seen.wait(PATIENCE, |seen| seen.open_streams == 0 || is_done(&text(seen)));
        match seen.map(|seen| text(&seen)).filter(|text| is_done(text)) {
            Some(text) => text,
            None => panic!("never saw {what:?} from {:?}", self.snapshot()),
        }
    }

    /// Closes stdin, then waits for the end of the process and of its output.
    #[track_caller]
    pub fn wait(mut self) -> Output {
        self.stdin = None;
        self.wait_with_stdin_open()
    }

    #[track_caller]
    pub fn wait_with_stdin_open(&self) -> Output {
        let has_ended = self.seen.wait(PATIENCE, |seen| seen.code.is_some() && seen.open_streams == 0).is_some();
        assert!(has_ended, "gave up waiting for the end of {:?}", self.snapshot());
        self.snapshot()
    }

    pub(crate) fn allow_time_to_end(&self) {
        drop(self.seen.wait(TIME_TO_CLEAN_UP, |seen| seen.code.is_some()));
    }

    fn snapshot(&self) -> Output {
        let seen = self.seen.get();
        let [stdout, stderr] = seen.streams.each_ref().map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        let code = seen.code.unwrap_or(i32::MIN);
        Output { code, stdout, stderr, bytes: seen.streams[0].clone(), command: self.command.clone() }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let group = Pid::from_raw(self.pid);
        if !self.has_ended() {
            let _ = killpg(group, Signal::SIGTERM);
            let _ = killpg(group, Signal::SIGCONT);
            self.allow_time_to_end();
        }
        let _ = killpg(group, Signal::SIGKILL);
        if thread::panicking() && !self.stderr().is_empty() {
            eprintln!("--- stderr of {}\n{:.8000}", self.command, self.stderr());
        }
    }
}

#[track_caller]
pub fn signal(pid: i32, signal: Signal) {
    assert!(pid > 1, "{pid} isn't a process of the test's");
    kill(Pid::from_raw(pid), signal).unwrap();
}

/// A zombie has ended: in a container, nothing may collect it.
pub fn is_running(pid: i32) -> bool {
    state(pid).is_some_and(|state| state != 'Z')
}

fn state(pid: i32) -> Option<char> {
    Command::new(which("ps")).args(["-o", "stat=", "-p", &pid.to_string()]).run().stdout.trim().chars().next()
}

/// For a process that isn't the test's child.
#[track_caller]
pub fn wait_for_end(pid: i32) {
    eventually(&format!("the end of process {pid}"), || (!is_running(pid)).then_some(()));
}
