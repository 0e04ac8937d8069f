//! HTTP/1.1 over TLS, with connections kept for the next request. It follows no redirect.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::combinators::UnsyncBoxBody;
use hyper::body::Incoming;
use hyper::{Request, Response, Uri};
use hyper_rustls::MaybeHttpsStream;
use hyper_util::client::legacy;
use hyper_util::rt::{TokioExecutor, TokioIo};
use rustls::pki_types::ServerName;
use tokio::net::TcpStream;
use tokio::runtime::Handle;
use tokio::sync::{OnceCell, oneshot};
use tokio::task::spawn_blocking;
use tokio_rustls::TlsConnector;
use tower::util::BoxCloneSyncService;

use crate::{Error, Roots, Route};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Under the time after which most servers close an idle connection, so that a request seldom meets a close.
const IDLE_TIME: Duration = Duration::from_secs(15);
const IDLE_FOR_EACH_HOST: usize = 16;

pub type Body = UnsyncBoxBody<Bytes, Error>;
type Stream = MaybeHttpsStream<TokioIo<TcpStream>>;

/// Its idle connections close when the last clone is dropped.
#[derive(Clone)]
pub struct Client(legacy::Client<BoxCloneSyncService<Uri, Stream, Error>, Body>);

struct Connector {
    roots: Roots,
    route: Route,
    tls: OnceCell<TlsConnector>,
}

impl Client {
    /// The roots are read when the first connection is made.
    pub fn new(roots: Roots, route: Route) -> Self {
        let connector = Arc::new(Connector { roots, route, tls: OnceCell::new() });
        let connect = tower::service_fn(move |origin| {
            let connecting = tokio::time::timeout(CONNECT_TIMEOUT, connector.clone().connect(origin));
            async { connecting.await.unwrap_or_else(|_| Err(format!("no connection in {CONNECT_TIMEOUT:?}").into())) }
        });
        let mut builder = legacy::Client::builder(TokioExecutor::new());
        builder.pool_idle_timeout(IDLE_TIME).pool_max_idle_per_host(IDLE_FOR_EACH_HOST);
        Self(builder.build(BoxCloneSyncService::new(connect)))
    }

    /// A request moves to another connection only if none of it was written to the first.
    pub async fn send(&self, request: Request<Body>) -> Result<Response<Incoming>, legacy::Error> {
        self.0.request(request).await
    }
}

impl Connector {
    async fn connect(self: Arc<Self>, origin: Uri) -> Result<Stream, Error> {
        let name = ServerName::try_from(origin.host().unwrap_or_default().trim_matches(['[', ']']).to_owned())?;
        let roots = self.roots.clone();
        let load = || async { Ok::<_, Error>(Arc::new(spawn_blocking(move || roots.load()).await??).into()) };
        let tls = self.tls.get_or_try_init(load).await?;
        let handshake = tls.connect(name, TokioIo::new(self.route.dial(origin).await?));

        // The system's check of a certificate may block, so the handshake has a thread of its own.
        let (_wanted, abandoned) = oneshot::channel::<()>();
        let shake = async {
            tokio::select! {
                stream = handshake => Ok(stream?.into()),
                _ = abandoned => Err("the connection is no longer wanted".into()),
            }
        };
        spawn_blocking(|| Handle::current().block_on(shake)).await?
    }
}

/// The innermost cause, which is the one that says what happened.
pub fn cause(error: &(dyn std::error::Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), cause)
}
