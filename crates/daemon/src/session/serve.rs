//! A session's thread, from start to end.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use lend_platform::ProcessGroup;
use tokio::sync::oneshot;
use tokio_util::task::TaskTracker;

use super::sockets::Sockets;
use super::{Core, SessionConfig, Wrapper};
use crate::ledger::Interruption;
use crate::{Reviewer, StartError, control, proxy};

/// How long the end waits for requesters and watchers to read their last message.
const FAREWELL: Duration = Duration::from_secs(1);

pub(super) async fn run(
    config: SessionConfig,
    reviewer: Arc<dyn Reviewer>,
    wrapper: Arc<Wrapper>,
    report_start: oneshot::Sender<Result<PathBuf, StartError>>,
    stop: oneshot::Receiver<()>,
) {
    let (core, sockets) = match start(config, reviewer, wrapper).await {
        Ok(started) => started,
        Err(error) => return drop(report_start.send(Err(error))),
    };
    let _ = report_start.send(Ok(core.socket.clone()));

    let (connections, watchers) = (TaskTracker::new(), TaskTracker::new());
    tokio::select! {
        () = proxy::serve(&core, &sockets, &connections) => {}
        () = control::serve(&core, &sockets.control, &watchers) => {}
        _ = stop => {}
    }

    drop(sockets);
    core.ledger.pause(Interruption::SessionEnded);
    core.ledger.settled().await;
    core.ledger.close_history();
    core.ended.cancel();
    connections.close();
    watchers.close();
    let farewell = tokio::time::timeout(FAREWELL, async { tokio::join!(connections.wait(), watchers.wait()) });
    let _ = tokio::join!(farewell, ProcessGroup::all_ended());
}

async fn start(
    config: SessionConfig,
    reviewer: Arc<dyn Reviewer>,
    wrapper: Arc<Wrapper>,
) -> Result<(Rc<Core>, Sockets), StartError> {
    lend_platform::harden_daemon();
    if !config.directory.is_dir() {
        return Err(StartError::unusable(&config.directory, "isn't a directory, so commands can't run in it."));
    }
    let lock = lend_platform::watch_lock().await;
    let sockets = Sockets::open(&config).await?;
    let core = Core::new(config, sockets.path.clone(), reviewer, lock, wrapper)?;

    if let Err(error) = core.load_policy() {
        if !core.config.start_despite_errors {
            return Err(error);
        }
        core.policy_error.replace(Some(error.to_string()));
    }
    let upstream = core.config.upstream.as_ref();
    if let Some(upstream) = upstream.filter(|path| path.canonicalize().ok() == core.socket.canonicalize().ok()) {
        if !core.config.start_despite_errors {
            let problem =
                "is this session's own socket, so it can't be the upstream. Pass --upstream with your real agent.";
            return Err(StartError::unusable(upstream, problem));
        }
        core.upstream.fail_as_loop();
    }
    Ok((Rc::new(core), sockets))
}
