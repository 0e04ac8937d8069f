// The commands and events of the main window. A requester's text arrives with its hidden characters escaped.

import { invoke } from "@tauri-apps/api/core";
import { listen, type UnlistenFn } from "@tauri-apps/api/event";

import type * as App from "../generated";

export const onChanged = (handle: (topic: App.Topic) => void): Promise<UnlistenFn> =>
  listen<App.Topic>("changed", (event) => handle(event.payload));
export const onNavigate = (handle: (route: App.Route) => void): Promise<UnlistenFn> =>
  listen<App.Route>("navigate", (event) => handle(event.payload));

export const openingRoute = (): Promise<App.Route> => invoke("opening_route");
export const copyText = (text: string): Promise<void> => invoke("copy_text", { text });

export const activityView = (): Promise<App.ActivityView> => invoke("activity_view");
export const entryDetails = (socket: string, id: string): Promise<App.EntryDetails | null> =>
  invoke("entry_details", { socket, id });
/** With no socket, it acts on every session. */
export const controlSession = (socket: string | null, control: App.ControlRequest): Promise<void> =>
  invoke("control_session", { socket, control });
export const startSession = (): Promise<void> => invoke("start_session");

export const historyPage = (filter: App.HistoryFilter, offset: number, limit: number): Promise<App.HistoryPage> =>
  invoke("history_page", { filter, offset, limit });
export const openJournal = (): Promise<boolean> => invoke("open_journal");
export const closeJournal = (): Promise<void> => invoke("close_journal");
export const exportHistory = (filter: App.HistoryFilter): Promise<string | null> =>
  invoke("export_history", { filter });

export const policyView = (): Promise<App.PolicyView> => invoke("policy_view");
export const explainCommand = (line: string, reason: string): Promise<App.Explanation> =>
  invoke("explain_command", { line, reason });
export const reloadPolicy = (): Promise<void> => invoke("reload_policy");
export const openPolicy = (): Promise<void> => invoke("open_policy");

export const settingsView = (): Promise<App.SettingsView> => invoke("settings_view");
export const saveSettings = (choices: App.SessionChoices): Promise<void> => invoke("save_settings", { choices });
export const choosePolicyFile = (): Promise<string | null> => invoke("choose_policy_file");
export const setStartAtLogin = (enabled: boolean): Promise<void> => invoke("set_start_at_login", { enabled });
export const installCommand = (): Promise<void> => invoke("install_command");
export const runChecks = (): Promise<App.Check[]> => invoke("run_checks");

export const welcomeView = (): Promise<App.WelcomeView> => invoke("welcome_view");
export const sendTrialRequest = (): Promise<string> => invoke("send_trial_request");
export const finishWelcome = (): Promise<void> => invoke("finish_welcome");
