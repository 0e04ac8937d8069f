use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use lend_platform::ProcessGroup;
use lend_policy::{Found, Input, Policy};
use lend_protocol::extension::{self, ExecRequest};
use lend_protocol::files::FilesRequest;
use lend_protocol::frame::{FrameWriter, MAX_STREAM_DATA};
use lend_protocol::message::{STDERR, STDOUT, STREAM_START};
use lend_protocol::record::Record;
use lend_protocol::refusal::RefusalCode;
use lend_protocol::terms::Requirement;
use tokio::net::unix::OwnedWriteHalf;
use tokio::time::{Instant, timeout_at};

use super::input::{Inputs, feed_reviewed};
use super::programs::{Programs, path_to_run};
use crate::approval::Approved;
use crate::body::{self, Body};
use crate::confine::{Confiner, Workspace};
use crate::pipeline::Handler;
use crate::process::{Event, Launcher, Output, not_started};
use crate::redact::Redactor;
use crate::request::{Admitted, Command, Files, duration};
use crate::secrets::{self, SecretValue};
use crate::stop::Stop;

pub struct CommandHandler<'a> {
    pub json: &'a [u8],
    /// Whether `json` is a request with files.
    pub has_files: bool,
    pub confiner: &'a Confiner,
    /// The one that the request was read under.
    pub policy: Option<Arc<Policy>>,
    pub workspace: Option<Workspace>,
    pub programs: &'a Programs,
    pub inputs: &'a Inputs,
    pub launcher: &'a Launcher,
    pub timeout: Duration,
    pub body: &'a mut Body,
    /// Set once the requester has been told to send its input. Under review, that is before the prompt.
    pub is_streaming: &'a mut bool,
    /// Set once the command runs.
    pub has_started: &'a mut bool,
}

impl Handler for CommandHandler<'_> {
    type Subject = Command;
    /// The exit status.
    type Reply = u32;

    async fn read(&mut self, policy: &Arc<Policy>) -> Result<Command, Stop> {
        let FilesRequest { command: asked, optional } = match self.has_files {
            true => FilesRequest::parse(self.json)?,
            false => FilesRequest { command: ExecRequest::parse(self.json)?, optional: true },
        };
        let found = self.programs.find(&asked.args[0], policy, self.launcher).await?;
        let files = self.read_files(&asked, optional, found.as_ref(), policy).await?;
        let verdict = policy.commands.judge(&asked.args, &asked.reason, found.as_ref());
        let mut input = None;
        if verdict.is_ok_and(|permit| permit.grant.input == Input::Review) && !matches!(files, Files::Unwelcome) {
            self.open_stream().await?;
            input = Some(self.inputs.take(&mut self.body.input, self.timeout).await?);
        }
        Ok(Command { asked, found, files, directory: self.launcher.directory.clone(), input })
    }

    async fn confirm(&mut self, admitted: &Admitted<Command>) -> Result<(), Stop> {
        match admitted.grant().confinement.as_ref().zip(self.policy.clone()) {
            Some((confinement, policy)) => self.confiner.check(confinement, policy).await,
            None => Ok(()),
        }
    }

    async fn act(&mut self, approved: Approved<'_, Command>) -> Result<u32, Stop> {
        let deadline = Instant::now() + self.timeout;
        let secrets = secrets::read_all(self.launcher, &approved, &approved.grant().secrets, deadline).await?;
        timeout_at(deadline, self.run(&approved, secrets)).await.unwrap_or_else(|_| {
            let limit = duration(self.timeout);
            Err(Stop::new(RefusalCode::Expired, format!("it ran past the command timeout of {limit}")).advising(format!(
                "The command timed out after {limit}, the laptop's limit. Trying again helps only if it can be quicker."
            )))
        })
    }

    fn stamp(status: &u32, record: &mut Record) {
        record.exit_code = Some(*status);
    }
}

impl CommandHandler<'_> {
    async fn open_stream(&mut self) -> Result<(), Stop> {
        if !std::mem::replace(self.is_streaming, true) {
            self.body.output.queue(&[&extension::response(extension::EXEC, &[STREAM_START])]);
        }
        body::flush(&mut self.body.output).await
    }

    /// Nothing is taken or looked for unless the policy admits the command.
    async fn read_files(
        &mut self,
        asked: &ExecRequest,
        are_optional: bool,
        found: Option<&Found>,
        policy: &Arc<Policy>,
    ) -> Result<Files, Stop> {
        self.policy = Some(policy.clone());
        Ok(match policy.commands.judge(&asked.args, &asked.reason, found) {
            Ok(permit) if self.has_files && permit.grant.takes_files => {
                let workspace = self.workspace.insert(Workspace::new(self.launcher)?);
                Files::Sent(Box::new(self.confiner.upload(self.body, &permit, workspace, self.timeout).await?))
            }
            _ if !are_optional => Files::Unwelcome,
            Ok(permit) if permit.grant.confinement.is_none() && permit.terms.requirement != Requirement::None => {
                Files::Named(self.confiner.named_files(&permit.grant, &self.launcher.directory).await)
            }
            _ => Files::None,
        })
    }

    async fn run(&mut self, approved: &Approved<'_, Command>, secrets: Vec<(&str, SecretValue)>) -> Result<u32, Stop> {
        let grant = approved.grant();
        let (program, argv0) = (grant.program.clone(), grant.argv0.clone());
        let variables = grant.environment.apply(&self.launcher.environment);
        let (is_confined, path) = (grant.confinement.is_some(), || path_to_run(program, argv0));
        let (mut command, launch) = self.launcher.prepare(approved, variables, is_confined, path).await?;
        command.arg0(&grant.argv0).args(&grant.arguments);
        command.envs(secrets.iter().map(|(name, value)| (name, OsStr::from_bytes(value.expose()))));
        let mut sandbox = None;
        if let Some(confinement) = &grant.confinement {
            let workspace = self.workspace.take().map_or_else(|| Workspace::new(self.launcher), Ok)?;
            let (policy, place) = (approved.docket.ledger.policy(), (&launch, &*self.workspace.insert(workspace)));
            let (enclosed, made) = self.confiner.enclose(command, (grant, confinement), policy, place).await?;
            (command, sandbox) = (enclosed, Some(made));
        }
        command.stdin(if grant.input.is_taken() { Stdio::piped() } else { Stdio::null() });
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        approved.docket.commit().await?;
        let group = ProcessGroup::start_in(command, sandbox).await;
        let mut group = group.map_err(|error| not_started(format!("the program couldn't be started: {error}")))?;
        let redactor = grant.redact.then(|| Redactor::new(secrets.iter().map(|(name, value)| (*name, value.expose()))));
        let returning = self.workspace.take_if(|_| approved.subject.files.sent().is_some());
        let masks_files = grant.redact && returning.is_some();
        let file_redactor =
            masks_files.then(|| Redactor::keeping_length(secrets.iter().map(|(_, value)| value.expose())));
        drop(secrets);

        *self.has_started = true;
        self.open_stream().await?;
        let Body { input, output } = self.body;
        // The limit on running commands bounds these frames, so a flood of requests can't starve them.
        input.set_budget(None);
        let stdin = group.stdin.take();
        let feeding = async {
            match grant.input {
                Input::Review => feed_reviewed(approved.subject.input.as_ref(), input, stdin).await,
                Input::Stream | Input::Deny => body::feed(input, stdin).await,
            }
        };
        let confiner = self.confiner;
        let answering = async {
            let status = drain(Output::new(&mut group), output, redactor).await?;
            if let Some((workspace, sent)) = returning.as_ref().zip(approved.subject.files.sent()) {
                confiner.download(workspace, sent, file_redactor, output).await?;
            }
            Ok(status)
        };
        tokio::select! {
            stop = feeding => Err(stop),
            status = answering => status,
        }
    }
}

async fn drain(
    mut from: Output<'_>,
    to: &mut FrameWriter<OwnedWriteHalf>,
    redactor: Option<Redactor>,
) -> Result<u32, Stop> {
    let mut channels = [(STDOUT, redactor.clone()), (STDERR, redactor)];
    // Just after a fork, each page that is written costs a fault. So it grows only for a command that prints much.
    let mut buffer = vec![0; 1 << 10];
    let status = loop {
        let event = from.next(&mut buffer).await;
        let unread = |error| Stop::new(RefusalCode::Failed, format!("its output couldn't be read: {error}"));
        let (channel, count) = match event.map_err(unread)? {
            Event::Exit(status) => break status,
            Event::Data(channel, count) => (channel, count),
        };
        match &mut channels[channel as usize] {
            (kind, None) => to.send_stream(*kind, &buffer[..count]).await.map_err(|_| Stop::disconnected())?,
            (kind, Some(redactor)) => redactor.push(&buffer[..count], &mut |piece| to.queue_stream(*kind, piece)),
        }
        if count == buffer.len() {
            buffer.resize(2 * MAX_STREAM_DATA, 0);
        }
        body::flush(to).await?;
    };
    for (kind, redactor) in &mut channels {
        redactor.iter_mut().for_each(|redactor| redactor.finish(&mut |piece| to.queue_stream(*kind, piece)));
    }
    body::flush(to).await?;
    Ok(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)).cast_unsigned())
}
