//! Drafts the edits that a session is asked for, and saves one once the person has confirmed it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, anyhow, bail, ensure};
use async_trait::async_trait;
use lend_daemon::{Draft, Editor, Plan, SessionConfig, journal};
use lend_http::{parse_method, split_url};
use lend_policy::{Lookup, Policy, PolicySource, file};
use lend_protocol::client::{LOCAL_AGENT_TIMEOUT, list_keys};
use lend_protocol::control::Edit;
use lend_protocol::terms::EditKind;
use lend_protocol::text::Text;
use tokio::task::spawn_blocking;

use super::plan::plan;
use super::{Change, Edited, NewCredential, NewPreset, NewRule, NewUrl, PolicyFile, Scheme};
use crate::presets::{Asking, Preset, Reference};
use crate::starter::{Starter, everything_asks};
use crate::{fleet, variable};

struct FileEditor {
    config: SessionConfig,
    path: PathBuf,
    /// The file before the last edit, and its edition after it.
    last: Mutex<Option<(Vec<u8>, String)>>,
}

pub(crate) fn editor_for(config: &SessionConfig) -> Option<Arc<dyn Editor>> {
    let path = config.policy.path()?.to_owned();
    Some(Arc::new(FileEditor { config: config.clone(), path, last: Mutex::default() }))
}

#[async_trait]
impl Editor for FileEditor {
    async fn draft(self: Arc<Self>, edit: Edit, edition: String) -> Result<Draft, String> {
        // It reads files and looks for programs, which the session's thread must never wait for.
        let runtime = tokio::runtime::Handle::current();
        let drafting = spawn_blocking(move || runtime.block_on(self.draft_here(edit, &edition)));
        drafting.await.map_err(|error| error.to_string())?.map_err(|error| format!("{error:#}"))
    }
}

impl FileEditor {
    async fn draft_here(self: Arc<Self>, edit: Edit, edition: &str) -> anyhow::Result<Draft> {
        let (file, lookup) = (self.file(), self.lookup());
        if let Edit::Switch { path, is_default, profile } = edit {
            let source = if is_default {
                PolicySource::DefaultFile { path, profile }
            } else {
                PolicySource::File { path, profile }
            };
            return Ok(Draft { plan: self.plan_switch(&source)?, save: Box::pin(async { Ok(()) }) });
        }
        // A broken file is named as such, and a changed one before any change is tried on it.
        let now = file.rewrite(|_, bytes| Ok(bytes.map_or_else(|| everything_asks().into(), Vec::from)))?;
        file.check_edition(now.old_bytes.as_deref(), edition)?;
        let (kind, change, edited) = match edit {
            Edit::Create => {
                ensure!(now.old_bytes.is_none(), "there is a policy already");
                let text = self.starter().await?.text();
                (EditKind::Create, None, file.rewrite(|_, _| Ok(text.into()))?)
            }
            Edit::Undo => {
                let last = self.last.lock().unwrap_or_else(PoisonError::into_inner).clone();
                let (bytes, _) = last
                    .filter(|(_, after)| after == edition)
                    .context("the last change to the file wasn't made here")?;
                (EditKind::Undo, None, file.rewrite(|_, _| Ok(bytes))?)
            }
            edit => {
                let change = self.change(edit, &now.before).await?;
                let edited = file.draft(&change, &lookup)?;
                (change.kind(&edited), Some(change), edited)
            }
        };
        file.check_edition(edited.old_bytes.as_deref(), edition)?;
        ensure!(edited.old_bytes.as_ref() != Some(&edited.new_bytes), "that would change nothing");
        // A session turns down a policy whose journal it can't open.
        edited.after.history.path.as_deref().map(journal::check).transpose()?;
        let plan = plan(kind, &self.path, &edited, change.as_ref(), &lookup);
        Ok(Draft { plan, save: Box::pin(self.clone().save(edited)) })
    }

    async fn change(&self, edit: Edit, before: &Policy) -> anyhow::Result<Change> {
        let reference =
            |text: Option<String>| text.as_deref().map(Reference::parse).transpose().map_err(|why| anyhow!(why));
        Ok(match edit {
            Edit::Add { list, keys, like } => Change::Add { list, keys, like },
            Edit::Set { place, keys } => Change::Set { place, keys },
            Edit::Remove { place } => Change::Remove { place },
            Edit::AddCommand { words, keys } => {
                Change::Command(NewRule::new(&words, keys, &self.lookup()).map_err(|why| anyhow!(why))?)
            }
            Edit::AddPreset { name, secret, scopes } => {
                let preset =
                    name.parse().with_context(|| format!("there is no preset called {}", Text::argument(&name)))?;
                ensure!(scopes.is_empty() || preset == Preset::Npm, "only npm has scopes");
                let scopes = scopes
                    .iter()
                    .map(|scope| scope.parse())
                    .collect::<Result<_, &str>>()
                    .map_err(|why| anyhow!(why))?;
                let new = NewPreset { preset, secret: reference(secret)?, scopes, asking: Asking::default() };
                Change::Preset(new.with_login(before, &self.lookup(), self.home()).await.map_err(|why| anyhow!(why))?)
            }
            Edit::AddUrl { url, methods, git, approval, secret, header, user } => {
                let (host, path) = split_url(url.trim())?;
                let methods = methods
                    .iter()
                    .map(|word| parse_method(&word.to_ascii_uppercase()).map(|method| method.to_string()));
                let scheme = Scheme::of(header, user);
                let approval = approval.map(|word| word.parse()).transpose().map_err(|why: String| anyhow!(why))?;
                Change::Url(Box::new(NewUrl {
                    host,
                    path: path.parse()?,
                    methods: methods.collect::<Result<_, _>>()?,
                    git,
                    refs: Vec::new(),
                    credential: reference(secret)?.map(|secret| NewCredential {
                        secret,
                        scheme,
                        variables: Vec::new(),
                    }),
                    asking: Asking { approval, ..Asking::default() },
                }))
            }
            Edit::Allow { .. } | Edit::Create | Edit::Undo | Edit::Switch { .. } => {
                bail!("that isn't a change to a rule")
            }
        })
    }

    async fn starter(&self) -> anyhow::Result<Starter> {
        let mut keys = Vec::new();
        for socket in &self.config.upstreams {
            let unlisted = || {
                format!(
                    "the SSH agent at {} didn't list its keys. Start or unlock it, or choose another in Settings",
                    Text::path(socket)
                )
            };
            keys.extend(list_keys(socket, LOCAL_AGENT_TIMEOUT).await.ok().with_context(unlisted)?);
        }
        let keys =
            keys.into_iter().map(|listed| (listed.key.certified.unwrap_or(listed.key.fingerprint), listed.comment));
        Ok(Starter::new(keys, Preset::logged_in(&self.lookup(), self.home()).await, &self.lookup()))
    }

    fn plan_switch(&self, source: &PolicySource) -> anyhow::Result<Plan> {
        let before = self.config.policy.load(self.home()).unwrap_or_else(|_| Policy::deny_all());
        let edited = Edited { before, after: source.load(self.home())?, old_bytes: None, new_bytes: Vec::new() };
        let plan = plan(EditKind::Switch, source.path().unwrap_or(&self.path), &edited, None, &self.lookup());
        // Its denials say nothing of what the next edit of that file admits.
        Ok(Plan { subject: source.profile().map(Text::new), only_narrows: false, ..plan })
    }

    async fn save(self: Arc<Self>, edited: Edited) -> Result<(), String> {
        let editor = self.clone();
        let saved = spawn_blocking(move || editor.file().save(&edited).map(|()| edited)).await;
        let Edited { old_bytes, new_bytes, .. } =
            saved.map_err(|error| error.to_string())?.map_err(|error| error.to_string())?;
        let last = (old_bytes.unwrap_or_else(|| everything_asks().into()), file::edition(Some(&new_bytes)));
        *self.last.lock().unwrap_or_else(PoisonError::into_inner) = Some(last);
        let missed = fleet::reload_on(&self.config.locations, &self.path).await.failures;
        if missed.is_empty() { Ok(()) } else { Err(format!("the file is saved, but {}", missed.join(", and "))) }
    }

    fn home(&self) -> &Path {
        &self.config.locations.home
    }

    fn file(&self) -> PolicyFile<'_> {
        PolicyFile { path: &self.path, profile: self.config.policy.profile(), home: self.home() }
    }

    fn lookup(&self) -> Lookup<'_> {
        Lookup { directory: &self.config.directory, path: variable(&self.config.environment, "PATH") }
    }
}
