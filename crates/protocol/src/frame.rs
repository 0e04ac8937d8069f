//! Frames of the agent protocol: a four-byte big-endian length, then a body that starts with its type.

use std::io::{self, IoSlice};
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;
use zeroize::{Zeroize, Zeroizing};

use crate::message::{FILE_DATA, IDENTITIES_ANSWER, SIGN_REQUEST, SIGN_RESPONSE, STDERR, STDIN, STDOUT};

pub const MAX_FRAME: usize = 262_144;
/// The most data in one frame of a command's stream.
pub const MAX_STREAM_DATA: usize = 32_768;
pub const UNFINISHED_FRAME_TIMEOUT: Duration = Duration::from_secs(30);
const HEADER: usize = 4;
/// Takes an ordinary request in one read, and is all that an idle connection holds.
const READ_AHEAD: usize = 1024;
/// What a connection may hold apart from the shared budget, so that no flood can fail an ordinary request.
const OWN_ALLOWANCE: usize = 8 << 10;

#[derive(Debug, thiserror::Error)]
pub enum FrameError {
    #[error("a frame's length is {0}, outside 1 to {MAX_FRAME}")]
    Length(usize),
    #[error("a frame was left unfinished")]
    Unfinished,
    #[error("too many bytes of requests are buffered")]
    OverBudget,
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A whole frame. It may hold a private key, so it has no `Debug` and is wiped when dropped.
pub struct Frame {
    bytes: Vec<u8>,
    charges: Vec<OwnedSemaphorePermit>,
}

impl Frame {
    pub fn from_body(body: &[u8]) -> Self {
        Self { bytes: [&(body.len() as u32).to_be_bytes(), body].concat(), charges: Vec::new() }
    }

    /// The length and the body, exactly as they came.
    pub fn encoded(&self) -> &[u8] {
        &self.bytes
    }

    /// The type and what follows it.
    pub fn body(&self) -> &[u8] {
        &self.bytes[HEADER..]
    }

    /// Makes room towards `size`. Under a budget it only doubles, so a length alone claims next to nothing.
    fn grow(&mut self, size: usize, budgets: Option<&[Arc<Semaphore>; 2]>) -> Result<(), FrameError> {
        let held = self.bytes.len().saturating_sub(HEADER);
        let room = if budgets.is_some() { size.min(HEADER + READ_AHEAD.max(2 * held)) } else { size };
        if let Some(budgets) = budgets {
            let charge =
                |budget: &Arc<Semaphore>| budget.clone().try_acquire_many_owned((room - HEADER - held) as u32).ok();
            self.charges.push(budgets.iter().find_map(charge).ok_or(FrameError::OverBudget)?);
        }
        let outgrown = Zeroizing::new(std::mem::replace(&mut self.bytes, Vec::with_capacity(room)));
        self.bytes.extend_from_slice(&outgrown);
        Ok(())
    }
}

impl Drop for Frame {
    fn drop(&mut self) {
        // These carry no key or passphrase, and wiping them would slow every stream and login.
        let is_bulk = matches!(
            self.bytes.get(HEADER),
            Some(&(STDIN | STDOUT | STDERR | FILE_DATA | SIGN_REQUEST | SIGN_RESPONSE | IDENTITIES_ANSWER))
        );
        if !is_bulk {
            self.bytes.zeroize();
        }
    }
}

pub struct FrameReader<R> {
    input: R,
    ahead: Zeroizing<Vec<u8>>,
    /// A frame that has begun, and the size it will have.
    partial: Option<(Frame, usize)>,
    deadline: Option<Instant>,
    /// The connection's own allowance, then the shared budget.
    budgets: Option<[Arc<Semaphore>; 2]>,
    is_budget_suspended: bool,
}

impl<R: AsyncRead + Unpin> FrameReader<R> {
    pub fn new(input: R) -> Self {
        let ahead = Zeroizing::new(Vec::with_capacity(READ_AHEAD));
        Self { input, ahead, partial: None, deadline: None, budgets: None, is_budget_suspended: false }
    }

    /// Frames are charged by the byte as they arrive, until they are dropped.
    pub fn set_budget(&mut self, budget: Option<Arc<Semaphore>>) {
        self.budgets = budget.map(|shared| [Arc::new(Semaphore::new(OWN_ALLOWANCE)), shared]);
    }

    pub fn suspend_budget(&mut self, is_suspended: bool) {
        self.is_budget_suspended = is_suspended;
    }

    pub fn get_ref(&self) -> &R {
        &self.input
    }

    /// Whether bytes past the last frame have been read.
    pub fn has_buffered(&self) -> bool {
        !self.ahead.is_empty() || self.partial.is_some()
    }

    /// The next frame, or `None` at a clean end of input. Safe to cancel.
    pub async fn next(&mut self) -> Result<Option<Frame>, FrameError> {
        loop {
            if let Some(frame) = self.take_buffered()? {
                self.deadline = None;
                return Ok(Some(frame));
            }
            let has_begun = self.has_buffered();
            let count = if has_begun {
                let deadline = *self.deadline.get_or_insert_with(|| Instant::now() + UNFINISHED_FRAME_TIMEOUT);
                tokio::time::timeout_at(deadline, self.read_more()).await.map_err(|_| FrameError::Unfinished)??
            } else {
                self.read_more().await?
            };
            match count {
                0 if has_begun => return Err(FrameError::Unfinished),
                0 => return Ok(None),
                _ => {}
            }
        }
    }

    /// Reads only into spare capacity, so no buffer is reallocated and left unwiped.
    async fn read_more(&mut self) -> io::Result<usize> {
        let (buffer, size) = match &mut self.partial {
            Some((frame, size)) => (&mut frame.bytes, *size),
            None => (&mut *self.ahead, READ_AHEAD),
        };
        (&mut self.input).take((size.min(buffer.capacity()) - buffer.len()) as u64).read_buf(buffer).await
    }

    fn take_buffered(&mut self) -> Result<Option<Frame>, FrameError> {
        let budgets = self.budgets.as_ref().filter(|_| !self.is_budget_suspended);
        if self.partial.is_none()
            && let Some(header) = self.ahead.first_chunk::<HEADER>()
        {
            let length = u32::from_be_bytes(*header) as usize;
            if !(1..=MAX_FRAME).contains(&length) {
                return Err(FrameError::Length(length));
            }
            let size = HEADER + length;
            let mut frame = Frame { bytes: Vec::new(), charges: Vec::new() };
            frame.grow(size, budgets)?;
            let taken = size.min(self.ahead.len());
            frame.bytes.extend_from_slice(&self.ahead[..taken]);
            let left = self.ahead.len() - taken;
            self.ahead.copy_within(taken.., 0);
            self.ahead[left..].fill(0);
            self.ahead.truncate(left);
            self.partial = Some((frame, size));
        }
        if let Some((frame, size)) = &mut self.partial
            && frame.bytes.len() == frame.bytes.capacity()
            && frame.bytes.len() < *size
        {
            frame.grow(*size, budgets)?;
        }
        Ok(self.partial.take_if(|(frame, size)| frame.bytes.len() == *size).map(|(frame, _)| frame))
    }
}

/// The length and type that go before a piece of a stream.
pub(crate) fn stream_header(kind: u8, data_length: usize) -> [u8; HEADER + 1] {
    let [a, b, c, d] = (data_length as u32 + 1).to_be_bytes();
    [a, b, c, d, kind]
}

/// Writes frames so that a cancelled write is finished by the next one, and never tears the stream.
pub struct FrameWriter<W> {
    output: W,
    pending: Vec<u8>,
    written: usize,
    /// Where in `pending` the latest frame starts.
    last_frame: usize,
}

impl<W: AsyncWrite + Unpin> FrameWriter<W> {
    pub fn new(output: W) -> Self {
        Self { output, pending: Vec::new(), written: 0, last_frame: 0 }
    }

    /// Adds a frame whose body is `parts` joined. It goes out with the next `send` or `flush`.
    pub fn queue(&mut self, parts: &[&[u8]]) {
        let length: usize = parts.iter().map(|part| part.len()).sum();
        self.last_frame = self.pending.len();
        self.pending.reserve(HEADER + length);
        self.pending.extend_from_slice(&(length as u32).to_be_bytes());
        for part in parts {
            self.pending.extend_from_slice(part);
        }
    }

    /// Adds a piece of a stream. Pieces share a frame where they can, since the reader pays a write for each frame.
    pub fn queue_stream(&mut self, kind: u8, data: &[u8]) {
        let room = match self.pending.get(self.last_frame + HEADER..) {
            Some([last, held @ ..]) if *last == kind && self.written <= self.last_frame => {
                MAX_STREAM_DATA.saturating_sub(held.len())
            }
            _ => 0,
        };
        let (joined, rest) = data.split_at(room.min(data.len()));
        if !joined.is_empty() {
            self.pending.extend_from_slice(joined);
            let (header, body) = self.pending[self.last_frame..].split_at_mut(HEADER);
            header.copy_from_slice(&(body.len() as u32).to_be_bytes());
        }
        rest.chunks(MAX_STREAM_DATA).for_each(|chunk| self.queue(&[&[kind], chunk]));
    }

    /// Sends a piece of a stream, and copies only what the first write leaves.
    ///
    /// A copy that moves data by just a header's length within its page is very slow on AMD's processors.
    pub async fn send_stream(&mut self, kind: u8, data: &[u8]) -> io::Result<()> {
        self.flush().await?;
        let frames: Vec<_> =
            data.chunks(MAX_STREAM_DATA).map(|chunk| (stream_header(kind, chunk.len()), chunk)).collect();
        let mut parts: Vec<_> =
            frames.iter().flat_map(|(header, chunk)| [IoSlice::new(header), IoSlice::new(chunk)]).collect();
        let sent = self.output.write_vectored(&parts).await?;
        let mut rest = &mut parts[..];
        IoSlice::advance_slices(&mut rest, sent);
        rest.iter().for_each(|part| self.pending.extend_from_slice(part));
        // Nothing may join a frame whose start has gone.
        self.last_frame = self.pending.len();
        self.flush().await
    }

    pub async fn send(&mut self, parts: &[&[u8]]) -> io::Result<()> {
        self.queue(parts);
        self.flush().await
    }

    pub async fn flush(&mut self) -> io::Result<()> {
        while self.written < self.pending.len() {
            match self.output.write(&self.pending[self.written..]).await? {
                0 => return Err(io::ErrorKind::WriteZero.into()),
                count => self.written += count,
            }
        }
        self.pending = Vec::new();
        self.written = 0;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encoded(bodies: &[Vec<u8>]) -> Vec<u8> {
        bodies.iter().flat_map(|body| Frame::from_body(body).encoded().to_vec()).collect()
    }

    #[tokio::test]
    async fn frames_survive_any_size_of_read() {
        let bodies = [vec![11], vec![7; 1020], vec![8; 1021], vec![9; MAX_FRAME], vec![1, 2]];
        for chunk in [1, 3, 5, 1024, 1 << 20] {
            let (mut near, far) = tokio::io::duplex(chunk);
            let bytes = encoded(&bodies);
            tokio::spawn(async move { near.write_all(&bytes).await });
            let mut reader = FrameReader::new(far);
            reader.set_budget((chunk > 1).then(|| Arc::new(Semaphore::new(MAX_FRAME))));
            for body in &bodies {
                assert!(reader.next().await.unwrap().unwrap().body() == body);
            }
            assert!(reader.next().await.unwrap().is_none());
        }
    }

    #[tokio::test]
    async fn pieces_of_one_stream_share_frames_up_to_the_limit() {
        let mut writer = FrameWriter::new(Vec::new());
        let long = vec![b'x'; MAX_STREAM_DATA];
        for (kind, piece) in [(STDOUT, &b"a"[..]), (STDOUT, b""), (STDOUT, b"b"), (STDERR, b"x"), (STDERR, &long)] {
            writer.queue_stream(kind, piece);
        }
        writer.flush().await.unwrap();
        writer.queue_stream(STDERR, b"later");
        writer.flush().await.unwrap();
        let bodies = [(STDOUT, &b"ab"[..]), (STDERR, &long), (STDERR, b"x"), (STDERR, b"later")];
        assert!(writer.output == encoded(&bodies.map(|(kind, data)| [&[kind], data].concat())));
    }

    #[tokio::test]
    async fn a_piece_that_is_sent_in_part_and_cancelled_is_finished_by_the_next_write() {
        let data: Vec<u8> = (0..=250).cycle().take(MAX_STREAM_DATA + 3).collect();
        let (first, second) = data.split_at(MAX_STREAM_DATA);
        let expected = encoded(&[first, second, b"next"].map(|piece| [&[STDOUT], piece].concat()));
        // Inside each header and each frame's data, and at their ends.
        for room in [1, 4, 5, 6].into_iter().chain((4..=14).map(|past| MAX_STREAM_DATA + past)) {
            let (near, mut far) = tokio::io::duplex(room);
            let mut writer = FrameWriter::new(near);
            tokio::select! {
                biased;
                sent = writer.send_stream(STDOUT, &data) => sent.unwrap(),
                () = std::future::ready(()) => {}
            }
            writer.queue_stream(STDOUT, b"next");
            let mut arrived = Vec::new();
            let (sent, read) = tokio::join!(async move { writer.flush().await }, far.read_to_end(&mut arrived));
            assert!(sent.is_ok() && read.is_ok() && arrived == expected, "with room for {room} bytes");
        }
    }

    #[tokio::test]
    async fn a_bad_length_is_refused_from_the_header_alone() {
        for length in [0, MAX_FRAME as u32 + 1, u32::MAX] {
            let header = length.to_be_bytes();
            assert!(matches!(FrameReader::new(&header[..]).next().await, Err(FrameError::Length(_))));
        }
    }

    #[tokio::test(start_paused = true)]
    async fn dripping_bytes_does_not_extend_the_deadline() {
        let (mut near, far) = tokio::io::duplex(64);
        tokio::spawn(async move {
            tokio::time::sleep(Duration::from_secs(3600)).await;
            for byte in [0, 0, 1, 0].into_iter().chain([1; 200]) {
                let _ = near.write_all(&[byte]).await;
                tokio::time::sleep(Duration::from_secs(7)).await;
            }
        });
        let start = Instant::now();
        assert!(matches!(FrameReader::new(far).next().await, Err(FrameError::Unfinished)));
        assert_eq!(start.elapsed().as_secs(), 3630);
    }

    #[tokio::test]
    async fn a_frame_holds_its_share_of_the_budget_until_dropped() {
        let bytes = encoded(&[vec![1; OWN_ALLOWANCE + 6], vec![2; 5]]);
        let mut reader = FrameReader::new(&bytes[..]);
        reader.set_budget(Some(Arc::new(Semaphore::new(10))));
        let first = reader.next().await.unwrap();
        assert!(matches!(reader.next().await, Err(FrameError::OverBudget)));
        drop(first);
        assert_eq!(reader.next().await.unwrap().unwrap().body(), [2; 5]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_length_alone_takes_nothing_of_the_shared_budget() {
        let (mut near, far) = tokio::io::duplex(64);
        near.write_all(&(MAX_FRAME as u32).to_be_bytes()).await.unwrap();
        let mut reader = FrameReader::new(far);
        reader.set_budget(Some(Arc::new(Semaphore::new(0))));
        assert!(matches!(reader.next().await, Err(FrameError::Unfinished)));
    }

    #[tokio::test]
    async fn a_header_with_no_body_is_unfinished() {
        assert!(matches!(FrameReader::new(&[0, 0, 0, 9][..]).next().await, Err(FrameError::Unfinished)));
    }
}
