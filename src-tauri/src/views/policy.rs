use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use jiff::Timestamp;
use lend_daemon::journal;
use lend_frontend::variable;
use lend_policy::{Explanation, Lookup, PolicySource, UrlQuestion};
use lend_protocol::control::{Action, CALL_TIMEOUT, ControlError, PolicySection, Status, call};
use lend_protocol::text::Text;
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use serde::Serialize;
use tauri::{AppHandle, Manager};
use ts_rs::TS;

use super::{blocking, run};
use crate::main_window::Visit;
use crate::problem::sentence;
use crate::session::{Sessions, control};
use crate::state::{MAIN_LABEL, Parts, Topic};
use crate::{launch, system};

#[derive(Serialize, TS)]
pub struct PolicyView {
    path: Text,
    exists: bool,
    profile: Option<Text>,
    /// As loaded. Empty when nothing could be.
    sections: Vec<PolicySection>,
    /// The file differs from what is loaded.
    changed: bool,
    /// What is wrong with the file as it is now.
    error: Option<String>,
}

/// The file that the default session uses, even if a `lend agent` runs it. With none, the one that it would use.
fn source(app: &AppHandle) -> Result<(PolicySource, PathBuf), String> {
    let in_use = app.part::<Sessions>().default_session().and_then(|status| match (status.allow_all, &status.policy) {
        (Some(true), _) => Some(PolicySource::AllowAll),
        (_, file) => Some(PolicySource::File { path: file.as_ref()?.into(), profile: status.profile.clone() }),
    });
    let launch = launch::of(app);
    let source = in_use.map_or_else(|| launch.setup(launch.settings()?).policy().map_err(sentence), Ok)?;
    let path = source.path().map_or_else(|| launch.locations.default_policy(), Path::to_owned);
    Ok((source, path))
}

/// The rules that the default session says it works from, and when it read them.
async fn loaded(app: &AppHandle) -> Result<(Vec<PolicySection>, Option<Timestamp>), String> {
    match call(&launch::of(app).locations.default_socket(), &Action::Policy.into(), CALL_TIMEOUT).await {
        Ok(Status { rules: Some(rules), policy_loaded, .. }) => Ok((rules, policy_loaded)),
        Ok(_) => Err("The default session is an earlier Lend, which doesn't report its rules. Restart it.".to_owned()),
        Err(ControlError::NotRunning) => Ok((Vec::new(), None)),
        Err(error) => Err(sentence(format!("The default session couldn't be reached: {error}."))),
    }
}

#[tauri::command]
pub async fn policy_view(app: AppHandle) -> Result<PolicyView, String> {
    let ((source, path), (sections, loaded_at)) = (source(&app)?, loaded(&app).await?);
    blocking(move || {
        if app.get_webview_window(MAIN_LABEL).is_some() {
            let watcher = watch(&app, &path).ok();
            app.part::<Visit>().policy_watcher = watcher;
        }
        let on_disk = source.load(&launch::of(&app).locations.home).map_err(sentence);
        // The rules as shown leave some of the file out, so its time counts too.
        let written = source.path().and_then(|path| path.metadata().ok());
        let written_at = written.and_then(|file| Timestamp::new(file.ctime(), file.ctime_nsec() as i32).ok());
        let changed = written_at > loaded_at || on_disk.as_ref().is_ok_and(|policy| policy.describe() != sections);
        // A sound file is turned down too when its journal can't be opened.
        let journal = on_disk.map(|policy| policy.history.path.clone());
        let error = journal.and_then(|path| path.map_or(Ok(()), |path| journal::check(&path).map_err(sentence))).err();
        let profile = source.profile().map(Text::new);
        PolicyView { path: Text::path(&path), exists: path.is_file(), profile, sections, changed, error }
    })
    .await
}

/// Watches the folder, since an editor saves by replacing the file.
fn watch(app: &AppHandle, path: &Path) -> notify::Result<RecommendedWatcher> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let (app, name) = (app.clone(), path.file_name().map(ToOwned::to_owned));
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        let is_policy = |changed: &PathBuf| changed.file_name() == name.as_deref();
        if event.is_ok_and(|event| !event.kind.is_access() && event.paths.iter().any(is_policy)) {
            app.announce(Topic::Policy);
        }
    })?;
    watcher.watch(path.parent().unwrap_or(&path), RecursiveMode::NonRecursive)?;
    Ok(watcher)
}

#[tauri::command]
pub async fn explain_command(app: AppHandle, line: String, reason: String) -> Result<Explanation, String> {
    let args = shlex::split(&line).ok_or("A quote isn't closed, or the line ends with a backslash.")?;
    if args.is_empty() {
        return Err("Type a command, such as gh pr view 123, or a URL.".to_owned());
    }
    let ((source, _), config) = (source(&app)?, launch::of(&app).config()?);
    blocking(move || {
        let policy = source.load(&config.locations.home).map_err(sentence)?;
        let lookup = Lookup { directory: &config.directory, path: variable(&config.environment, "PATH") };
        Ok(match UrlQuestion::from_words(&args) {
            Some(question) => policy.explain_url(&question),
            None => policy.explain_command(&args, &reason, &lookup),
        })
    })
    .await?
}

#[tauri::command]
pub async fn reload_policy(app: AppHandle) -> Result<(), String> {
    if app.part::<Sessions>().default_session().is_none() {
        return Err("The default session isn't running. Activity says why.".to_owned());
    }
    let machines: Vec<PathBuf> = app
        .part::<Sessions>()
        .all
        .iter()
        .filter(|status| status.machine.is_some())
        .map(|status| status.socket.clone().into())
        .collect();
    let default = control::send(&[launch::of(&app).locations.default_socket()], &Action::Reload.into()).await;
    default.and(control::send(&machines, &Action::ReloadKeepingLeases.into()).await)
}

#[tauri::command]
pub async fn open_policy(app: AppHandle) -> Result<(), String> {
    let (_, path) = source(&app)?;
    if !path.exists() {
        run(launch::of(&app).lend_command().arg("init").arg("--config").arg(&path)).await?;
        app.announce(Topic::Policy);
    }
    let (editor, options) = system::EDITOR;
    let mut command = tokio::process::Command::new(editor);
    // Not waited for: an opener may stay for as long as the editor does.
    let opened = command.args(options).arg(&path).stdin(Stdio::null()).spawn();
    opened.map(drop).map_err(|error| sentence(format!("{editor} couldn't open {}: {error}", path.display())))
}
