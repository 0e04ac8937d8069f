//! An admitted command's input and output.
//!
//! Each direction is blocking I/O on a thread of its own. That is all the back-pressure there is to do, a stall in
//! one never holds up the other, and data goes from `read` to `write` with no copy between.

use std::io::{self, BufRead, BufReader, IoSliceMut, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use super::ClientError;
use crate::files::{FileError, MAX_FILE_DATA};
use crate::frame::{MAX_FRAME, MAX_STREAM_DATA, stream_header};
use crate::message::{
    EXIT_STATUS, EXTENSION_FAILURE, FILE_DATA, FILE_LIST, STDERR, STDIN, STDIN_END, STDOUT, STREAM_ERROR,
};
use crate::refusal::Refusal;
use crate::text::Text;
use crate::wire::Malformed;

/// A frame's length and type.
pub(super) const HEADER: usize = 5;
const FULL_FRAME: usize = HEADER + MAX_STREAM_DATA;
/// Several frames a system call.
const BUFFER: usize = 4 * FULL_FRAME;
/// A refusal is written with the error that it follows, and otherwise the connection closes.
const REFUSAL_WAIT: Duration = Duration::from_secs(1);

/// Takes the files that come back.
pub trait FileSink {
    fn list(&mut self, json: &[u8]) -> Result<(), FileError>;
    fn data(&mut self, bytes: &[u8]) -> Result<(), FileError>;
}

#[derive(Debug)]
pub struct RunningCommand {
    socket: Arc<UnixStream>,
}

/// Closes a command's connection when dropped, which cancels it and ends [`RunningCommand::stream`].
pub struct CancelOnDrop(Arc<UnixStream>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        let _ = self.0.shutdown(Shutdown::Both);
    }
}

impl RunningCommand {
    pub(super) fn new(socket: tokio::net::UnixStream) -> io::Result<Self> {
        let socket = socket.into_std()?;
        socket.set_nonblocking(false)?;
        Ok(Self { socket: Arc::new(socket) })
    }

    pub fn cancel_on_drop(&self) -> CancelOnDrop {
        CancelOnDrop(self.socket.clone())
    }

    /// Blocks until the command ends, and returns its exit status. It doesn't wait for the end of `stdin`.
    pub fn stream(
        self,
        stdin: Option<impl Read + Send + 'static>,
        stdout: &mut dyn Write,
        stderr: &mut dyn Write,
    ) -> Result<u32, ClientError> {
        self.stream_with_files(stdin, stdout, stderr, None)
    }

    /// With no `files`, any that come back are an error.
    pub fn stream_with_files(
        self,
        stdin: Option<impl Read + Send + 'static>,
        stdout: &mut dyn Write,
        stderr: &mut dyn Write,
        files: Option<&mut dyn FileSink>,
    ) -> Result<u32, ClientError> {
        let _cancel = self.cancel_on_drop();
        let (report, input_failure) = mpsc::channel();
        if let Some(stdin) = stdin {
            let socket = self.socket.clone();
            let feed = move || {
                if let Err(error) = send_input(stdin, &socket) {
                    let _ = report.send(error);
                    // The command must not take part of its input for the whole.
                    drop(CancelOnDrop(socket));
                }
            };
            std::thread::Builder::new().spawn(feed).map_err(ClientError::Input)?;
        } else {
            end_input(&self.socket);
        }
        receive_output(&self.socket, stdout, stderr, files)
            .map_err(|error| input_failure.try_recv().map_or(error, ClientError::Input))
    }
}

/// Fails only if `stdin` does. A socket that takes no more is explained by what it has left to read.
fn send_input(mut stdin: impl Read, mut socket: &UnixStream) -> io::Result<()> {
    let mut frames = vec![0; BUFFER];
    loop {
        // Reading round the headers leaves whole frames, back to back.
        let mut gaps: Vec<_> =
            frames.chunks_mut(FULL_FRAME).map(|frame| IoSliceMut::new(&mut frame[HEADER..])).collect();
        let count = match stdin.read_vectored(&mut gaps) {
            Ok(0) => break,
            Ok(count) => count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => return Err(error),
        };
        let filled = &mut frames[..count + HEADER * count.div_ceil(MAX_STREAM_DATA)];
        for frame in filled.chunks_mut(FULL_FRAME) {
            let (head, data) = frame.split_at_mut(HEADER);
            head.copy_from_slice(&stream_header(STDIN, data.len()));
        }
        if socket.write_all(filled).is_err() {
            return Ok(());
        }
    }
    end_input(socket);
    Ok(())
}

fn end_input(mut socket: &UnixStream) {
    let _ = socket.write_all(&stream_header(STDIN_END, 0));
}

fn receive_output(
    socket: &UnixStream,
    stdout: &mut dyn Write,
    stderr: &mut dyn Write,
    mut files: Option<&mut dyn FileSink>,
) -> Result<u32, ClientError> {
    let mut socket = BufReader::with_capacity(BUFFER, socket);
    loop {
        let [length @ .., kind] = read_array::<HEADER>(&mut socket)?;
        match (kind, (u32::from_be_bytes(length) as usize).checked_sub(1)) {
            (STDOUT, Some(size @ ..=MAX_STREAM_DATA)) => pass_on(&mut socket, size, stdout)?,
            (STDERR, Some(size @ ..=MAX_STREAM_DATA)) => pass_on(&mut socket, size, stderr)?,
            (FILE_LIST | FILE_DATA, Some(size @ ..=MAX_FILE_DATA)) if let Some(files) = &mut files => {
                let mut bytes = vec![0; size];
                socket.read_exact(&mut bytes).map_err(|_| ClientError::Lost)?;
                let taken = if kind == FILE_LIST { files.list(&bytes) } else { files.data(&bytes) };
                taken.map_err(ClientError::NotReceived)?;
            }
            (EXIT_STATUS, Some(4)) => return read_array(&mut socket).map(u32::from_be_bytes),
            (STREAM_ERROR, Some(size @ ..MAX_FRAME)) => {
                let mut cause = Vec::new();
                pass_on(&mut socket, size, &mut cause)?;
                let ended = || ClientError::Ended(Text::from_bytes(&cause));
                return Err(late_refusal(&mut socket).map_or_else(ended, ClientError::Refused));
            }
            _ => return Err(Malformed("a frame isn't part of a command's output").into()),
        }
    }
}

/// What follows the error when the laptop took the input for review, and the command then never ran.
fn late_refusal(socket: &mut BufReader<&UnixStream>) -> Option<Refusal> {
    // macOS refuses this once the other end has closed, and then no read can wait.
    let _ = socket.get_ref().set_read_timeout(Some(REFUSAL_WAIT));
    let [length @ .., EXTENSION_FAILURE] = read_array::<HEADER>(socket).ok()? else { return None };
    let size = (u32::from_be_bytes(length) as usize).checked_sub(1).filter(|size| *size < MAX_FRAME)?;
    serde_json::from_reader(socket.take(size as u64)).ok()
}

fn read_array<const SIZE: usize>(socket: &mut impl Read) -> Result<[u8; SIZE], ClientError> {
    let mut bytes = [0; SIZE];
    socket.read_exact(&mut bytes).map_err(|_| ClientError::Lost)?;
    Ok(bytes)
}

fn pass_on(socket: &mut impl BufRead, size: usize, output: &mut dyn Write) -> Result<(), ClientError> {
    let mut data = socket.take(size as u64);
    while data.limit() > 0 {
        let piece = match data.fill_buf() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Ok([]) | Err(_) => return Err(ClientError::Lost),
            Ok(piece) => piece,
        };
        output.write_all(piece).map_err(ClientError::Output)?;
        let count = piece.len();
        data.consume(count);
    }
    Ok(())
}
