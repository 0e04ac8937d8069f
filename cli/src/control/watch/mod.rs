//! `lend status --watch`, driven by each session's stream of changes.

mod board;
mod screen;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::anyhow;
use lend_frontend::fleet::{self, Event};
use lend_protocol::control::{ControlError, Status, Watch};
use tokio::sync::mpsc;

use self::board::Board;
use super::target::{Target, warn};
use crate::view::{self, Page};

pub async fn run(target: &Target, as_json: bool) -> anyhow::Result<ExitCode> {
    let mut events = match target.socket.clone() {
        Some(socket) => follow(target, socket).await?,
        None => fleet::watch_all(&target.locations)?,
    };
    let mut board = Board::default();
    if as_json {
        while let Some(event) = events.recv().await {
            if let Event::Changed(status) = event {
                view::json::print(&Status { history: None, ..*status })?;
            }
        }
    } else if io::stdout().is_terminal() {
        if screen::show(&mut board, &mut events).await? == screen::Ending::Quit {
            return Ok(ExitCode::SUCCESS);
        }
    } else {
        while let Some(event) = events.recv().await {
            board.apply(event);
            let mut page = board.page(Page::for_stdout());
            page.blank();
            page.print()?;
        }
    }
    warn("the session has ended");
    Ok(ExitCode::SUCCESS)
}

/// One session's events, which end when it does.
async fn follow(target: &Target, socket: PathBuf) -> anyhow::Result<mpsc::Receiver<Event>> {
    let opening = async {
        let mut watch = Watch::open(&socket).await?;
        Ok((watch.next().await?.ok_or(ControlError::Closed)?, watch))
    };
    let opened =
        tokio::time::timeout(lend_protocol::control::CALL_TIMEOUT, opening).await.unwrap_or(Err(ControlError::Silent));
    let (mut status, mut watch) = opened.map_err(|error| anyhow!(target.unreachable(&socket, &error)))?;
    let (sender, events) = mpsc::channel(1);
    tokio::spawn(async move {
        while sender.send(Event::Changed(Box::new(status))).await.is_ok() {
            let Ok(Some(next)) = watch.next().await else { break };
            status = next;
        }
    });
    Ok(events)
}
