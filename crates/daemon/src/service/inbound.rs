//! A request's body as its frames arrive, held to the length that its head gave.

use bytes::Bytes;
use lend_http::OverrideWatch;
use lend_protocol::client::BodyData;
use lend_protocol::frame::{FrameError, FrameReader};
use lend_protocol::message::{STDIN, STDIN_END};
use lend_protocol::refusal::RefusalCode;
use tokio::net::unix::OwnedReadHalf;

use crate::stop::Stop;

/// Where a connection stands in a body. It outlives the request, since the next one follows the body's end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Inside,
    Ended,
    /// The frames made no sense, so the connection can't go on.
    Lost,
}

pub struct Inbound<'a> {
    input: &'a mut FrameReader<OwnedReadHalf>,
    place: &'a mut Place,
    remaining: Option<u64>,
    watch: Option<OverrideWatch>,
}

impl<'a> Inbound<'a> {
    pub fn new(input: &'a mut FrameReader<OwnedReadHalf>, place: &'a mut Place) -> Self {
        Self { input, place, remaining: None, watch: None }
    }

    pub fn expect(&mut self, length: Option<u64>) {
        self.remaining = length;
    }

    pub fn has_ended(&self) -> bool {
        *self.place == Place::Ended
    }

    /// For what follows `opening`, which no rule has seen. The limit on transfers bounds these frames, so a flood of
    /// requests can't starve them.
    pub fn begin_streaming(&mut self, opening: &[u8], watch: Option<OverrideWatch>) -> Result<(), Stop> {
        self.input.suspend_budget(true);
        self.watch = watch;
        self.check(opening)
    }

    /// The piece that completes a stated length waits for the body's end, so that no server has a whole request
    /// before that is known to be all of it.
    pub async fn next(&mut self) -> Result<Option<Bytes>, Stop> {
        let Some(data) = self.next_frame().await? else {
            let is_short = self.remaining.is_some_and(|remaining| remaining > 0);
            return if is_short { Err(Stop::invalid("the body is shorter than its head said")) } else { Ok(None) };
        };
        let too_long = || Stop::invalid("the body is longer than its head said");
        if let Some(remaining) = &mut self.remaining {
            *remaining = remaining.checked_sub(data.len() as u64).ok_or_else(too_long)?;
        }
        self.check(&data)?;
        if self.remaining == Some(0) && self.next_frame().await?.is_some() {
            return Err(too_long());
        }
        Ok(Some(data))
    }

    /// Drops what is left. False if the connection can't carry another request.
    pub async fn skip(mut self) -> bool {
        while let Ok(Some(_)) = self.next_frame().await {}
        self.has_ended()
    }

    fn check(&mut self, data: &[u8]) -> Result<(), Stop> {
        self.watch.as_mut().map_or(Ok(()), |watch| watch.feed(data)).map_err(|why| Stop::invalid(why.0))
    }

    /// Never empty.
    async fn next_frame(&mut self) -> Result<Option<Bytes>, Stop> {
        while *self.place == Place::Inside {
            // Frames that are already read would otherwise keep the session's thread.
            tokio::task::coop::consume_budget().await;
            let stop = match self.input.next().await {
                Ok(Some(frame)) => match frame.body() {
                    [STDIN] => continue,
                    [STDIN, ..] => return Ok(Some(Bytes::from_owner(BodyData(frame)))),
                    [STDIN_END] => {
                        *self.place = Place::Ended;
                        break;
                    }
                    _ => Stop::invalid("a frame came that isn't part of the body"),
                },
                Err(FrameError::Length(_)) => Stop::invalid("a frame of the body has a bad length"),
                Err(FrameError::OverBudget) => Stop::new(RefusalCode::Busy, "too many bytes of requests were buffered"),
                Ok(None) | Err(_) => Stop::disconnected(),
            };
            *self.place = Place::Lost;
            return Err(stop);
        }
        Ok(None)
    }
}

impl Drop for Inbound<'_> {
    fn drop(&mut self) {
        self.input.suspend_budget(false);
    }
}
