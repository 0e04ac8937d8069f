//! Tells a person at a terminal why nothing is happening.

use std::io::{self, IsTerminal, Write};
use std::pin::pin;
use std::time::Duration;

const QUIET_WAIT: Duration = Duration::from_secs(1);

pub async fn with_notice<T>(awaited: &str, request: impl Future<Output = T>) -> T {
    let mut request = pin!(request);
    if io::stderr().is_terminal() {
        match tokio::time::timeout(QUIET_WAIT, &mut request).await {
            Ok(outcome) => return outcome,
            Err(_) => drop(writeln!(io::stderr(), "lend: waiting for {awaited}…")),
        }
    }
    request.await
}
