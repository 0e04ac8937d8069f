//! A command with files: they go up before its prompt, and come back before its status.

use std::path::Path;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::net::UnixStream;

use super::connection::{ask_lend, read_answer};
use super::requests::{WRONG_REPLY, admitted, contents_of, to_json};
use super::stream::HEADER;
use super::{ClientError, RunningCommand};
use crate::extension;
use crate::files::{Exchange, FileError, FilesRequest, MAX_FILE_DATA};
use crate::frame::stream_header;
use crate::message::{FILE_DATA, FILE_LIST, STDIN_END};

pub enum FilesReply {
    Invited(Invitation),
    /// The files were optional, and the rule takes none.
    Running(RunningCommand),
}

/// The laptop waits for the files. Dropping this withdraws the request.
pub struct Invitation {
    stream: UnixStream,
    /// How many of the arguments after the program are the rule's own words.
    pub prefix_length: usize,
}

pub async fn exec_with_files(
    socket: &Path,
    request: &FilesRequest,
    timeout: Duration,
) -> Result<FilesReply, ClientError> {
    request.command.validate()?;
    let (stream, reply) = match ask_lend(socket, extension::FILES, &to_json(request), timeout).await {
        // No rule of an earlier Lend takes files.
        Err(ClientError::RefusedWithoutCause | ClientError::NotLend) if request.optional => {
            return super::exec(socket, &request.command, timeout).await.map(FilesReply::Running);
        }
        Err(ClientError::RefusedWithoutCause) => return Err(ClientError::NoFiles),
        outcome => outcome?,
    };
    match contents_of(&reply, extension::FILES) {
        Ok(&[FILE_LIST, length]) => Ok(FilesReply::Invited(Invitation { stream, prefix_length: length.into() })),
        Err(_) if request.optional => admitted(stream, &reply).map(FilesReply::Running),
        _ => Err(WRONG_REPLY.into()),
    }
}

impl Invitation {
    /// `read` gives the files' bytes, and 0 at their end. Returns once the command is admitted.
    pub async fn send(
        mut self,
        exchange: &Exchange,
        mut read: impl FnMut(&mut [u8]) -> Result<usize, FileError>,
    ) -> Result<RunningCommand, ClientError> {
        let list = exchange.to_json();
        let mut sent = self.stream.write_all(&[&stream_header(FILE_LIST, list.len())[..], &list].concat()).await;
        let mut frame = vec![0; HEADER + MAX_FILE_DATA];
        // A socket that takes no more is explained by what it has left to read.
        while sent.is_ok() {
            let count = read(&mut frame[HEADER..]).map_err(ClientError::NotSent)?;
            frame[..HEADER].copy_from_slice(&stream_header(if count == 0 { STDIN_END } else { FILE_DATA }, count));
            sent = self.stream.write_all(&frame[..HEADER + count]).await;
            if count == 0 {
                break;
            }
        }
        let reply = read_answer(&mut self.stream, true, false).await?;
        admitted(self.stream, &reply)
    }
}
