//! The most work that a requester can give a session, all at once.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use lend_protocol::control::control_path;
use lend_protocol::wire::Writer;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use serde_json::{Value, json};

use crate::wait::Watched;
use crate::{PATIENCE, Session, payload, which};

/// Requesters that repeat themselves, and connect again when they are cut off, until this is dropped.
#[derive(Default)]
pub struct Flood {
    is_over: Arc<Watched<bool>>,
    requesters: Vec<JoinHandle<()>>,
    idle: Vec<UnixStream>,
}

impl Flood {
    /// Admits the flood's commands and keys, so that they cost as much as they can.
    pub fn policy() -> Value {
        json!({
            "commands": [{"executable": which("yes"), "approval": "none"}, {"executable": which("cat"), "approval": "prompt"}],
            "ssh": {"management": {"operations": [{"operation": "add-key", "approval": "none"}]}},
            "history": {"path": "~/state/flood.jsonl", "log_arguments": true},
        })
    }

    /// Returns once the session has begun to answer each kind of requester. Its world needs a `Person`.
    #[track_caller]
    pub fn start(session: &Session) -> Self {
        allow_many_descriptors();
        let exec = |args| payload::extension("exec-v1@lend.antoniomika.com", json!({"args": args}).to_string());
        let topic = json!({"topic": "unlisted", "title": "t", "details": "x\n".repeat(16_000)}).to_string();
        let mut flood = Self::default();
        flood.idle.extend((0..450).map(|_| session.client().with_reasons().stream));
        flood.queue_and_watch(session);
        flood.add(session, 8, &exec(["yes", "output"]), 1, usize::MAX);
        flood.add(session, 8, &exec(["unlisted", &"\x01".repeat(8000)]), 1, 1);
        flood.add(session, 8, &payload::extension("approve-v1@lend.antoniomika.com", topic), 4, 4);
        flood.add(session, 16, &payload::sign_request(b"\0\0\0\x01k", &vec![7; 262_000], 0), 1, 1);
        flood.add(session, 64, &payload::costly_binding(), 1, 1);
        flood.add(session, 64, &payload::costly_key(), 60, 60);
        flood
    }

    /// Fills the queue with requests that grow when they are shown, and follows the status as the app does.
    fn queue_and_watch(&mut self, session: &Session) {
        let hidden = |bytes| "\x7f".repeat(bytes);
        let caller = json!({"host": hidden(256), "user": hidden(256), "client_name": hidden(256)});
        let args = [vec!["cat".to_owned()], vec![hidden(31); 255]].concat();
        for _ in 0..250 {
            let mut client = session.client();
            client.send_exec(json!({"args": args, "caller": caller}));
            self.idle.push(client.stream);
        }
        session.wait_for(|status| status.active.iter().filter(|entry| entry.record.state.is_waiting()).count() == 250);
        let mut watcher = UnixStream::connect(control_path(session.socket())).unwrap();
        writeln!(watcher, "{}", json!({"action": "watch"})).unwrap();
        thread::spawn(move || std::io::copy(&mut watcher, &mut std::io::sink()));
    }

    /// Each requester sends `frames` copies of `body` on a connection, and leaves after that many `replies`.
    #[track_caller]
    fn add(&mut self, session: &Session, requesters: usize, body: &[u8], frames: usize, replies: usize) {
        let batch = Arc::new(Writer::new().string(body).finish().repeat(frames));
        // No reply is shorter than five bytes.
        let reply_bytes = (replies as u64).saturating_mul(5);
        let is_answered = Arc::<Watched<bool>>::default();
        for _ in 0..requesters {
            let (socket, batch) = (session.socket().to_owned(), batch.clone());
            let (is_over, is_answered) = (self.is_over.clone(), is_answered.clone());
            self.requesters.push(thread::spawn(move || {
                while !*is_over.get() {
                    let Ok(mut stream) = UnixStream::connect(&socket) else { return };
                    if stream.write_all(&batch).and_then(|()| stream.read_exact(&mut [0])).is_ok() {
                        is_answered.update(|is_answered| *is_answered = true);
                        let _ = std::io::copy(&mut stream.take(reply_bytes - 1), &mut std::io::sink());
                    }
                }
            }));
        }
        assert!(is_answered.wait(PATIENCE, |is_answered| *is_answered).is_some(), "the session never answered");
    }

    /// Waits for the requesters to leave, which they do once a pause has cut them off.
    pub fn end(mut self) {
        *self.is_over.get() = true;
        self.requesters.drain(..).for_each(|requester| requester.join().unwrap());
    }
}

impl Drop for Flood {
    fn drop(&mut self) {
        *self.is_over.get() = true;
    }
}

/// Lets this process hold more connections than a session will.
pub fn allow_many_descriptors() {
    let (soft, hard) = getrlimit(Resource::RLIMIT_NOFILE).unwrap();
    setrlimit(Resource::RLIMIT_NOFILE, soft.max(hard.min(8192)), hard).unwrap();
}
