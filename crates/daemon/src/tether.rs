//! The person's hold on a session. No request moves while a control message waits, or once none could arrive.

use std::cell::RefCell;
use std::os::fd::{AsFd, OwnedFd};
use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};

use lend_protocol::refusal::RefusalCode;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use tokio::sync::SetOnce;

use crate::stop::Stop;

const TURN: Duration = Duration::from_millis(1);
const MAX_TURNS: usize = 2000;
/// A policy on a dead mount mustn't stop the one in force.
const LONGEST_HOLD: Duration = Duration::from_secs(1);

pub struct Tether {
    /// The control socket, and each of its connections whose message is still unread.
    watched: RefCell<Vec<Weak<OwnedFd>>>,
    /// When the latest hold runs out.
    held_until: RefCell<Weak<Instant>>,
    find_break: Box<dyn Fn() -> Result<(), String>>,
    cut: SetOnce<String>,
}

impl Tether {
    /// `find_break` says why the person can no longer reach the control socket, if so.
    pub fn new(find_break: impl Fn() -> Result<(), String> + 'static) -> Self {
        Self {
            watched: RefCell::default(),
            held_until: RefCell::default(),
            find_break: Box::new(find_break),
            cut: SetOnce::new(),
        }
    }

    /// Requests wait while `socket` has something to read, until the result is dropped.
    pub fn watch(&self, socket: &impl AsFd) -> Option<Rc<OwnedFd>> {
        let copy = Rc::new(socket.as_fd().try_clone_to_owned().ok()?);
        let mut watched = self.watched.borrow_mut();
        watched.retain(|socket| socket.strong_count() > 0);
        watched.push(Rc::downgrade(&copy));
        Some(copy)
    }

    /// Requests wait for a message that has been read and takes time, until the result is dropped.
    pub fn hold(&self) -> Rc<Instant> {
        let until = Rc::new(Instant::now() + LONGEST_HOLD);
        self.held_until.replace(Rc::downgrade(&until));
        until
    }

    /// Lets each control message that has arrived take effect first.
    pub async fn give_way(&self) -> Result<(), Stop> {
        for _ in 0..MAX_TURNS {
            let is_held = self.held_until.borrow().upgrade().is_some_and(|until| Instant::now() < *until);
            if !is_held && !self.is_pulled() {
                return Ok(());
            }
            tokio::time::sleep(TURN).await;
        }
        Err(Stop::new(RefusalCode::Busy, "a control message was waiting, and couldn't be read"))
    }

    pub fn check(&self) -> Result<(), Stop> {
        (self.find_break)().map_err(|cause| {
            let _ = self.cut.set(cause.clone());
            Stop::session_ended(cause)
        })
    }

    /// Finishes, with the cause, once a check has failed.
    pub async fn cut(&self) -> String {
        self.cut.wait().await.clone()
    }

    /// Asks the kernel: the runtime hears of sockets late, and in no fixed order.
    fn is_pulled(&self) -> bool {
        let sockets: Vec<_> = self.watched.borrow().iter().filter_map(Weak::upgrade).collect();
        let mut events: Vec<_> = sockets.iter().map(|socket| PollFd::new(socket.as_fd(), PollFlags::POLLIN)).collect();
        poll(&mut events, PollTimeout::ZERO) != Ok(0)
    }
}
