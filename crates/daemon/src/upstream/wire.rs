use std::io::{self, ErrorKind};

use lend_protocol::frame::{Frame, FrameError, FrameReader};
use tokio::io::AsyncWriteExt;
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};

/// One connection to the upstream.
pub struct Wire {
    reader: FrameReader<OwnedReadHalf>,
    writer: OwnedWriteHalf,
    pub peer_pid: Option<i32>,
    pub bindings_heard: usize,
}

impl Wire {
    pub fn new(stream: std::os::unix::net::UnixStream) -> io::Result<Self> {
        stream.set_nonblocking(true)?;
        let stream = UnixStream::from_std(stream)?;
        let peer_pid = lend_platform::peer(&stream).ok().and_then(|peer| peer.pid);
        let (reader, writer) = stream.into_split();
        Ok(Self { reader: FrameReader::new(reader), writer, peer_pid, bindings_heard: 0 })
    }

    /// The error completes "the upstream agent …".
    pub async fn exchange(&mut self, request: &Frame) -> Result<Frame, String> {
        let reply = match self.writer.write_all(request.encoded()).await {
            Ok(()) => self.reader.next().await,
            Err(error) => Err(FrameError::Io(error)),
        };
        match reply {
            Ok(Some(reply)) => Ok(reply),
            Ok(None) | Err(FrameError::Io(_)) => Err("closed the connection without a reply".to_owned()),
            Err(error) => Err(format!("sent a malformed reply: {error}")),
        }
    }

    /// False once the agent has gone, or has sent something that nobody asked for.
    pub fn is_idle(&self) -> bool {
        let unasked = self.reader.get_ref().try_read(&mut [0]);
        !self.reader.has_buffered() && unasked.is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
    }
}
