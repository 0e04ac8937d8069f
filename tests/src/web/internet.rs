use std::collections::BTreeMap;
use std::io::{self, BufReader, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use rustls::server::Acceptor;
use rustls::{ServerConfig, StreamOwned};

use super::message::{read_body, read_head};
use super::{Authority, Headers, Response};
use crate::PATIENCE;
use crate::wait::Watched;

/// Of a longer body, only the length is kept.
const MOST_KEPT: usize = 32 << 20;

/// Every HTTPS site that a test's machines can reach. The laptop dials [`address`](Self::address), by `connect_to`.
/// The remote has [`proxy`](Self::proxy) as its `HTTPS_PROXY`, which leads nowhere else.
#[derive(Clone)]
pub struct Internet {
    pub authority: Arc<Authority>,
    pub address: SocketAddr,
    proxy: SocketAddr,
    state: Arc<Watched<State>>,
}

#[derive(Default)]
struct State {
    sites: BTreeMap<String, Site>,
    visits: Vec<Visit>,
    dead_ends: Vec<String>,
}

/// Writes the reply. An error closes the connection.
type Answer = dyn Fn(&Visit, &mut dyn Write) -> io::Result<()> + Send + Sync;

#[derive(Clone)]
struct Site {
    certificate: Arc<ServerConfig>,
    answer: Arc<Answer>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Laptop,
    Remote,
}

/// A request, as far as a site has received it.
#[derive(Clone)]
pub struct Visit {
    pub route: Route,
    /// The client's port, which tells its connections apart.
    pub port: u16,
    /// The name that the client asked a certificate for.
    pub host: String,
    pub method: String,
    pub target: String,
    pub headers: Headers,
    pub body: Vec<u8>,
    pub length: usize,
    pub is_whole: bool,
}

impl Visit {
    pub fn path(&self) -> &str {
        self.target.split('?').next().unwrap()
    }

    pub fn query(&self) -> &str {
        self.target.split_once('?').map_or("", |(_, query)| query)
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }
}

impl std::fmt::Debug for Visit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { route, host, method, target, headers, .. } = self;
        write!(formatter, "{route:?}: {method} {host}{target} {:?} {:.300}", headers.0, self.text())
    }
}

impl Internet {
    pub fn start() -> Self {
        let state = Arc::<Watched<State>>::default();
        let (address, proxy) = (listen(&state, Route::Laptop), listen(&state, Route::Remote));
        Self { authority: Arc::new(Authority::new("The test's authority")), address, proxy, state }
    }

    pub fn proxy(&self) -> String {
        format!("http://{}", self.proxy)
    }

    pub fn site(&self, host: &str, answer: impl Fn(&Visit) -> Response + Send + Sync + 'static) {
        self.raw_site(host, move |visit, output| answer(visit).write_to(output));
    }

    /// For a site that streams, stalls or breaks off: an error closes the connection.
    pub fn raw_site(
        &self,
        host: &str,
        answer: impl Fn(&Visit, &mut dyn Write) -> io::Result<()> + Send + Sync + 'static,
    ) {
        let site = Site { certificate: self.authority.certify(host), answer: Arc::new(answer) };
        self.state.get().sites.insert(host.to_owned(), site);
    }

    pub fn replace_certificate(&self, host: &str, certificate: Arc<ServerConfig>) {
        self.state.get().sites.get_mut(host).unwrap().certificate = certificate;
    }

    /// Each request whose head has arrived, in order.
    pub fn visits(&self) -> Vec<Visit> {
        self.state.get().visits.clone()
    }

    /// The same, which are then forgotten.
    pub fn take_visits(&self) -> Vec<Visit> {
        std::mem::take(&mut self.state.get().visits)
    }

    #[track_caller]
    pub fn wait_for_visits(&self, count: usize) {
        assert!(self.state.wait(PATIENCE, |state| state.visits.len() >= count).is_some(), "too few requests came");
    }

    /// What the proxy was asked for, and turned away.
    pub fn dead_ends(&self) -> Vec<String> {
        self.state.get().dead_ends.clone()
    }
}

fn listen(state: &Arc<Watched<State>>, route: Route) -> SocketAddr {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let (address, state) = (listener.local_addr().unwrap(), Arc::downgrade(state));
    thread::spawn(move || {
        for (stream, state) in listener.incoming().flatten().map_while(|stream| Some((stream, state.upgrade()?))) {
            thread::spawn(move || serve(stream, route, &state));
        }
    });
    address
}

fn open_tunnel(mut stream: &TcpStream, state: &Watched<State>) -> io::Result<()> {
    let (line, _) = read_head(&mut BufReader::new(stream))?;
    let host = line.strip_prefix("CONNECT ").and_then(|rest| rest.split(':').next());
    if host.is_some_and(|host| state.get().sites.contains_key(host)) {
        return stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n");
    }
    state.get().dead_ends.push(line);
    Response::new(502, "").write_to(&mut stream)?;
    Err(io::ErrorKind::NotFound.into())
}

fn serve(mut stream: TcpStream, route: Route, state: &Watched<State>) -> io::Result<()> {
    stream.set_nodelay(true)?;
    if route == Route::Remote {
        open_tunnel(&stream, state)?;
    }
    let (port, mut acceptor) = (stream.peer_addr()?.port(), Acceptor::default());
    let hello = loop {
        let count = acceptor.read_tls(&mut stream)?;
        match acceptor.accept() {
            Ok(Some(hello)) => break hello,
            Ok(None) if count > 0 => {}
            _ => return Ok(()),
        }
    };
    let host = hello.client_hello().server_name().unwrap_or_default().to_owned();
    let site = || state.get().sites.get(&host).cloned().ok_or(io::ErrorKind::NotFound);
    let tls = hello.into_connection(site()?.certificate).map_err(|(error, _)| io::Error::other(error))?;
    let mut stream = BufReader::with_capacity(1 << 16, StreamOwned::new(tls, stream));
    loop {
        let (line, headers) = read_head(&mut stream)?;
        let [method, target] = [0, 1].map(|index| line.split(' ').nth(index).unwrap_or_default().to_owned());
        let (host, body) = (host.clone(), Vec::new());
        let mut visit = Visit { route, port, host, method, target, headers, body, length: 0, is_whole: false };
        state.update(|state| state.visits.push(visit.clone()));
        if visit.headers.get("expect").is_some() {
            stream.get_mut().write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
        }
        read_body(&mut stream, &visit.headers, &mut |piece| {
            visit.length += piece.len();
            if visit.length <= MOST_KEPT {
                visit.body.extend_from_slice(piece);
            }
        })?;
        visit.is_whole = true;
        if let Some(logged) = state.get().visits.iter_mut().rfind(|logged| (logged.route, logged.port) == (route, port))
        {
            logged.clone_from(&visit);
        }
        (site()?.answer)(&visit, stream.get_mut())?;
        stream.get_mut().flush()?;
    }
}
