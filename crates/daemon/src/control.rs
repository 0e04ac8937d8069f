//! The control socket. No action here approves anything.

use std::rc::Rc;
use std::time::Duration;

use lend_protocol::control::{Action, ControlRequest, ErrorCode, Status, read_request, write_json_line};
use lend_protocol::text::Text;
use tokio::io::BufReader;
use tokio::net::{UnixListener, UnixStream};
use tokio_util::task::TaskTracker;

use crate::accept_own_user;
use crate::ledger::Interruption;
use crate::session::Core;

const WATCH_INTERVAL: Duration = Duration::from_millis(50);

type Failure = (ErrorCode, String);

/// Accepts for ever. `watchers` has each watch until it has been sent the session's last state.
pub async fn serve(core: &Rc<Core>, listener: &UnixListener, watchers: &TaskTracker) {
    loop {
        let (stream, _) = accept_own_user(listener).await;
        tokio::task::spawn_local(answer(core.clone(), BufReader::new(stream), watchers.clone()));
    }
}

async fn answer(core: Rc<Core>, mut stream: BufReader<UnixStream>, watchers: TaskTracker) {
    let request = read_request(&mut stream).await.map_err(|problem| (ErrorCode::BadRequest, problem));
    let action = request.as_ref().ok().map(|request| request.action);
    let outcome = request.and_then(|request| perform(&core, &request));
    if outcome.is_ok() && action == Some(Action::Watch) {
        return watchers.track_future(watch(&core, stream.into_inner())).await;
    }
    core.ledger.settled().await;
    let mut status = core.status((action == Some(Action::History)).then_some(&mut 0));
    if action == Some(Action::Policy) {
        status.rules = Some(if status.policy_error.is_none() { core.ledger.policy().describe() } else { Vec::new() });
    }
    let (error_code, error) = outcome.err().unzip();
    let _ = write_json_line(&mut stream, &Status { error, error_code, ..status }).await;
}

fn perform(core: &Core, request: &ControlRequest) -> Result<(), Failure> {
    let ledger = &core.ledger;
    let bad = |problem: String| Err((ErrorCode::BadRequest, problem));
    let unknown = |what, id| Err((ErrorCode::UnknownId, format!("no {what} has the ID {}", Text::argument(id))));
    match (request.action, request.id.as_deref().filter(|id| !id.is_empty())) {
        (Action::Status | Action::History | Action::Policy | Action::Watch, None) => {}
        (Action::Pause, None) => ledger.pause(Interruption::Paused),
        (Action::Resume, None) => ledger.resume(),
        (Action::Reload, None) => core.load_policy().map_err(|error| (ErrorCode::Failed, error.to_string()))?,
        (Action::ClearLeases, None) => ledger.clear_leases(),
        (Action::ClearLeases, Some(id)) if ledger.clear_lease(id) => {}
        (Action::ClearLeases, Some(id)) => return unknown("lease", id),
        (Action::Revoke, Some(id)) if ledger.revoke(id) => {}
        (Action::Revoke, Some(id)) => return unknown("live request or connection", id),
        (Action::Revoke, None) => return bad("revoke needs an id".to_owned()),
        (Action::Details, Some(id)) => return unknown("live request or connection", id),
        (Action::Details, None) => return bad("details needs an id".to_owned()),
        (Action::Prompt, _) => return bad("only the app shows prompts, and on its own socket".to_owned()),
        (action, Some(_)) => return bad(format!("{action} takes no id")),
    }
    Ok(())
}

async fn watch(core: &Core, mut stream: UnixStream) {
    let mut changes = core.ledger.watch();
    let mut seen = 0;
    loop {
        let is_last = core.ended.is_cancelled();
        if write_json_line(&mut stream, &core.status(Some(&mut seen))).await.is_err() || is_last {
            return;
        }
        let changed = async {
            tokio::time::sleep(WATCH_INTERVAL).await;
            changes.next().await;
        };
        // A watcher that has gone is found by the next write. It may have closed only its sending half.
        tokio::select! {
            () = changed => {}
            () = core.ended.cancelled() => {}
        }
    }
}
