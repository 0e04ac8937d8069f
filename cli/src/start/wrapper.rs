//! A session that lasts as long as one child process.

use std::io::{self, ErrorKind, Write};

use lend_daemon::{Placement, Session, SessionConfig};
use lend_platform::Guard;
use lend_protocol::text::Text;
use nix::sys::signal::{Signal, kill, killpg, raise};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;
use tokio::process::Command;

use super::options::SessionOptions;
use crate::review::{self, Terminal};
use crate::signals::{ENDING, Signals};

pub struct Wrapper {
    pub session: Session,
    terminal: Option<Terminal>,
    signals: Signals,
    failure: Option<String>,
}

impl Wrapper {
    pub async fn start(options: &SessionOptions, mut config: SessionConfig) -> anyhow::Result<Self> {
        lend_platform::share_one_heap();
        let announce = options.announcer()?;
        let signals = Signals::catch(ENDING.into_iter().chain([Signal::SIGCHLD, Signal::SIGWINCH, Signal::SIGCONT]))?;
        let terminal = Terminal::open(&config.locations.runtime)?;
        let reviewer = review::reviewer(options.approval.resolve()?, &config, terminal.as_ref());
        let label = Text::new(&config.label);
        config.placement = Placement::Temporary;
        let session = Session::start(config, reviewer).await?;
        announce(&format!("session {label} is listening at {}", Text::path(&session.socket)));
        let ended = session.ended();
        tokio::spawn(async { ended.await.inspect(|cause| tracing::warn!("the session has stopped lending: {cause}")) });
        Ok(Self { session, terminal, signals, failure: None })
    }

    /// Runs the child to its end, and gives its status as a shell would.
    pub async fn run(&mut self, command: Command) -> u8 {
        let program = Text::path(command.as_std().get_program().as_ref());
        let child = match self.spawn(command) {
            Ok(child) => child,
            Err(error) => {
                self.failure = Some(format!("can't run {program}: {error}"));
                return if error.kind() == ErrorKind::NotFound { 127 } else { 126 };
            }
        };
        let guard = Guard::over_process(child.as_raw());
        if let Err(error) = &guard {
            tracing::warn!("{program} would outlive a Lend that is killed: {error}");
        }
        self.session.wrapper.adopt_child(child.as_raw());
        let status = self.wait(child).await;
        guard.into_iter().for_each(Guard::release);
        self.session.wrapper.release_child();
        status
    }

    pub async fn stop(self) {
        self.session.stop().await;
        drop(self.terminal);
        if let Some(failure) = self.failure {
            let _ = writeln!(io::stderr(), "lend: {failure}");
        }
    }

    fn spawn(&self, mut command: Command) -> io::Result<Pid> {
        match &self.terminal {
            Some(terminal) => terminal.relay(&mut command)?,
            None => lend_platform::restore_limits(&mut command),
        }
        // Not tokio's child, whose `wait` can't tell that it has stopped.
        Ok(Pid::from_raw(command.as_std_mut().spawn()?.id().cast_signed()))
    }

    async fn wait(&mut self, child: Pid) -> u8 {
        loop {
            match self.signals.next().await {
                Signal::SIGCHLD => match waitpid(child, Some(WaitPidFlag::WNOHANG | WaitPidFlag::WUNTRACED)) {
                    Ok(WaitStatus::Exited(_, status)) => return status as u8,
                    Ok(WaitStatus::Signaled(_, signal, _)) => return 128 + signal as u8,
                    Ok(WaitStatus::Stopped(..)) => self.stop_with(child).await,
                    Ok(_) => {}
                    Err(error) => {
                        self.failure = Some(format!("can't tell how the program ended: {error}"));
                        return 1;
                    }
                },
                Signal::SIGWINCH | Signal::SIGCONT => self.terminal.iter().for_each(Terminal::refresh),
                // On a pty the child leads a group, and the real terminal's signals reach only Lend.
                ending if self.terminal.is_some() => _ = killpg(child, ending),
                ending => _ = kill(child, ending),
            }
        }
    }

    /// The person's shell can't see a child stop on Lend's pty, so Lend stops too, until `fg`.
    async fn stop_with(&self, child: Pid) {
        if let Some(terminal) = &self.terminal {
            terminal.suspend().await;
            let _ = raise(Signal::SIGTSTP);
            terminal.refresh();
            let _ = killpg(child, Signal::SIGCONT);
        }
    }
}
