//! The first launch: three steps to an approved request.

use lend_frontend::Settings;
use lend_protocol::record::AllowedBy;
use serde::Serialize;
use tauri::AppHandle;
use ts_rs::TS;

use super::command_link::Linker;
use super::run;
use crate::history::Recent;
use crate::launch;
use crate::problem::sentence;
use crate::session::Sessions;
use crate::state::Parts;

#[derive(Serialize, TS)]
pub struct WelcomeView {
    steps: Vec<WelcomeStep>,
}

#[derive(Serialize, TS)]
pub struct WelcomeStep {
    title: &'static str,
    text: String,
    /// Shell lines to copy.
    lines: Vec<&'static str>,
    done: bool,
}

#[tauri::command]
pub async fn welcome_view(app: AppHandle) -> WelcomeView {
    let command = Linker::of(launch::of(&app)).state();
    let has_wrapper = {
        let sessions = app.part::<Sessions>();
        sessions.all.len() > usize::from(sessions.default_session().is_some())
    };
    let recent = app.part::<Recent>();
    let was_approved = |approval| matches!(approval, Some(AllowedBy::Once | AllowedBy::LeaseGranted));
    let advice = command.advice.unwrap_or_default();
    let steps = vec![
        WelcomeStep {
            title: "Install the lend command",
            text: format!("It connects a terminal to this app. {advice}").trim_end().to_owned(),
            lines: command.line.into_iter().collect(),
            done: command.installed,
        },
        WelcomeStep {
            title: "Connect to a remote machine",
            text: "Put lend on the machine, then log in through it. Write the machine's name in place of HOST.".into(),
            lines: vec!["lend install HOST", "lend ssh HOST"],
            done: has_wrapper || recent.records().any(|record| record.origin.is_some()),
        },
        WelcomeStep {
            title: "Approve your first request",
            text: "Run this on the remote machine. Lend asks you, then runs it on this computer.".into(),
            lines: vec!["lend exec -- uname -a"],
            done: recent.records().any(|record| was_approved(record.allowed_by)),
        },
    ];
    WelcomeView { steps }
}

/// An ordinary request, which the policy judges like any other.
#[tauri::command]
pub async fn send_trial_request(app: AppHandle) -> Result<&'static str, String> {
    let mut command = launch::of(&app).lend_command();
    command.arg("exec").arg("--socket").arg(launch::of(&app).locations.default_socket());
    run(command.args(["--reason", "Trying Lend for the first time", "--", "uname", "-a"])).await?;
    Ok("The command was allowed, and ran. A request from a remote machine works the same way.")
}

#[tauri::command]
pub async fn finish_welcome(app: AppHandle) -> Result<(), String> {
    let locations = &launch::of(&app).locations;
    Settings { onboarded: true, ..Settings::load(locations).map_err(sentence)? }.save(locations).map_err(sentence)
}
