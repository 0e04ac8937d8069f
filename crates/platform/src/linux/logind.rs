//! Screen lock and sleep, from logind.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::StreamExt;
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};
use zbus::zvariant::{OwnedObjectPath, OwnedValue};
use zbus::{Connection, Message, Proxy};

use super::bus;
use crate::LockState;
use crate::lock::LockEvent;

const SERVICE: &str = "org.freedesktop.login1";
const SESSION: &str = "org.freedesktop.login1.Session";
/// A slow bus delays start-up by this much at most. Tracking still begins once it answers.
const FIRST_STATE_TIMEOUT: Duration = Duration::from_secs(3);

type Properties = HashMap<String, OwnedValue>;

/// Follows the screen lock for as long as a receiver is kept.
pub async fn watch_lock() -> watch::Receiver<LockState> {
    let (state, receiver) = watch::channel(LockState::default());
    let first_state_known = CancellationToken::new();
    let starting = first_state_known.clone().drop_guard();
    tokio::spawn(async move {
        tokio::select! {
            () = state.closed() => {}
            Err(error) = track(&state, Some(starting)) => tracing::info!("can't track the screen lock: {error}"),
        }
        LockEvent::Untracked.publish(&state);
    });
    let _ = tokio::time::timeout(FIRST_STATE_TIMEOUT, first_state_known.cancelled()).await;
    receiver
}

/// Starts over whenever logind or the login session comes or goes. Ends only with the bus.
async fn track(state: &watch::Sender<LockState>, mut starting: Option<DropGuard>) -> zbus::Result<()> {
    let bus = Connection::system().await?;
    let manager = bus::proxy(&bus, SERVICE, "/org/freedesktop/login1", "org.freedesktop.login1.Manager").await?;
    let mut owners = manager.receive_owner_changed().await?;
    loop {
        let attempt = async {
            if let Err(error) = follow_session(&manager, state, starting.take()).await {
                tracing::info!("can't track the screen lock: {error}");
            }
            LockEvent::Untracked.publish(state);
            manager.receive_signal("SessionNew").await?.next().await.ok_or_else(bus_closed)
        };
        tokio::select! {
            owner = owners.next() => drop(owner.ok_or_else(bus_closed)?),
            new_session = attempt => drop(new_session?),
        }
        LockEvent::Untracked.publish(state);
    }
}

/// Returns when the login session ends.
async fn follow_session(
    manager: &Proxy<'_>,
    state: &watch::Sender<LockState>,
    starting: Option<DropGuard>,
) -> zbus::Result<()> {
    let path = session_path(manager).await?;
    let session = bus::proxy(manager.connection(), SERVICE, &path, SESSION).await?;
    let properties = bus::proxy(manager.connection(), SERVICE, &path, "org.freedesktop.DBus.Properties").await?;
    let mut removals = manager.receive_signal("SessionRemoved").await?;
    let mut sleeps = manager.receive_signal("PrepareForSleep").await?;
    let mut lock_orders = session.receive_signal("Lock").await?;
    let mut changes = properties.receive_signal("PropertiesChanged").await?;
    // Read only after subscribing, so that no change falls between the two.
    let mut known: Properties = properties.call("GetAll", &SESSION).await?;
    screen(&known).publish(state);
    drop(starting);
    loop {
        let next = |signal: Option<Message>| signal.ok_or_else(bus_closed);
        tokio::select! {
            sleep = sleeps.next() => next(sleep).map(|_| LockEvent::Interrupted.publish(state))?,
            order = lock_orders.next() => next(order).map(|_| LockEvent::Interrupted.publish(state))?,
            change = changes.next() => {
                // Values are taken from the signal itself: reading them again would miss a brief lock.
                let (_interface, changed, invalidated): (String, Properties, Vec<String>) =
                    next(change)?.body().deserialize()?;
                known.retain(|name, _| !invalidated.contains(name));
                known.extend(changed);
                screen(&known).publish(state);
            }
            removal = removals.next() => {
                let (_id, removed): (String, OwnedObjectPath) = next(removal)?.body().deserialize()?;
                if removed == path {
                    return Ok(());
                }
            }
        }
    }
}

async fn session_path(manager: &Proxy<'_>) -> zbus::Result<OwnedObjectPath> {
    if let Some(id) = std::env::var("XDG_SESSION_ID").ok().filter(|id| !id.is_empty()) {
        return manager.call("GetSession", &id).await;
    }
    let user: OwnedObjectPath = manager.call("GetUser", &nix::unistd::getuid().as_raw()).await?;
    let user = bus::proxy(manager.connection(), SERVICE, &user, "org.freedesktop.login1.User").await?;
    match user.get_property::<(String, OwnedObjectPath)>("Display").await? {
        (id, _) if id.is_empty() => Err(zbus::Error::Failure("the user has no display session".into())),
        (_, path) => Ok(path),
    }
}

/// Only a graphical session has a screen that locks, and only the active one is in front of the person.
fn screen(session: &Properties) -> LockEvent {
    let flag = |name| session.get::<str>(name).and_then(|value| bool::try_from(value).ok());
    let word = |name| session.get::<str>(name).and_then(|value| <&str>::try_from(value).ok());
    match (word("Type"), flag("LockedHint"), flag("Active"), word("State")) {
        (Some("wayland" | "x11" | "mir"), Some(true), ..) => LockEvent::Locked,
        (Some("wayland" | "x11" | "mir"), Some(false), Some(true), Some("active")) => LockEvent::Unlocked,
        _ => LockEvent::Untracked,
    }
}

fn bus_closed() -> zbus::Error {
    zbus::Error::Failure("the system bus closed".into())
}
