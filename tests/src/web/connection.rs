use std::io::{self, BufReader, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::path::Path;
use std::sync::Arc;

use base64::prelude::*;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use super::Response;
use super::message::{read_body, read_head};
use crate::PATIENCE;

/// An HTTPS connection that sends exactly the bytes it is given.
pub struct Connection(BufReader<StreamOwned<ClientConnection, TcpStream>>);

impl Connection {
    /// `roots` is a PEM file.
    pub fn direct(address: SocketAddr, host: &str, roots: &Path) -> Self {
        Self::over(dial(&address.to_string()), host, roots)
    }

    /// `proxy` is as in `HTTPS_PROXY`, and `target` is `HOST:PORT`. The error is the proxy's refusal.
    pub fn through(proxy: &str, target: &str, roots: &Path) -> Result<Self, Response> {
        let proxy = proxy.trim_start_matches("http://").trim_end_matches('/');
        let (login, address) = proxy.rsplit_once('@').map_or((None, proxy), |(login, address)| (Some(login), address));
        let login = login.map(|login| format!("Proxy-Authorization: Basic {}\r\n", BASE64_STANDARD.encode(login)));
        let mut stream = dial(address);
        let request = format!("CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n{}\r\n", login.unwrap_or_default());
        stream.write_all(request.as_bytes()).unwrap();
        match read_response_head(&mut BufReader::new(&stream)).unwrap() {
            reply if reply.status == 200 => Ok(Self::over(stream, target.split(':').next().unwrap(), roots)),
            refusal => Err(refusal),
        }
    }

    fn over(stream: TcpStream, host: &str, roots: &Path) -> Self {
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(CertificateDer::pem_file_iter(roots).unwrap().flatten());
        let config = ClientConfig::builder_with_provider(lend_net::provider()).with_safe_default_protocol_versions();
        let config = config.unwrap().with_root_certificates(store).with_no_client_auth();
        let tls = ClientConnection::new(Arc::new(config), host.to_owned().try_into().unwrap()).unwrap();
        Self(BufReader::new(StreamOwned::new(tls, stream)))
    }

    pub fn send(&mut self, bytes: impl AsRef<[u8]>) -> io::Result<()> {
        self.0.get_mut().write_all(bytes.as_ref())?;
        self.0.get_mut().flush()
    }

    /// Says that nothing more will be sent.
    pub fn finish(&mut self) -> io::Result<()> {
        let stream = self.0.get_mut();
        stream.conn.send_close_notify();
        stream.flush()?;
        stream.sock.shutdown(Shutdown::Write)
    }

    /// The next reply, with no body yet.
    pub fn head(&mut self) -> io::Result<Response> {
        read_response_head(&mut self.0)
    }

    /// Adds its body, or as much as came.
    pub fn body(&mut self, response: &mut Response) -> io::Result<()> {
        let Response { status, headers, body } = response;
        if !headers.frame_a_body() && !matches!(status, 100 | 204 | 304) {
            return self.0.read_to_end(body).map(drop);
        }
        read_body(&mut self.0, headers, &mut |piece| body.extend_from_slice(piece))
    }

    pub fn call(&mut self, request: impl AsRef<[u8]>) -> io::Result<Response> {
        self.send(request)?;
        let mut response = self.head()?;
        self.body(&mut response).map(|()| response)
    }
}

fn dial(address: &str) -> TcpStream {
    let stream = TcpStream::connect(address).unwrap();
    stream.set_nodelay(true).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream.set_write_timeout(Some(PATIENCE)).unwrap();
    stream
}

fn read_response_head(input: &mut impl io::BufRead) -> io::Result<Response> {
    let (line, headers) = read_head(input)?;
    let status = line.split(' ').nth(1).and_then(|status| status.parse().ok()).ok_or(io::ErrorKind::InvalidData)?;
    Ok(Response { status, headers, body: Vec::new() })
}
