//! A relay on loopback that delays, stalls and cuts what passes through it.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use crate::wait::Watched;

pub struct Line {
    pub port: u16,
    state: Arc<Watched<State>>,
}

#[derive(Default)]
struct State {
    /// Both sockets of each connection, and whether it is stalled.
    open: Vec<([TcpStream; 2], Arc<AtomicBool>)>,
    is_down: bool,
    attempts: usize,
}

impl Line {
    pub fn to(port: u16, round_trip: Duration) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let line = Self { port: listener.local_addr().unwrap().port(), state: Arc::default() };
        let state = line.state.clone();
        thread::spawn(move || {
            for near in listener.incoming().flatten() {
                state.update(|state| {
                    state.attempts += 1;
                    let far = (!state.is_down).then(|| TcpStream::connect((Ipv4Addr::LOCALHOST, port)).ok())??;
                    let is_stalled = Arc::<AtomicBool>::default();
                    for (from, to) in [(&near, &far), (&far, &near)] {
                        carry(from.try_clone().ok()?, to.try_clone().ok()?, round_trip / 2, is_stalled.clone());
                    }
                    state.open.push(([near, far], is_stalled));
                    Some(())
                });
            }
        });
        line
    }

    /// The connections that are open carry nothing more, and neither side is told.
    pub fn stall(&self) {
        self.state.get().open.iter().for_each(|(_, is_stalled)| is_stalled.store(true, Ordering::SeqCst));
    }

    pub fn cut(&self) {
        let sockets = std::mem::take(&mut self.state.get().open).into_iter().flat_map(|(sockets, _)| sockets);
        sockets.for_each(|socket| drop(socket.shutdown(Shutdown::Both)));
    }

    /// While it is down, each new connection is closed at once.
    pub fn set_down(&self, is_down: bool) {
        self.state.get().is_down = is_down;
    }

    pub fn attempts(&self) -> usize {
        self.state.get().attempts
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        self.set_down(true);
        self.cut();
    }
}

/// Reading goes on while earlier bytes are in flight, so the line adds delay and no limit on the rate.
fn carry(mut from: TcpStream, mut to: TcpStream, delay: Duration, is_stalled: Arc<AtomicBool>) {
    let _ = to.set_nodelay(true);
    let (sender, in_flight) = mpsc::channel();
    thread::spawn(move || {
        let mut chunk = vec![0; 1 << 16];
        while let Ok(count @ 1..) = from.read(&mut chunk) {
            let _ = sender.send((Instant::now() + delay, chunk[..count].to_vec()));
        }
    });
    thread::spawn(move || {
        let is_live = || !is_stalled.load(Ordering::SeqCst);
        for (arrival, bytes) in in_flight.into_iter().filter(|_| is_live()) {
            thread::sleep(arrival.saturating_duration_since(Instant::now()));
            let _ = to.write_all(&bytes);
        }
        is_live().then(|| to.shutdown(Shutdown::Write))
    });
}
