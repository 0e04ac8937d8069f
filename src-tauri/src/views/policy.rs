use std::path::Path;
use std::process::Stdio;

use lend_frontend::Settings;
use lend_policy::{Explanation, Lookup, PolicySection, PolicySource};
use lend_protocol::control::Action;
use lend_protocol::text::Text;
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use serde::Serialize;
use tauri::{AppHandle, Manager};
use ts_rs::TS;

use super::{blocking, run};
use crate::problem::sentence;
use crate::session::{control, loaded_policy, own};
use crate::state::{LendHandle, Topic};
use crate::{main_window, system};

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
fn source(app: &AppHandle) -> Result<PolicySource, String> {
    let in_use = app.lend().sessions.lock().default_session().and_then(loaded_policy::source);
    let configured = Settings::load(&app.lend().locations).map_err(sentence);
    let launch = own::launch(app);
    in_use.map_or_else(|| Ok(launch.policy(&configured?)), Ok)
}

#[tauri::command]
pub async fn policy_view(app: AppHandle) -> Result<PolicyView, String> {
    let source = source(&app)?;
    blocking(move || {
        let lend = app.lend();
        let path = source.path().map_or_else(|| lend.locations.default_policy(), Path::to_owned);
        if app.get_webview_window(main_window::LABEL).is_some() {
            let watcher = watch(&app, &path).ok();
            lend.visit.lock().policy_watcher = watcher;
        }
        let loaded = lend.loaded_policy.lock().clone();
        let contents = loaded_policy::contents(&path);
        let changed = contents != loaded.contents;
        // A sound file is turned down too when its journal can't be opened.
        let turned_down = lend.sessions.lock().default_session().and_then(|status| status.policy_error.clone());
        let error = source.load(&lend.locations.home).err().map(sentence);
        PolicyView {
            path: Text::path(&path),
            exists: contents.is_some(),
            profile: source.profile().map(Text::new),
            changed,
            sections: loaded.sections,
            error: error.or(turned_down.filter(|_| !changed).map(sentence)),
        }
    })
    .await
}

/// Watches the folder, since an editor saves by replacing the file.
fn watch(app: &AppHandle, path: &Path) -> notify::Result<RecommendedWatcher> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let (app, name) = (app.clone(), path.file_name().map(ToOwned::to_owned));
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        let is_policy = |changed: &std::path::PathBuf| changed.file_name() == name.as_deref();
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
        return Err("Type a command, such as gh pr view 123.".to_owned());
    }
    let (source, config) = (source(&app)?, own::config(&app)?);
    let path = own::launch(&app).variable("PATH").map(ToOwned::to_owned);
    blocking(move || {
        let policy = source.load(&config.locations.home).map_err(sentence)?;
        Ok(policy.explain_command(&args, &reason, &Lookup { directory: &config.directory, path: path.as_deref() }))
    })
    .await?
}

#[tauri::command]
pub async fn reload_policy(app: AppHandle) -> Result<(), String> {
    if app.lend().sessions.lock().default_session().is_none() {
        return Err("The default session isn't running. Activity says why.".to_owned());
    }
    control::send(&[app.lend().locations.default_socket()], &Action::Reload.into()).await
}

#[tauri::command]
pub async fn open_policy(app: AppHandle) -> Result<(), String> {
    let path = source(&app)?.path().map_or_else(|| app.lend().locations.default_policy(), Path::to_owned);
    if !path.exists() {
        run(own::launch(&app).lend_command().arg("init").arg("--config").arg(&path)).await?;
        app.announce(Topic::Policy);
    }
    let (editor, options) = system::EDITOR;
    let mut command = tokio::process::Command::new(editor);
    // Not waited for: an opener may stay for as long as the editor does.
    let opened = command.args(options).arg(&path).stdin(Stdio::null()).spawn();
    opened.map(drop).map_err(|error| sentence(format!("{editor} couldn't open {}: {error}", path.display())))
}
