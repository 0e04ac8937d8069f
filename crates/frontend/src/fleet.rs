//! Every session in the runtime directory, reached through its control socket.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use futures_util::future::join_all;
use lend_daemon::{Locations, StartError};
use lend_protocol::control::{CALL_TIMEOUT, ControlError, ControlRequest, Status, Watch, call};
use lend_protocol::record::Record;
use notify::Watcher;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;

/// Asks all at once, so that a session that hangs delays no other.
pub async fn call_all(sockets: &[PathBuf], request: &ControlRequest) -> Vec<(PathBuf, Result<Status, ControlError>)> {
    join_all(sockets.iter().map(|socket| async { (socket.clone(), call(socket, request, CALL_TIMEOUT).await) })).await
}

#[derive(Debug)]
pub enum Event {
    /// Its `history` holds only the records that are new or changed.
    Changed(Box<Status>),
    Ended {
        socket: String,
        session_id: String,
    },
}

/// Follows the sessions there are now, and each that starts later, until the receiver is dropped.
pub fn watch_all(locations: &Locations) -> Result<mpsc::Receiver<Event>, StartError> {
    locations.prepare_runtime()?;
    let (changed, directory_changes) = watch::channel(());
    let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        // Listing the directory is itself an access.
        if !event.is_ok_and(|event| event.kind.is_access()) {
            changed.send_replace(());
        }
    })
    .and_then(|mut watcher| watcher.watch(&locations.runtime, notify::RecursiveMode::NonRecursive).map(|()| watcher))
    .map_err(|error| StartError::io("watch", &locations.runtime)(std::io::Error::other(error)))?;

    let (events, receiver) = mpsc::channel(64);
    let locations = locations.clone();
    tokio::spawn(async move {
        let _watcher = watcher;
        tokio::select! {
            () = follow_directory(&locations, directory_changes, &events) => {}
            () = events.closed() => {}
        }
    });
    Ok(receiver)
}

async fn follow_directory(locations: &Locations, mut changes: watch::Receiver<()>, events: &mpsc::Sender<Event>) {
    let mut followed = HashSet::new();
    let mut followers = JoinSet::new();
    loop {
        for socket in locations.session_sockets() {
            if socket.exists() && followed.insert(socket.clone()) {
                followers.spawn(follow_socket(socket, changes.clone(), events.clone()));
            }
        }
        tokio::select! {
            Ok(()) = changes.changed() => {}
            Some(Ok(socket)) = followers.join_next() => drop(followed.remove(&socket)),
            else => return,
        }
    }
}

/// Tries a dead socket again after each change to the directory, and returns its path once it is gone.
async fn follow_socket(socket: PathBuf, mut changes: watch::Receiver<()>, events: mpsc::Sender<Event>) -> PathBuf {
    loop {
        changes.mark_unchanged();
        follow_session(&socket, &events).await;
        if !socket.exists() || changes.changed().await.is_err() {
            return socket;
        }
    }
}

async fn follow_session(socket: &Path, events: &mpsc::Sender<Event>) {
    let Ok(mut watch) = Watch::open(socket).await else { return };
    let mut ended = None;
    while let Ok(Some(status)) = watch.next().await {
        ended = Some(Event::Ended { socket: status.socket.clone(), session_id: status.session_id.clone() });
        let _ = events.send(Event::Changed(Box::new(status))).await;
    }
    if let Some(ended) = ended {
        let _ = events.send(ended).await;
    }
}

/// Each record once, oldest first. Sessions that share a journal start with the same records.
pub fn merge_histories(lists: impl IntoIterator<Item = Vec<Record>>) -> Vec<Record> {
    let mut records: Vec<Record> = Vec::new();
    let mut places = HashMap::new();
    for record in lists.into_iter().flatten() {
        let key = (record.id.clone(), record.started);
        match places.get(&key) {
            None => {
                places.insert(key, records.len());
                records.push(record);
            }
            // A flood's record grows, and the fullest copy is the latest.
            Some(&place) if record.count > records[place].count => records[place] = record,
            Some(_) => {}
        }
    }
    records.sort_by_key(|record| record.finished.unwrap_or(record.started));
    records
}
