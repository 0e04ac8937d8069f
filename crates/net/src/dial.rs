//! How a client reaches a host.

use std::sync::Arc;

use hyper::Uri;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tower::ServiceExt;

use crate::Error;

#[derive(Clone)]
pub enum Route {
    Direct,
    /// To this address, whatever the host.
    To(Uri),
    /// Through the proxy that `HTTPS_PROXY` or `ALL_PROXY` names, but for the hosts in `NO_PROXY`.
    Proxied(Arc<Matcher>),
}

impl Route {
    pub fn from_environment() -> Self {
        Self::Proxied(Arc::new(Matcher::from_env()))
    }

    /// `origin` is `https://HOST[:PORT]`.
    pub async fn dial(&self, origin: Uri) -> Result<TokioIo<TcpStream>, Error> {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        Ok(match self {
            Self::To(address) => tcp.oneshot(address.clone()).await?,
            Self::Proxied(matcher) if let Some(proxy) = matcher.intercept(&origin) => {
                through(&proxy, tcp, origin).await?
            }
            _ => tcp.oneshot(origin).await?,
        })
    }
}

async fn through(proxy: &Intercept, tcp: HttpConnector, origin: Uri) -> Result<TokioIo<TcpStream>, Error> {
    match proxy.uri().scheme_str() {
        Some("http") => {
            let mut tunnel = Tunnel::new(proxy.uri().clone(), tcp);
            if let Some(password) = proxy.basic_auth() {
                tunnel = tunnel.with_auth(password.clone());
            }
            Ok(tunnel.oneshot(origin).await?)
        }
        Some(scheme @ ("socks5" | "socks5h")) => {
            let mut socks = SocksV5::new(proxy.uri().clone(), tcp).local_dns(scheme == "socks5");
            if let Some((user, password)) = proxy.raw_auth() {
                socks = socks.with_auth(user.to_owned(), password.to_owned());
            }
            Ok(socks.oneshot(origin).await?)
        }
        _ => Err("this machine's own proxy must be an http:// or socks5:// one".into()),
    }
}
