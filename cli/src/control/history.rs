use std::path::{Path, PathBuf};
use std::process::ExitCode;

use lend_daemon::{Locations, journal};
use lend_frontend::absolute;
use lend_frontend::fleet;
use lend_protocol::control::{Action, Status};
use lend_protocol::record::Record;
use lend_protocol::text::Text;

use super::target::{TargetOptions, warn};
use crate::view::{self, Page};

/// Show the requests that have ended, oldest first
///
/// A session keeps its latest 256 records. A journal, if the policy has `history.path`, keeps more,
/// and outlasts its sessions.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  lend history --all\n  lend history --file ~/.local/state/lend/history.jsonl --json"
)]
pub struct History {
    #[command(flatten)]
    target: TargetOptions,
    /// Read a whole journal, with no session
    #[arg(long, value_name = "PATH", conflicts_with_all = ["socket", "machine", "all"])]
    file: Option<PathBuf>,
    /// Print each session's control reply on a line, or the journal as one object
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct Journal {
    file: String,
    history: Vec<Record>,
}

impl History {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        if let Some(file) = &self.file {
            self.show_journal(file)?;
            return Ok(ExitCode::SUCCESS);
        }
        let target = self.target.resolve()?;
        let mut replies = target.call(&Action::History.into()).await;
        if self.json {
            replies.sessions.iter().try_for_each(view::json::print)?;
        } else if !replies.sessions.is_empty() {
            let lists = replies.sessions.iter_mut().filter_map(|session| session.history.take());
            print(&fleet::merge_histories(lists), &replies.sessions)?;
            for session in &replies.sessions {
                if let Some(error) = &session.history_error {
                    warn(Text::new(format!("{}: {error}", session.session)));
                }
            }
        }
        target.name_others().await;
        Ok(replies.view_status())
    }

    fn show_journal(&self, file: &Path) -> anyhow::Result<()> {
        let file = absolute(file, &Locations::from_environment()?)?;
        let contents = journal::read(&file)?;
        contents.warnings.iter().map(Text::new).for_each(warn);
        if self.json {
            view::json::print(&Journal { file: file.display().to_string(), history: contents.records })
        } else {
            Ok(print(&contents.records, &[])?)
        }
    }
}

fn print(records: &[Record], sessions: &[Status]) -> std::io::Result<()> {
    let mut page = Page::for_stdout();
    view::history::add(&mut page, records, sessions);
    page.print()
}
