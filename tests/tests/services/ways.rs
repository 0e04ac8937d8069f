//! The two ways that a remote can send a request: through `lend use`, and straight to the extension.

use std::path::PathBuf;

use lend_tests::web::{Connection, Headers, Response};
use lend_tests::*;

use crate::API;
use crate::scene::Scene;

pub const EXTENSION: &str = "service-v1@lend.invalid";

#[derive(Clone)]
pub struct Request {
    pub method: String,
    pub host: String,
    pub target: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

pub fn get(target: &str) -> Request {
    request("GET", target)
}

pub fn request(method: &str, target: &str) -> Request {
    Request { method: method.into(), host: API.into(), target: target.into(), headers: Vec::new(), body: Vec::new() }
}

pub fn post(target: &str, content_type: &str, body: impl Into<Vec<u8>>) -> Request {
    Request { body: body.into(), ..request("POST", target) }.with("Content-Type", content_type)
}

impl Request {
    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    pub fn at(self, host: &str) -> Self {
        Self { host: host.into(), ..self }
    }

    /// In HTTP, claiming a body of this length, or else a chunked one.
    pub fn head(&self, length: Option<usize>) -> String {
        let Self { method, host, target, .. } = self;
        let framing = length.map_or("Transfer-Encoding: chunked".into(), |length| format!("Content-Length: {length}"));
        let headers: String = self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        format!("{method} {target} HTTP/1.1\r\nHost: {host}\r\n{headers}{framing}\r\n\r\n")
    }

    /// The same, as the extension's first frame.
    pub fn frame(&self, length: Option<usize>) -> Vec<u8> {
        let url = format!("https://{}{}", self.host, self.target);
        let mut head = json!({"method": self.method, "url": url, "headers": self.headers});
        length.into_iter().for_each(|length| head["length"] = json!(length));
        payload::extension(EXTENSION, head.to_string())
    }
}

impl std::fmt::Debug for Request {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:.400}{:.400}", self.head(Some(self.body.len())), String::from_utf8_lossy(&self.body))
    }
}

#[derive(Debug)]
pub enum Answer {
    Whole(Response),
    /// The reply began, and its end says that it failed.
    Cut,
    Refused {
        code: String,
        message: String,
    },
}

impl Answer {
    #[track_caller]
    pub fn whole(self) -> Response {
        if let Self::Whole(response) = self { response } else { panic!("expected a reply, not {self:?}") }
    }

    pub fn code(&self) -> Option<&str> {
        if let Self::Refused { code, .. } = self { Some(code) } else { None }
    }

    /// Returns the message.
    #[track_caller]
    pub fn refused(self, expected: &str) -> String {
        match self {
            Self::Refused { code, message } if code == expected && !message.is_empty() => message,
            other => panic!("expected the refusal {expected}, not {other:?}"),
        }
    }
}

pub trait Way: Sync {
    fn send(&self, request: &Request) -> Answer;
}

pub fn both(scene: &Scene) -> [Box<dyn Way>; 2] {
    [Box::new(Proxy::start(scene)), Box::new(Extension::of(scene))]
}

/// A `lend use` that lasts until it is dropped.
pub struct Proxy {
    pub url: String,
    pub roots: PathBuf,
    _process: Process,
}

impl Proxy {
    pub fn start(scene: &Scene) -> Self {
        let script = "echo $HTTPS_PROXY; echo $SSL_CERT_FILE; cat";
        let process = scene.remote().lend(&["use", "--", "sh", "-c", script]).start();
        let lines = process.wait_for_lines(2);
        Self { url: lines[0].clone(), roots: lines[1].clone().into(), _process: process }
    }

    pub fn connect(&self, host: &str) -> Connection {
        Connection::through(&self.url, &format!("{host}:443"), &self.roots).unwrap()
    }

    pub fn answer(connection: &mut Connection) -> Answer {
        let mut response = connection.head().unwrap();
        let is_whole = connection.body(&mut response).is_ok();
        Self::judge(response, is_whole)
    }

    fn judge(response: Response, is_whole: bool) -> Answer {
        match response.headers.get("lend-refusal") {
            Some(code) => Answer::Refused { code: code.into(), message: response.text() },
            None if is_whole => Answer::Whole(response),
            None => Answer::Cut,
        }
    }
}

impl Way for Proxy {
    fn send(&self, request: &Request) -> Answer {
        let mut connection = self.connect(&request.host);
        // A refusal may come before all of it is read.
        let _ = connection.send([request.head(Some(request.body.len())).as_bytes(), &request.body].concat());
        if request.method == "HEAD" {
            Self::judge(connection.head().unwrap(), true)
        } else {
            Self::answer(&mut connection)
        }
    }
}

pub struct Extension(PathBuf);

impl Extension {
    pub fn of(scene: &Scene) -> Self {
        Self(scene.socket.clone())
    }

    /// Sends all of the body, whatever `length` claims.
    pub fn begin(&self, request: &Request, length: Option<usize>) -> Client {
        let mut client = Client::connect(&self.0);
        client.send(&request.frame(length));
        request.body.chunks(32 << 10).for_each(|piece| client.send(&[&[241], piece].concat()));
        client.send(&[242]);
        client
    }

    pub fn answer(client: &mut Client) -> Answer {
        let mut response = Response::default();
        loop {
            match client.receive().expect("an answer before the connection closes").as_slice() {
                [240] => {}
                [28, refusal @ ..] => {
                    let refusal: Value = serde_json::from_slice(refusal).unwrap();
                    let [code, message] = ["code", "message"].map(|key| refusal[key].as_str().unwrap().to_owned());
                    return Answer::Refused { code, message };
                }
                [29, named @ ..] => {
                    let head: Value = serde_json::from_slice(&named[4 + EXTENSION.len()..]).unwrap();
                    response.status = head["status"].as_u64().unwrap() as u16;
                    response.headers = Headers(serde_json::from_value(head["headers"].clone()).unwrap());
                }
                [243, piece @ ..] => response.body.extend_from_slice(piece),
                [245] => return Answer::Whole(response),
                [246, ..] => return Answer::Cut,
                other => panic!("a service's reply can't hold {other:?}"),
            }
        }
    }
}

impl Way for Extension {
    fn send(&self, request: &Request) -> Answer {
        Self::answer(&mut self.begin(request, Some(request.body.len())))
    }
}
