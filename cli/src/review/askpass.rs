use std::io;
use std::path::Path;
use std::process::{ExitStatus, Stdio};

use lend_daemon::{Event, Output, Review, Reviewer, Unreachable};
use lend_platform::ProcessGroup;
use lend_protocol::prompt::{Answer, Prompt};
use lend_protocol::text::Text;
use tokio::process::Command;

use crate::options::set_variable;

/// Under Linux's limit on one argument.
const MAX_PROMPT_BYTES: usize = 100 << 10;
const MAX_OUTPUT_BYTES: usize = 256;

pub struct AskpassReviewer;

async fn ask(program: &Path, text: &str) -> io::Result<Answer> {
    let mut command = Command::new(program);
    command.arg(text).env("SSH_ASKPASS_PROMPT", "confirm");
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut group = ProcessGroup::start(command).await?;
    Ok(answer(&mut group).await.unwrap_or_else(|cause| Answer::Failed {
        cause: format!("the askpass program {} {cause}", Text::path(program)),
    }))
}

#[async_trait::async_trait]
impl Reviewer for AskpassReviewer {
    async fn review(&self, prompt: &Prompt) -> Result<Review, Unreachable> {
        let program = set_variable("SSH_ASKPASS").ok_or_else(|| Unreachable("SSH_ASKPASS isn't set".to_owned()))?;
        let text = text(prompt);
        if text.len() > MAX_PROMPT_BYTES {
            return Err(Unreachable("the prompt is over 100 KiB, too long for an askpass program".to_owned()));
        }
        let program = Path::new(&program);
        let answer = ask(program, &text).await;
        answer.map(Review::from).map_err(|error| Unreachable(format!("can't run {}: {error}", Text::path(program))))
    }
}

fn text(prompt: &Prompt) -> String {
    let mut text = format!("{}\n\nConfirm to allow this once.", prompt.description);
    if let Some(offer) = &prompt.lease {
        text += &format!("\nOr answer \"lease\": {offer}");
    }
    if let Some(proof) = prompt.requirement.proof() {
        text += &format!("\nYou will then be asked for {proof}.");
    }
    text
}

async fn answer(child: &mut ProcessGroup) -> Result<Answer, String> {
    let (status, output) = finish(child).await.map_err(|error| format!("gave no answer: {error}"))?;
    match (status.code(), output.trim_ascii()) {
        (Some(0), b"" | b"yes") => Ok(Answer::Once),
        (Some(0), b"lease") => Ok(Answer::Lease),
        // These are how a script reports a dialog that couldn't be run, or that a signal ended.
        (None | Some(126..=192), _) => Err(format!("failed ({status})")),
        _ => Ok(Answer::Deny { note: None }),
    }
}

/// Doesn't wait for the end of the output, which a background child may keep open.
async fn finish(child: &mut ProcessGroup) -> io::Result<(ExitStatus, Vec<u8>)> {
    let mut output = Output::new(child);
    let (mut printed, mut chunk) = (Vec::new(), [0; MAX_OUTPUT_BYTES + 1]);
    while printed.len() <= MAX_OUTPUT_BYTES {
        match output.next(&mut chunk).await? {
            Event::Data(_, count) => printed.extend(&chunk[..count]),
            Event::Exit(status) => return Ok((status, printed)),
        }
    }
    Err(io::Error::other(format!("it printed over {MAX_OUTPUT_BYTES} bytes")))
}
