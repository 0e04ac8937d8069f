/// A command that is listed here can be called only by a window whose capability file allows it.
const COMMANDS: &[&str] = &[
    "popup_view",
    "popup_drawn",
    "answer_prompt",
    "focus_popup",
    "opening_route",
    "copy_text",
    "activity_view",
    "entry_details",
    "control_session",
    "start_session",
    "history_page",
    "open_journal",
    "close_journal",
    "export_history",
    "policy_view",
    "explain_command",
    "reload_policy",
    "open_policy",
    "settings_view",
    "save_settings",
    "choose_policy_file",
    "set_start_at_login",
    "install_command",
    "run_checks",
    "welcome_view",
    "send_trial_request",
    "finish_welcome",
];

fn main() {
    println!("cargo:rerun-if-changed=../ui/dist");
    // By default Tauri watches the permissions that it writes, and so builds a fresh checkout twice.
    let manifest = tauri_build::AppManifest::new().commands(COMMANDS).permissions_path_pattern("permissions/*.toml");
    if let Err(error) = tauri_build::try_build(tauri_build::Attributes::new().app_manifest(manifest)) {
        panic!("{error:#}");
    }
}
