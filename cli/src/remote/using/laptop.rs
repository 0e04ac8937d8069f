//! The way to the laptop: connections kept for the next request, and what it last said that it lends.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use lend_http::Routes;
use lend_protocol::client::{ClientError, FIRST_REPLY_TIMEOUT, ServiceConnection};
use lend_protocol::extension::{CallerSource, ServiceRequest};
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use crate::remote::caller;

const IDLE_CONNECTIONS: usize = 16;
/// An ssh that has been told to end waits for its forwarded connections.
const IDLE_TIME: Duration = Duration::from_secs(2);
/// How long a request that may not need the laptop waits to hear whether it does.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Laptop {
    socket: PathBuf,
    /// What every request says about its requester.
    pub claims: ServiceRequest,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Each with the time at which it closes, soonest first.
    idle: Vec<(Instant, ServiceConnection)>,
    is_sweeping: bool,
    routes: Arc<Routes>,
    /// When the routes were last asked for. The channel closes with the answer.
    asked: Option<(Instant, watch::Receiver<()>)>,
}

impl Laptop {
    pub async fn reach(socket: PathBuf, reason: String) -> Result<Arc<Self>, ClientError> {
        let claims = ServiceRequest { reason, caller: Some(caller::describe(CallerSource::Cli)), ..Default::default() };
        claims.validate()?;
        let laptop = Arc::new(Self { socket, claims, state: Mutex::default() });
        laptop.read_routes().await?;
        Ok(laptop)
    }

    pub fn routes(&self) -> Arc<Routes> {
        self.state().routes.clone()
    }

    /// Asks again if the routes are older than `age`. With the laptop away, those it last gave still stand.
    pub async fn routes_within(self: &Arc<Self>, age: Duration) -> Arc<Routes> {
        let (at, mut answer) = {
            let asked = &mut self.state().asked;
            asked.take_if(|(at, answer)| answer.has_changed().is_err() && at.elapsed() >= age);
            asked.get_or_insert_with(|| (Instant::now(), self.ask_for_routes())).clone()
        };
        let _ = timeout_at(at + PATIENCE, answer.changed()).await;
        self.routes()
    }

    pub async fn connection(&self) -> Result<ServiceConnection, ClientError> {
        let kept =
            std::iter::from_fn(|| self.state().idle.pop()).map(|(_, kept)| kept).find(ServiceConnection::is_idle);
        match kept {
            Some(connection) => Ok(connection),
            None => ServiceConnection::open(&self.socket, FIRST_REPLY_TIMEOUT).await,
        }
    }

    pub fn keep(self: &Arc<Self>, connection: ServiceConnection) {
        let mut state = self.state();
        if state.idle.len() < IDLE_CONNECTIONS {
            state.idle.push((Instant::now() + IDLE_TIME, connection));
        }
        if !std::mem::replace(&mut state.is_sweeping, true) {
            let laptop = self.clone();
            tokio::spawn(async move {
                while let Some(next) = laptop.close_stale() {
                    tokio::time::sleep_until(next).await;
                }
            });
        }
    }

    /// After one has gone silent, the others lead to the same place.
    pub fn forget_connections(&self) {
        self.state().idle.clear();
    }

    /// Returns when the next one goes stale.
    fn close_stale(&self) -> Option<Instant> {
        let mut state = self.state();
        state.idle.retain(|(closes, _)| *closes > Instant::now());
        state.is_sweeping = !state.idle.is_empty();
        state.idle.first().map(|(closes, _)| *closes)
    }

    fn ask_for_routes(self: &Arc<Self>) -> watch::Receiver<()> {
        let (laptop, (asking, answer)) = (self.clone(), watch::channel(()));
        tokio::spawn(async move {
            if laptop.read_routes().await.is_err() {
                laptop.forget_connections();
            }
            drop(asking);
        });
        answer
    }

    async fn read_routes(self: &Arc<Self>) -> Result<(), ClientError> {
        let mut connection = self.connection().await?;
        let routes = connection.routes().await?;
        self.state().routes = Arc::new(routes);
        self.keep(connection);
        Ok(())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
