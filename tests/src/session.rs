use std::io::{BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use lend_protocol::control::{Entry, Status, control_path};
use lend_protocol::record::{Kind, Record, State};
use serde_json::{Value, json};

use crate::{Client, PATIENCE, Run, World, eventually, utf8};

/// Any session, whoever runs it, through its two sockets.
#[derive(Clone)]
pub struct Session {
    world: World,
    socket: PathBuf,
}

impl Session {
    /// Doesn't wait for it.
    pub fn at(world: &World, socket: impl Into<PathBuf>) -> Self {
        Self { world: world.clone(), socket: socket.into() }
    }

    /// Waits for the session with this label to serve in the world's runtime directory.
    #[track_caller]
    pub fn named(world: &World, label: &str) -> Self {
        eventually(&format!("the session {label}"), || {
            let directories = std::fs::read_dir(world.runtime()).ok()?.flatten().map(|entry| entry.path());
            let sockets = directories.chain([world.runtime()]).map(|directory| directory.join("agent.sock"));
            let mut sessions = sockets.map(|socket| Self::at(world, socket));
            sessions.find(|session| session.try_status().is_some_and(|status| status.session == label))
        })
    }

    /// The proxy socket.
    pub fn socket(&self) -> &Path {
        &self.socket
    }

    /// A command of the world's whose `SSH_AUTH_SOCK` is the proxy.
    pub fn command(&self, program: impl AsRef<Path>, args: &[&str]) -> Command {
        let mut command = self.world.command(program, args);
        command.env("SSH_AUTH_SOCK", &self.socket);
        command
    }

    /// `lend ARGS`, as a requester.
    pub fn lend(&self, args: &[&str]) -> Command {
        self.command(crate::binary("lend"), args)
    }

    /// `lend exec -- ARGS`.
    pub fn exec(&self, args: &[&str]) -> Command {
        self.lend(&[&["exec", "--"], args].concat())
    }

    #[track_caller]
    pub fn client(&self) -> Client {
        Client::connect(&self.socket)
    }

    /// Sends these bytes to the control socket, ends the input, and returns the reply.
    #[track_caller]
    pub fn control_raw(&self, request: impl AsRef<[u8]>) -> Value {
        self.exchange(request.as_ref()).unwrap_or_else(|error| panic!("{}: {error}", self.socket.display()))
    }

    /// The reply may have an `error`.
    #[track_caller]
    pub fn control(&self, request: Value) -> Status {
        serde_json::from_value(self.control_raw(format!("{request}\n"))).unwrap()
    }

    #[track_caller]
    pub fn status(&self) -> Status {
        self.act("status")
    }

    pub fn try_status(&self) -> Option<Status> {
        serde_json::from_value(self.exchange(br#"{"action": "status"}"#).ok()?).ok()
    }

    #[track_caller]
    pub fn history(&self) -> Vec<Record> {
        self.act("history").history.unwrap_or_default()
    }

    /// An action with no ID that must succeed, such as `resume`, `reload` or `clear-leases`.
    #[track_caller]
    pub fn act(&self, action: &str) -> Status {
        succeeded(self.control(json!({"action": action})))
    }

    /// Runs the real `lend pause`, which waits only two seconds, and returns the status after it.
    #[track_caller]
    pub fn pause(&self) -> Status {
        self.world.lend(&["pause", "--socket", utf8(&self.socket)]).run().ok();
        let status = self.status();
        assert!(status.paused);
        status
    }

    #[track_caller]
    pub fn revoke(&self, id: &str) -> Status {
        succeeded(self.control(json!({"action": "revoke", "id": id})))
    }

    /// Follows the watch stream until `is_done`. Each status has all of the history seen so far.
    #[track_caller]
    pub fn wait_for(&self, is_done: impl Fn(&Status) -> bool) -> Status {
        let mut stream = self.connect_control().unwrap();
        stream.write_all(b"{\"action\": \"watch\"}\n").unwrap();
        let (start, mut latest) = (Instant::now(), Status::default());
        for line in BufReader::new(stream).lines().map_while(Result::ok).take_while(|_| start.elapsed() < PATIENCE) {
            let mut history = latest.history.take().unwrap_or_default();
            latest = succeeded(serde_json::from_str(&line).unwrap());
            for record in latest.history.take().unwrap_or_default() {
                match history.iter_mut().find(|known| known.id == record.id) {
                    Some(known) => *known = record,
                    None => history.push(record),
                }
            }
            latest.history = Some(history);
            if is_done(&latest) {
                return latest;
            }
        }
        panic!("the session never reached the state; its last was {latest:#?}");
    }

    /// Waits until at least `count` requests have ended, and returns the history.
    #[track_caller]
    pub fn wait_for_records(&self, count: usize) -> Vec<Record> {
        self.wait_for(|status| status.history.iter().flatten().count() >= count).history.unwrap()
    }

    /// Waits for a live request in `state`, and returns the oldest.
    #[track_caller]
    pub fn wait_for_request(&self, state: State) -> Entry {
        let matches = |entry: &Entry| entry.record.kind != Kind::Connection && entry.record.state == state;
        self.wait_for(|status| status.active.iter().any(matches)).active.into_iter().find(matches).unwrap()
    }

    fn connect_control(&self) -> std::io::Result<UnixStream> {
        let stream = UnixStream::connect(control_path(&self.socket))?;
        stream.set_read_timeout(Some(PATIENCE))?;
        Ok(stream)
    }

    fn exchange(&self, request: &[u8]) -> std::io::Result<Value> {
        let mut stream = self.connect_control()?;
        // A daemon may answer and close before it has read all of a bad request.
        let _ = stream.write_all(request).and_then(|()| stream.shutdown(Shutdown::Write));
        let mut reply = String::new();
        BufReader::new(stream).read_line(&mut reply)?;
        Ok(serde_json::from_str(&reply)?)
    }
}

#[track_caller]
fn succeeded(status: Status) -> Status {
    assert_eq!(status.error, None);
    status
}
