//! A session's thread, from start to end.

use std::io;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use lend_platform::ProcessGroup;
use tokio::sync::{mpsc, oneshot};
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use super::config::SessionConfig;
use super::sockets::{Sockets, listen_async};
use crate::approval::{Approver, Reviewer};
use crate::confine::Confiner;
use crate::control::Control;
use crate::editing::Editing;
use crate::endpoint::Endpoint;
use crate::error::StartError;
use crate::hosts::HostDirectory;
use crate::lane::Lane;
use crate::ledger::{Interruption, Ledger};
use crate::loader::Loader;
use crate::locations::login_socket;
use crate::machine::Machine;
use crate::origins::Origins;
use crate::process::Launcher;
use crate::provenance::Provenance;
use crate::proxy::{self, Proxy};
use crate::tether::Tether;
use crate::upstream::Upstreams;
use crate::wrapper::Wrapper;

/// How long the end waits for requesters and watchers to read their last message.
const FAREWELL: Duration = Duration::from_secs(1);
/// How often a session with live requests makes sure that it can still be controlled.
const TETHER_INTERVAL: Duration = Duration::from_millis(250);
/// How long after a change an idle session gives back its free memory.
const REST: Duration = Duration::from_secs(2);
/// Easy to type and hard to misread: no i, l, o or u.
const ID_ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";

/// Serves until `stop`, and returns the cause if the session had to end itself.
pub async fn run(
    config: SessionConfig,
    reviewer: Arc<dyn Reviewer>,
    wrapper: Arc<Wrapper>,
    report_start: impl FnOnce(PathBuf),
    stop: oneshot::Receiver<()>,
) -> Result<Option<String>, StartError> {
    lend_platform::harden_daemon();
    if !config.directory.is_dir() {
        return Err(StartError::unusable(&config.directory, "isn't a directory, so commands can't run in it."));
    }
    let lock = lend_platform::watch_lock().await;
    let (sockets, proxy_listener, control_listener) = Sockets::open(&config).await?;
    let (socket, sockets) = (sockets.path.clone(), Rc::new(sockets));
    let confiner = Confiner::new(config.closed(&socket));
    let open_sockets = Rc::downgrade(&sockets);
    let tether = Tether::new(move || open_sockets.upgrade().map_or(Ok(()), |sockets| sockets.check()));
    let id = random::<8>()?.map(|byte| char::from(ID_ALPHABET[usize::from(byte % 32)]));
    let ledger = Ledger::new(config.label.clone(), id.iter().collect(), lock.clone(), tether);
    let loop_token = random()?;
    let upstreams_at = |paths: &[PathBuf]| Upstreams::new(paths, loop_token, Rc::new(ledger.change_marker()));
    let upstreams = upstreams_at(&config.upstreams);
    let other_logins = config.login_upstreams.as_deref().filter(|paths| *paths != config.upstreams);
    let login_upstreams = other_logins.map_or_else(|| upstreams.clone(), upstreams_at);
    let approver =
        Rc::new(Approver::new(reviewer, lend_platform::system_device(), config.approval_timeout, socket.clone()));
    let loader = Rc::new(Loader::new(config.policy.clone(), config.locations.home.clone(), ledger.clone()));
    let editing = (config.editor)(&config).map(|editor| {
        Rc::new(Editing { ledger: ledger.clone(), approver: approver.clone(), loader: loader.clone(), editor })
    });
    editing.iter().for_each(|editing| approver.propose_rules_to(Rc::<Editing>::downgrade(editing)));
    // After its link is in place: a pause that is being set either finds this session, or has left its mark.
    if config.locations.is_paused() {
        ledger.pause(Interruption::Paused);
    }
    let seed = random()?;
    let control = Rc::new(Control {
        approver,
        editing,
        machine: config.link.map(|dialing| Machine::new(dialing, seed)),
        socket: socket.clone(),
        ledger: ledger.clone(),
        loader,
        upstreams: upstreams.clone(),
        ended: Default::default(),
        watchers: TaskTracker::new(),
    });
    load(&control, config.start_despite_errors).await?;

    let (arrivals, arrived) = mpsc::channel(1);
    let open_sockets = Rc::downgrade(&sockets);
    let socket_directory = move || {
        let sockets = open_sockets.upgrade().ok_or_else(|| io::Error::other("the session has ended"))?;
        sockets.directory().map_err(io::Error::other)
    };
    let proxy = Rc::new(Proxy {
        ledger: ledger.clone(),
        approver: control.approver.clone(),
        upstreams,
        login_upstreams,
        origins: Origins::new(HostDirectory::new(&config.locations.home, config.target), wrapper),
        arithmetic: Lane::new(1),
        programs: Default::default(),
        inputs: Default::default(),
        confiner,
        services: Default::default(),
        launcher: Launcher::new(config.directory, config.environment, socket_directory, arrivals.clone()),
        command_timeout: config.command_timeout,
    });
    let endpoint = Endpoint::open(proxy_listener, Provenance::default(), arrivals.clone());
    let by_login = Provenance { is_by_login_socket: true, ..Provenance::default() };
    let login = config.login_upstreams.map(|_| listen_async(&login_socket(&socket))).transpose()?;
    let login = login.map(|(listener, file)| (file, Endpoint::open(listener, by_login, arrivals.clone())));
    let linked = control.clone();
    let linking = async move {
        if let Some(machine) = &linked.machine {
            Box::pin(machine.keep_linked(&linked.ledger, lock, arrivals)).await;
        }
    };
    report_start(socket);

    let connections = TaskTracker::new();
    // A task of its own, so that a busy link can't use up the turn of the control socket or the arrivals.
    let linking = AbortOnDropHandle::new(tokio::task::spawn_local(linking));
    let cause = tokio::select! {
        biased;
        () = control.serve(&control_listener) => None,
        _ = stop => None,
        cause = ledger.tether.cut() => Some(cause),
        () = check_tether_while_busy(&ledger) => None,
        () = shrink_at_rest(&ledger) => None,
        () = proxy::serve(proxy, arrived, &connections) => None,
    };

    drop((login, sockets, endpoint, control_listener));
    ledger.pause(Interruption::SessionEnded);
    ledger.settled().await;
    ledger.set_journal(None, Vec::new());
    control.ended.cancel();
    connections.close();
    control.watchers.close();
    let farewell = tokio::time::timeout(FAREWELL, async { tokio::join!(connections.wait(), control.watchers.wait()) });
    let _ = tokio::join!(async { (farewell.await, drop(linking)) }, ProcessGroup::all_ended());
    Ok(cause)
}

async fn load(control: &Control, despite_errors: bool) -> Result<(), StartError> {
    match control.loader.load(false).await {
        Err(error) if despite_errors => *control.loader.loaded.borrow_mut() = Err(error.to_string()),
        loaded => loaded?,
    }
    for upstream in control.upstreams.iter() {
        let is_own = |path: &&PathBuf| path.canonicalize().ok() == control.socket.canonicalize().ok();
        let Some(path) = upstream.path.as_ref().filter(is_own) else { continue };
        if !despite_errors {
            let problem =
                "is this session's own socket, so it can't be the upstream. Pass --upstream with your real agent.";
            return Err(StartError::unusable(path, problem));
        }
        upstream.fail_as_loop();
    }
    Ok(())
}

/// An idle session sets no timer: it lends nothing until a request comes, and each of those checks.
async fn check_tether_while_busy(ledger: &Ledger) {
    loop {
        ledger.busy().await;
        tokio::time::sleep(TETHER_INTERVAL).await;
        let _ = ledger.tether.check();
    }
}

async fn shrink_at_rest(ledger: &Ledger) {
    loop {
        ledger.rested(REST).await;
        lend_platform::release_free_memory();
    }
}

fn random<const N: usize>() -> Result<[u8; N], StartError> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| StartError::failed("get random bytes", error))?;
    Ok(bytes)
}
