//! Finds an upstream that leads back to this session, directly or through relays and other sessions.

use std::rc::Rc;
use std::time::Duration;

use lend_protocol::extension::{self, LOOP_CHECK};
use lend_protocol::frame::Frame;
use lend_protocol::message::SUCCESS;

use super::agent::Upstream;
use super::wire::Wire;
use crate::stop::Stop;

const TOKEN_BYTES: usize = 16;
const MAX_SESSIONS_IN_A_CHAIN: usize = 8;
const PROBE_TIMEOUT: Duration = Duration::from_secs(1);

impl Upstream {
    /// A loop always has one exchange inside another. So only then is the upstream probed, on a
    /// connection of its own, and a real agent just once.
    pub(super) async fn open_checked(&self) -> Result<Wire, Stop> {
        let wire = self.connect().await?;
        let verdict = self.loop_verdict_on(&wire);
        if wire.peer_pid == Some(std::process::id().cast_signed()) {
            return Err(self.fail_as_loop());
        }
        if verdict == Some(true) || (verdict.is_none() && Rc::strong_count(&self.under_way) > 2) {
            let loops = self.probe(&[]).await;
            self.loop_verdict.set(Some((wire.peer_pid, loops)));
        }
        self.refuse_known_loop(&wire)?;
        Ok(wire)
    }

    pub(super) fn refuse_known_loop(&self, wire: &Wire) -> Result<(), Stop> {
        if self.loop_verdict_on(wire) == Some(true) { Err(self.fail_as_loop()) } else { Ok(()) }
    }

    /// Answers another session's probe: true if it has been here before, or comes back further on.
    pub async fn answer_probe(&self, tokens: &[u8]) -> bool {
        match tokens.as_chunks::<TOKEN_BYTES>() {
            (passed, []) if passed.contains(&self.loop_token) => true,
            (passed, []) if (1..MAX_SESSIONS_IN_A_CHAIN).contains(&passed.len()) => self.probe(tokens).await,
            _ => false,
        }
    }

    fn loop_verdict_on(&self, wire: &Wire) -> Option<bool> {
        self.loop_verdict.get().filter(|(pid, _)| *pid == wire.peer_pid).map(|(_, loops)| loops)
    }

    async fn probe(&self, passed: &[u8]) -> bool {
        let request = Frame::from_body(&extension::request(LOOP_CHECK, &[passed, &self.loop_token].concat()));
        let reply =
            tokio::time::timeout(PROBE_TIMEOUT, async { self.connect().await.ok()?.exchange(&request).await.ok() });
        reply.await.ok().flatten().is_some_and(|reply| reply.body() == [SUCCESS])
    }
}
