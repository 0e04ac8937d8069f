use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use nix::fcntl::{FcntlArg, FdFlag, OFlag, fcntl};
use nix::pty::{OpenptyResult, openpty};
use nix::sys::signal::{Signal, killpg};
use nix::sys::termios::{LocalFlags, SpecialCharacterIndices, tcgetattr};
use nix::unistd::{Pid, getsid, tcgetpgrp};
use rustix::termios::tcsetwinsize;
use tokio::process::Command;

use super::screen::Screen;
use super::tty::{RawMode, Tty};

/// More than any pty buffers. It bounds the last read, which a background process could feed for ever.
const MAX_FINAL_BYTES: usize = 1 << 20;

/// The terminal that a wrapper's child sees.
pub struct Pty {
    master: File,
    /// Kept open, or the master would hang up whenever the child has no descriptor for it.
    slave: OwnedFd,
    pub is_open: bool,
    mode: RawMode,
    /// With its input redirected, the child leaves the keyboard to the rest of the pipeline until it
    /// writes something, such as a question about a host key.
    wants_keys: bool,
    unsent: Vec<u8>,
    screen: Screen,
}

impl Pty {
    /// Replaces each of the command's standard streams that is the terminal, and leaves redirected ones.
    pub fn attach(tty: &Tty, command: &mut Command) -> io::Result<Self> {
        let OpenptyResult { master, slave } = openpty(None, &tcgetattr(tty)?)?;
        for end in [&master, &slave] {
            fcntl(end, FcntlArg::F_SETFD(FdFlag::FD_CLOEXEC))?;
        }
        fcntl(&master, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        tcsetwinsize(&master, tty.size())?;

        let (has_stdin, has_stdout) = (is_controlling(io::stdin()), is_controlling(io::stdout()));
        if has_stdin {
            command.stdin(slave.try_clone()?);
        }
        if has_stdout {
            command.stdout(slave.try_clone()?);
        }
        if is_controlling(io::stderr()) {
            command.stderr(slave.try_clone()?);
        }
        lend_platform::attach_terminal(command, slave.try_clone()?);
        Ok(Self {
            master: master.into(),
            slave,
            is_open: true,
            mode: RawMode { keeps_newlines: !(has_stdin && has_stdout), keeps_signals: !has_stdin },
            wants_keys: has_stdin,
            unsent: Vec::new(),
            screen: Screen::default(),
        })
    }

    /// How the terminal must be set to relay keys, if they are wanted.
    pub fn mode(&self) -> Option<RawMode> {
        self.wants_keys.then_some(self.mode)
    }

    pub fn has_unsent_keys(&self) -> bool {
        !self.unsent.is_empty()
    }

    /// Sends what the child has room for, and keeps the rest.
    pub fn send(&mut self, keys: &[u8]) {
        if let Some(group) = self.group_to_stop(keys) {
            let _ = killpg(group, Signal::SIGSTOP);
        }
        self.unsent.extend(keys);
        match self.master.write(&self.unsent) {
            Ok(count) => _ = self.unsent.drain(..count),
            Err(error) if is_momentary(&error) => {}
            Err(_) => self.unsent.clear(),
        }
    }

    /// The system spares a session's first group from Ctrl-Z, as no shell on this pty could resume it.
    fn group_to_stop(&self, keys: &[u8]) -> Option<Pid> {
        let modes = tcgetattr(&self.slave).ok()?;
        let is_asked = modes.local_flags.contains(LocalFlags::ISIG | LocalFlags::ICANON)
            && keys == [modes.control_chars[SpecialCharacterIndices::VSUSP as usize]];
        let group = is_asked.then(|| tcgetpgrp(&self.master))?.ok()?;
        (getsid(Some(group)) == Ok(group)).then_some(group)
    }

    /// Shows some of what the child wrote, and says how much.
    pub fn show_output(&mut self, tty: &mut Tty) -> io::Result<usize> {
        let mut buffer = [0; 16 << 10];
        let count = match self.master.read(&mut buffer) {
            Err(error) if is_momentary(&error) => return Ok(0),
            other => other.unwrap_or(0),
        };
        self.is_open = count > 0;
        self.wants_keys = self.is_open;
        // Before a password prompt shows, so that its answer is never echoed.
        tty.set_mode(self.mode());
        self.screen.follow(&buffer[..count]);
        tty.write(&buffer[..count])?;
        Ok(count)
    }

    pub fn show_last_output(&mut self, tty: &mut Tty) -> io::Result<()> {
        let mut shown = 0;
        while shown < MAX_FINAL_BYTES {
            match self.show_output(tty)? {
                0 => break,
                count => shown += count,
            }
        }
        Ok(())
    }

    pub fn fit(&self, tty: &Tty) {
        let _ = tcsetwinsize(&self.master, tty.size());
    }

    /// Undoes whatever the child has set that could hide or disguise a prompt.
    pub fn step_aside(&self, tty: &mut Tty) -> io::Result<()> {
        if self.screen.is_alternate() {
            // A full-screen program redraws when its size changes, as it will again in `step_back`.
            let mut size = tty.size();
            size.ws_col -= 1;
            let _ = tcsetwinsize(&self.master, size);
        }
        tty.write(self.screen.reset())
    }

    pub fn step_back(&self, tty: &mut Tty) -> io::Result<()> {
        self.fit(tty);
        tty.write(self.screen.restore())
    }
}

impl AsFd for Pty {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.master.as_fd()
    }
}

fn is_controlling(stream: impl AsFd + io::IsTerminal) -> bool {
    stream.is_terminal() && tcgetpgrp(stream).is_ok()
}

fn is_momentary(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
