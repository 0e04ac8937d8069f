use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;

use lend_protocol::refusal::{Refusal, RefusalCode};
use lend_protocol::wire::{Reader, Writer};
use serde_json::{Value, json};

use crate::{PATIENCE, payload};

/// One connection to an agent. It has its own names and numbers, so that it checks Lend's.
pub struct Client {
    pub stream: UnixStream,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Identity {
    pub blob: Vec<u8>,
    pub comment: Vec<u8>,
}

/// How a request to run a command ended.
#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    /// It has its reason if the connection asked for reasons.
    Refused(Option<Refusal>),
    Exited {
        status: u32,
        stdout: Vec<u8>,
        stderr: Vec<u8>,
    },
    /// The text of frame 246.
    Error(String),
    /// The connection closed with nothing said.
    Closed,
}

impl Outcome {
    pub fn refusal_code(&self) -> Option<RefusalCode> {
        if let Self::Refused(Some(refusal)) = self { Some(refusal.code) } else { None }
    }

    pub fn status(&self) -> Option<u32> {
        if let Self::Exited { status, .. } = self { Some(*status) } else { None }
    }
}

impl Client {
    #[track_caller]
    pub fn connect(socket: impl AsRef<Path>) -> Self {
        let socket = socket.as_ref();
        let stream = UnixStream::connect(socket).unwrap_or_else(|error| panic!("{}: {error}", socket.display()));
        // macOS refuses these on a connection that the other end has already closed.
        let _ = stream.set_read_timeout(Some(PATIENCE));
        let _ = stream.set_write_timeout(Some(PATIENCE));
        Self { stream }
    }

    /// Sends one frame; `body` starts with its type. A closed connection shows at the next `receive`.
    #[track_caller]
    pub fn send(&mut self, body: &[u8]) {
        self.send_raw(&Writer::new().string(body).finish());
    }

    #[track_caller]
    pub fn send_raw(&mut self, bytes: &[u8]) {
        if let Err(error) = self.stream.write_all(bytes) {
            assert!(is_closed(&error), "writing to the agent: {error}");
        }
    }

    /// The next frame's body, or `None` once the agent has closed the connection.
    #[track_caller]
    pub fn receive(&mut self) -> Option<Vec<u8>> {
        match read_frame(&self.stream) {
            Ok(body) => Some(body),
            Err(error) if is_closed(&error) => None,
            Err(error) => panic!("waiting for the agent's reply: {error}"),
        }
    }

    #[track_caller]
    pub fn call(&mut self, body: &[u8]) -> Vec<u8> {
        self.send(body);
        self.receive().expect("a reply before the connection closes")
    }

    #[track_caller]
    pub fn list(&mut self) -> Vec<Identity> {
        let reply = self.call(&[11]);
        let mut reader = Reader::new(&reply);
        assert_eq!(reader.byte(), Ok(12), "the agent didn't list its keys");
        let count = reader.u32().unwrap();
        let mut string = || reader.string().unwrap().to_vec();
        (0..count).map(|_| Identity { blob: string(), comment: string() }).collect()
    }

    /// The signature, or `None` if the agent refused.
    #[track_caller]
    pub fn sign(&mut self, key: &[u8], data: &[u8]) -> Option<Vec<u8>> {
        self.send_sign(key, data);
        self.signature()
    }

    #[track_caller]
    pub fn send_sign(&mut self, key: &[u8], data: &[u8]) {
        self.send(&payload::sign_request(key, data, 0));
    }

    /// Reads the reply to a request for a signature.
    #[track_caller]
    pub fn signature(&mut self) -> Option<Vec<u8>> {
        match self.receive().as_deref() {
            Some([5]) => None,
            Some([14, rest @ ..]) => Some(Reader::new(rest).string().unwrap().to_vec()),
            other => panic!("expected a signature or a refusal, not {other:?}"),
        }
    }

    #[track_caller]
    pub fn with_reasons(mut self) -> Self {
        assert_eq!(self.call(&payload::extension("reasons-v1@lend.invalid", "")), [6]);
        self
    }

    /// Runs a command with empty stdin.
    #[track_caller]
    pub fn exec(&mut self, args: &[&str]) -> Outcome {
        self.send_exec(json!({"args": args}));
        self.outcome()
    }

    #[track_caller]
    pub fn send_exec(&mut self, request: Value) {
        self.send(&payload::extension("exec-v1@lend.antoniomika.com", request.to_string()));
    }

    /// Reads the reply to `send_exec`, ends stdin, and reads the stream to its end.
    #[track_caller]
    pub fn outcome(&mut self) -> Outcome {
        if let Err(outcome) = self.admission() {
            return outcome;
        }
        self.send(&[242]);
        self.read_stream()
    }

    /// Reads only the reply to `send_exec`.
    #[track_caller]
    pub fn admission(&mut self) -> Result<(), Outcome> {
        let admitted = Writer::new().byte(29).string("exec-v1@lend.antoniomika.com").byte(240).finish();
        match self.receive().as_deref() {
            Some(reply) if reply == admitted => Ok(()),
            Some([28, reason @ ..]) => Err(Outcome::Refused(parse_reason(reason))),
            None => Err(Outcome::Closed),
            Some(other) => panic!("expected an admission or a refusal, not {other:?}"),
        }
    }

    /// Reads an admitted command's frames to their end.
    #[track_caller]
    pub fn read_stream(&mut self) -> Outcome {
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        loop {
            match self.receive().as_deref() {
                Some([243, data @ ..]) => stdout.extend_from_slice(data),
                Some([244, data @ ..]) => stderr.extend_from_slice(data),
                Some([245, status @ ..]) => {
                    return Outcome::Exited { status: u32::from_be_bytes(status.try_into().unwrap()), stdout, stderr };
                }
                Some([246, text @ ..]) => return Outcome::Error(String::from_utf8(text.to_vec()).unwrap()),
                Some(other) => panic!("a command's stream can't hold {other:?}"),
                None => return Outcome::Closed,
            }
        }
    }

    #[track_caller]
    pub fn approve(&mut self, topic: &str, title: &str) -> Result<(), Option<Refusal>> {
        self.send_approve(json!({"topic": topic, "title": title}));
        self.approval()
    }

    #[track_caller]
    pub fn send_https(&mut self, method: &str, url: &str, content_type: &str, body: &str) {
        let head = json!({"method": method, "url": url, "headers": [["content-type", content_type]]});
        self.send(&payload::extension("service-v1@lend.invalid", head.to_string()));
        self.send(&[&[241], body.as_bytes()].concat());
        self.send(&[242]);
    }

    #[track_caller]
    pub fn send_approve(&mut self, request: Value) {
        self.send(&payload::extension("approve-v1@lend.antoniomika.com", request.to_string()));
    }

    /// Reads the reply to `send_approve`.
    #[track_caller]
    pub fn approval(&mut self) -> Result<(), Option<Refusal>> {
        match self.receive().as_deref() {
            Some([6]) => Ok(()),
            Some([28, reason @ ..]) => Err(parse_reason(reason)),
            other => panic!("expected an approval or a refusal, not {other:?}"),
        }
    }
}

fn parse_reason(json: &[u8]) -> Option<Refusal> {
    (!json.is_empty()).then(|| serde_json::from_slice(json).unwrap())
}

fn is_closed(error: &io::Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionReset, NotConnected, UnexpectedEof};
    matches!(error.kind(), BrokenPipe | ConnectionReset | NotConnected | UnexpectedEof)
}

pub(crate) fn read_frame(mut input: impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    input.read_exact(&mut length)?;
    let mut body = vec![0; u32::from_be_bytes(length) as usize];
    input.read_exact(&mut body)?;
    Ok(body)
}
