use std::future::poll_fn;
use std::io;
use std::os::fd::AsFd;
use std::pin::Pin;
use std::process::ExitStatus;
use std::task::{Context, Poll};

use lend_platform::ProcessGroup;
use tokio::io::{AsyncRead, ReadBuf};

/// The most that a pipe can be made to hold. A background child could refill it for ever.
const MAX_LEFT_IN_PIPE: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Channel {
    Stdout,
    Stderr,
}

pub enum Event {
    /// This many bytes are in the buffer.
    Data(Channel, usize),
    Exit(ExitStatus),
}

trait Source: AsyncRead + AsFd + Unpin + Send {}
impl<T: AsyncRead + AsFd + Unpin + Send> Source for T {}

struct Pipe {
    channel: Channel,
    source: Box<dyn Source>,
    read_since_exit: usize,
}

/// A child's output and then its status. It doesn't wait for others who inherited the pipes.
pub struct Output<'a> {
    child: &'a mut ProcessGroup,
    pipes: Vec<Pipe>,
    status: Option<ExitStatus>,
}

impl<'a> Output<'a> {
    pub fn new(child: &'a mut ProcessGroup) -> Self {
        let pipe = |channel, source| Pipe { channel, source, read_since_exit: 0 };
        let stdout = child.stdout.take().map(|source| pipe(Channel::Stdout, Box::new(source) as Box<dyn Source>));
        let stderr = child.stderr.take().map(|source| pipe(Channel::Stderr, Box::new(source)));
        Self { child, pipes: stdout.into_iter().chain(stderr).collect(), status: None }
    }

    /// `buffer` must not be empty.
    pub async fn next(&mut self, buffer: &mut [u8]) -> io::Result<Event> {
        let status = match self.status {
            Some(status) => status,
            None => tokio::select! {
                data = poll_fn(|context| poll_pipes(&mut self.pipes, context, buffer)) => return data,
                status = self.child.wait() => *self.status.insert(status?),
            },
        };
        // All that the child wrote is in the pipes now. They are read directly, since the runtime may
        // not yet have heard that they are ready.
        while let Some(pipe) = self.pipes.first_mut() {
            match nix::unistd::read(pipe.source.as_fd(), buffer) {
                Ok(count) if count > 0 && pipe.read_since_exit < MAX_LEFT_IN_PIPE => {
                    pipe.read_since_exit += count;
                    return Ok(Event::Data(pipe.channel, count));
                }
                _ => drop(self.pipes.remove(0)),
            }
        }
        Ok(Event::Exit(status))
    }
}

fn poll_pipes(pipes: &mut Vec<Pipe>, context: &mut Context<'_>, buffer: &mut [u8]) -> Poll<io::Result<Event>> {
    let mut index = 0;
    while let Some(pipe) = pipes.get_mut(index) {
        let mut buffer = ReadBuf::new(buffer);
        match Pin::new(&mut pipe.source).poll_read(context, &mut buffer)? {
            Poll::Pending => index += 1,
            Poll::Ready(()) if buffer.filled().is_empty() => drop(pipes.remove(index)),
            Poll::Ready(()) => {
                let event = Event::Data(pipe.channel, buffer.filled().len());
                // The other pipe goes first next time, so that a busy one can't starve it.
                pipes.rotate_left(index + 1);
                return Poll::Ready(Ok(event));
            }
        }
    }
    Poll::Pending
}
