//! One connection on a link. Each way has a window of its own, so one that stalls holds up no other.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::io::{self, ErrorKind};
use std::rc::Rc;

use tokio::io::BufReader;
use tokio::net::UnixStream;
use tokio::sync::{OwnedSemaphorePermit, watch};

use crate::Fault;
use crate::carrier::Carrier;
use crate::frame::{HEADER, Header, Kind, MAX_DATA};

pub const MAX_STREAMS: usize = 256;
/// What a stream may carry before it is given credit.
pub const WINDOW: usize = 64 << 10;
/// What a few busy streams get besides. It matches the window of ssh's own channel.
pub const LARGE_WINDOW: usize = 2 << 20;

/// Arrived bytes are held in one buffer, so that small frames cost no more than large ones.
pub struct State {
    arrived: VecDeque<u8>,
    may_arrive: usize,
    pub may_send: usize,
    has_ended: bool,
    pub is_closed: bool,
}

pub struct Stream {
    pub number: u32,
    state: watch::Sender<State>,
    /// Held for as long as the buffer that it allows.
    large_window: OnceCell<OwnedSemaphorePermit>,
}

#[derive(Default)]
pub struct Streams(RefCell<HashMap<u32, Rc<Stream>>>);

impl Streams {
    pub fn is_full(&self) -> bool {
        self.0.borrow().len() == MAX_STREAMS
    }

    pub fn open(&self, number: u32) -> Result<Rc<Stream>, Fault> {
        if self.is_full() {
            return Err(Fault::Junk("more than 256 streams at once"));
        }
        let state = State {
            arrived: VecDeque::new(),
            may_arrive: WINDOW,
            may_send: WINDOW,
            has_ended: false,
            is_closed: false,
        };
        let stream = Rc::new(Stream { number, state: watch::Sender::new(state), large_window: OnceCell::new() });
        match self.0.borrow_mut().insert(number, stream.clone()) {
            None => Ok(stream),
            Some(_) => Err(Fault::Junk("a stream that was open already")),
        }
    }

    pub fn remove(&self, stream: &Stream) {
        self.0.borrow_mut().remove(&stream.number);
    }

    /// A frame for a stream that has just closed is dropped.
    pub fn take(&self, header: Header, contents: &[u8]) -> Result<(), Fault> {
        let Some(stream) = self.0.borrow().get(&header.stream).cloned() else { return Ok(()) };
        let mut outcome = Ok(());
        stream.state.send_modify(|state| match header.kind {
            Kind::Data if state.has_ended || contents.len() > state.may_arrive => {
                outcome = Err(Fault::Junk("more data than its stream may carry"));
            }
            Kind::Data => {
                state.may_arrive -= contents.len();
                state.arrived.extend(contents);
            }
            Kind::Credit => state.may_send = state.may_send.saturating_add(header.size),
            kind => (state.has_ended, state.is_closed) = (true, state.is_closed || kind == Kind::Close),
        });
        outcome
    }
}

impl Stream {
    pub async fn until(&self, holds: impl FnMut(&State) -> bool) {
        let _ = self.state.subscribe().wait_for(holds).await;
    }

    /// Sends what `socket` has, to its end.
    pub async fn send_from(&self, socket: &UnixStream, carrier: &Carrier) -> io::Result<()> {
        loop {
            self.until(|state| state.may_send > 0).await;
            socket.readable().await?;
            let turn = carrier.turn().await;
            let mut frame = vec![0; HEADER + self.state.borrow().may_send.min(MAX_DATA)];
            let size = match socket.try_read(&mut frame[HEADER..]) {
                Ok(0) => return Ok(()),
                Err(error) if error.kind() == ErrorKind::WouldBlock => continue,
                read => read?,
            };
            self.state.send_modify(|state| state.may_send -= size);
            frame.truncate(HEADER + size);
            frame[..HEADER].copy_from_slice(&Header { kind: Kind::Data, stream: self.number, size }.encode());
            carrier.send(frame, turn);
        }
    }

    /// Writes what arrives to `socket`, to its end, and gives credit for it.
    pub async fn deliver_to(&self, socket: &UnixStream, carrier: &Carrier) -> io::Result<()> {
        let mut owed = 0;
        loop {
            self.until(|state| state.has_ended || !state.arrived.is_empty()).await;
            if self.state.borrow().arrived.is_empty() {
                return Ok(());
            }
            socket.writable().await?;
            let count = match socket.try_write(self.state.borrow().arrived.as_slices().0) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => continue,
                written => written?,
            };
            owed += count;
            let mut credit = if owed >= WINDOW / 2 { std::mem::take(&mut owed) } else { 0 };
            if credit > 0
                && self.large_window.get().is_none()
                && carrier
                    .large_windows
                    .clone()
                    .try_acquire_owned()
                    .is_ok_and(|place| self.large_window.set(place).is_ok())
            {
                credit += LARGE_WINDOW;
            }
            self.state.send_modify(|state| {
                state.arrived.drain(..count);
                state.may_arrive += credit;
            });
            if credit > 0 {
                carrier.say(Kind::Credit, self.number, credit);
            }
        }
    }
}

pub fn buffered<R: tokio::io::AsyncRead>(input: R) -> BufReader<R> {
    BufReader::with_capacity(2 * (HEADER + MAX_DATA), input)
}
