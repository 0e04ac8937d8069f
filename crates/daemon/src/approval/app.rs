use std::path::PathBuf;

use async_trait::async_trait;
use lend_protocol::control::{Action, ControlRequest, LineError, read_json_line, write_json_line};
use lend_protocol::prompt::{Answer, Prompt};
use tokio::io::BufReader;
use tokio::net::UnixStream;

use super::reviewer::{Review, Reviewer, Unreachable};
use crate::locations::Locations;

const MAX_ANSWER_BYTES: usize = 64 << 10;

/// Asks in the app's popup, from any process.
pub struct AppReviewer {
    socket: PathBuf,
}

impl AppReviewer {
    pub fn new(locations: &Locations) -> Self {
        Self { socket: locations.app_socket() }
    }
}

#[async_trait]
impl Reviewer for AppReviewer {
    async fn review(&self, prompt: &Prompt) -> Result<Review, Unreachable> {
        let stream = UnixStream::connect(&self.socket).await;
        let stream = stream.map_err(|_| Unreachable("the app isn't running".to_owned()))?;
        if !lend_platform::peer(&stream).is_ok_and(|peer| peer.uid == nix::unistd::geteuid().as_raw()) {
            return Err(Unreachable("the app's socket belongs to another user".to_owned()));
        }
        let mut stream = BufReader::new(stream);
        let answer = exchange(&mut stream, prompt).await.ok().flatten();
        Ok(Review {
            answer: answer.unwrap_or(Answer::Failed { cause: "the app ended without an answer".to_owned() }),
            hold: Box::new(stream),
        })
    }
}

async fn exchange(stream: &mut BufReader<UnixStream>, prompt: &Prompt) -> Result<Option<Answer>, LineError> {
    write_json_line(stream, &ControlRequest::from(Action::Prompt)).await?;
    write_json_line(stream, prompt).await?;
    read_json_line(stream, MAX_ANSWER_BYTES).await
}
