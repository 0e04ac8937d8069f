use std::io::{self, Write};
use std::process::ExitCode;

/// The exit status is part of the answer, so it stands even when nobody reads the rest.
pub fn answer(text: &str, is_good: bool) -> anyhow::Result<ExitCode> {
    match writeln!(anstream::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(if is_good { ExitCode::SUCCESS } else { ExitCode::FAILURE }),
    }
}
