//! The connection while it carries a command's input and output.

use std::os::unix::process::ExitStatusExt;

use lend_platform::ProcessGroup;
use lend_protocol::extension::{self, MAX_STREAM_DATA};
use lend_protocol::frame::{FrameError, FrameReader, FrameWriter};
use lend_protocol::message::{STDERR, STDIN, STDIN_END, STDOUT, STREAM_START};
use lend_protocol::refusal::RefusalCode;
use lend_protocol::wire::Malformed;
use tokio::io::AsyncWriteExt;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio::process::ChildStdin;

use super::output::{Channel, Event, Output};
use crate::redact::Redactor;
use crate::stop::Stop;

pub struct Stream<'a> {
    reader: &'a mut FrameReader<OwnedReadHalf>,
    writer: &'a mut FrameWriter<OwnedWriteHalf>,
    has_started: bool,
}

impl<'a> Stream<'a> {
    pub fn new(reader: &'a mut FrameReader<OwnedReadHalf>, writer: &'a mut FrameWriter<OwnedWriteHalf>) -> Self {
        Self { reader, writer, has_started: false }
    }

    /// Whether the requester has been told that its command runs.
    pub fn has_started(&self) -> bool {
        self.has_started
    }

    /// Each direction moves one frame at a time and waits for its sink, which is the back-pressure.
    pub(super) async fn relay(&mut self, child: &mut ProcessGroup, redactor: Option<Redactor>) -> Result<u32, Stop> {
        self.has_started = true;
        // The limit on running commands bounds these frames, so a flood of requests can't starve them.
        self.reader.set_budget(None);
        let start = extension::response(extension::EXEC, &[STREAM_START]);
        self.writer.send(&[&start]).await.map_err(|_| Stop::disconnected())?;
        let stdin = child.stdin.take();
        tokio::select! {
            stop = feed(self.reader, stdin) => Err(stop),
            status = drain(Output::new(child), self.writer, redactor) => status,
        }
    }
}

/// Input that the command doesn't take is read and dropped, so that a close behind it is seen.
async fn feed(reader: &mut FrameReader<OwnedReadHalf>, mut stdin: Option<ChildStdin>) -> Stop {
    let mut has_ended = false;
    loop {
        let frame = match reader.next().await {
            Ok(Some(frame)) => frame,
            Err(FrameError::Length(_)) => return Malformed("a frame of the command's input has a bad length").into(),
            Ok(None) | Err(_) => return Stop::disconnected(),
        };
        match frame.body() {
            [STDIN, data @ ..] if !has_ended && data.len() <= MAX_STREAM_DATA => {
                if let Some(pipe) = &mut stdin
                    && pipe.write_all(data).await.is_err()
                {
                    stdin = None;
                }
            }
            [STDIN_END] if !has_ended => (stdin, has_ended) = (None, true),
            _ => return Malformed("the requester sent a frame that isn't input").into(),
        }
    }
}

async fn drain(
    mut output: Output<'_>,
    writer: &mut FrameWriter<OwnedWriteHalf>,
    redactor: Option<Redactor>,
) -> Result<u32, Stop> {
    let mut redactors = [redactor.clone(), redactor];
    let mut buffer = vec![0; 2 * MAX_STREAM_DATA];
    let status = loop {
        let event = output.next(&mut buffer).await;
        match event.map_err(|error| Stop::new(RefusalCode::Failed, format!("its output couldn't be read: {error}")))? {
            Event::Exit(status) => break status,
            Event::Data(channel, count) => match &mut redactors[channel as usize] {
                None => queue(writer, channel, &buffer[..count]),
                Some(redactor) => redactor.push(&buffer[..count], &mut |piece| queue(writer, channel, piece)),
            },
        }
        writer.flush().await.map_err(|_| Stop::disconnected())?;
    };
    for channel in [Channel::Stdout, Channel::Stderr] {
        if let Some(redactor) = &mut redactors[channel as usize] {
            redactor.finish(&mut |piece| queue(writer, channel, piece));
        }
    }
    writer.flush().await.map_err(|_| Stop::disconnected())?;
    Ok(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)).cast_unsigned())
}

fn queue(writer: &mut FrameWriter<OwnedWriteHalf>, channel: Channel, data: &[u8]) {
    writer.queue_stream(if channel == Channel::Stdout { STDOUT } else { STDERR }, data);
}
