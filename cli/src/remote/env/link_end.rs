//! `lend __link`: a machine's end of a link. It listens at the account's link socket for as long as its stdin is open.

use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::process::ExitCode;
use std::time::Duration;

use futures_util::stream;
use lend_daemon::{Locations, SocketFile, accept_own_user};
use lend_link::{Arrival, GREETING};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::unix::pipe;
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::mpsc;

use super::registry::Registry;
use super::relay;
use crate::signals::{ENDING, Signals};

/// No event says that a lock was released.
const RETRY: Duration = Duration::from_secs(1);
const QUICK_RETRY: Duration = Duration::from_millis(10);

/// With no arguments, it prints its version.
#[derive(clap::Args)]
pub struct Arguments {
    /// The same for each link of one session
    #[arg(requires = "laptop")]
    token: Option<String>,
    laptop: Option<String>,
}

pub async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let (Some(token), Some(laptop)) = (arguments.token, arguments.laptop) else {
        writeln!(io::stdout(), "{}", env!("CARGO_PKG_VERSION"))?;
        return Ok(ExitCode::SUCCESS);
    };
    // What passes through may be a passphrase or a command's output.
    lend_platform::harden_daemon();
    let registry = Registry::prepare(&Locations::from_environment()?.home)?;
    let mut signals = Signals::catch(ENDING)?;
    writeln!(io::stdout(), "\n{GREETING}")?;

    let ((arrive, mut arrivals), mut held) = (mpsc::channel(1), None);
    let listening = async {
        let lock = take_turn(&registry, &token, &laptop, &arrive).await?;
        let (listener, file) = lend_daemon::listen(&registry.link_socket())?;
        held = Some(Held { _socket: file, _lock: lock });
        // Shells that ran `lend env` under an earlier link still name the relay.
        let _ = registry.lock().and_then(|_turn| relay::start_if_needed(&registry));
        let listener = UnixListener::from_std(listener)?;
        arrive.send(Arrival::Holder(String::new())).await?;
        while arrive.send(Arrival::Client(accept_own_user(&listener).await.0)).await.is_ok() {}
        anyhow::Ok(())
    };
    let outcome = tokio::select! {
        outcome = listening => outcome,
        _ = lend_link::machine_end(standard_streams()?, stream::poll_fn(|context| arrivals.poll_recv(context))) => Ok(()),
        _ = signals.next() => Ok(()),
    };
    if held.is_some() {
        relay::stop_if_unneeded(&registry).await;
    }
    outcome.map(|()| ExitCode::SUCCESS)
}

/// The socket goes first.
struct Held {
    _socket: SocketFile,
    _lock: File,
}

/// Waits for another laptop's link to end. An end that this session left behind, on a dead connection, is killed.
async fn take_turn(
    registry: &Registry,
    token: &str,
    laptop: &str,
    arrive: &mpsc::Sender<Arrival>,
) -> anyhow::Result<File> {
    let (path, mut announced) = (registry.directory.join("link.lock"), String::new());
    let lock = File::options().write(true).create(true).truncate(false).open(&path)?;
    loop {
        // Under the registry's lock, so that the file names whoever holds it now.
        let turn = registry.lock()?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {}
            taken => {
                taken?;
                lock.set_len(0)?;
                lock.write_all_at(format!("{token} {} {laptop}", std::process::id()).as_bytes(), 0)?;
                return Ok(lock);
            }
        }
        let holder = std::fs::read_to_string(&path)?;
        let mut words = holder.splitn(3, ' ');
        let (is_own, pid) = (words.next() == Some(token), words.next().and_then(|pid| pid.parse().ok()));
        if let Some(pid @ 1..) = pid.filter(|_| is_own) {
            let _ = kill(Pid::from_raw(pid), Signal::SIGKILL);
        }
        drop(turn);
        let name = words.next().filter(|name| !name.is_empty()).unwrap_or("an unnamed computer");
        if !is_own && announced != name {
            announced = name.to_owned();
            arrive.send(Arrival::Holder(announced.clone())).await?;
        }
        tokio::time::sleep(if is_own { QUICK_RETRY } else { RETRY }).await;
    }
}

type Streams = (Box<dyn AsyncRead + Unpin>, Box<dyn AsyncWrite + Unpin>);

/// A server gives pipes or sockets. Tokio's own stdin would cost each frame a trip to another thread.
fn standard_streams() -> io::Result<Streams> {
    let (input, output) = (io::stdin().as_fd().try_clone_to_owned()?, io::stdout().as_fd().try_clone_to_owned()?);
    if let Ok(pipe) = pipe::Receiver::from_owned_fd(input.try_clone()?) {
        return Ok((Box::new(pipe), Box::new(pipe::Sender::from_owned_fd(output)?)));
    }
    let socket = |descriptor| {
        let socket = std::os::unix::net::UnixStream::from(descriptor);
        socket.set_nonblocking(true).and_then(|()| UnixStream::from_std(socket)).map(Box::new)
    };
    Ok((socket(input)?, socket(output)?))
}
