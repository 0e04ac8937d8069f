//! Whatever a machine sends, the laptop's end of the link neither crashes nor hangs, and a holder's name is safe to show.
#![no_main]

use std::cell::RefCell;

use lend_fuzz::plant;
use lend_link::frame::{Header, Kind};
use lend_link::laptop_end;
use tokio::io::{AsyncWriteExt, duplex, sink};
use tokio::sync::watch;

fn check(bytes: &[u8]) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async {
        // A small pipe lets the streams run between frames.
        let ((mut machine, input), sessions) = (duplex(32), RefCell::new(Vec::new()));
        let sending = async move { machine.write_all(bytes).await };
        let arrive = async |socket| sessions.borrow_mut().push(socket);
        let name_holder = |name: Option<lend_protocol::text::Text>| {
            assert!(name.is_none_or(|name| !name.as_str().contains(char::is_control)));
        };
        let _ = tokio::join!(laptop_end((input, sink()), watch::channel(()).1, arrive, name_holder), sending);
    });
}

fn seeds() -> [Vec<u8>; 1] {
    let frame = |(kind, stream, size): (Kind, u32, usize)| {
        let contents = vec![b'x'; if kind == Kind::Credit { 0 } else { size }];
        [&Header { kind, stream, size }.encode()[..], &contents].concat()
    };
    let (open, data, close) = ((Kind::Open, 1, 0), (Kind::Data, 1, 40), (Kind::Close, 1, 0));
    let frames = [(Kind::Holder, 0, 3), open, data, (Kind::Credit, 1, 9), (Kind::End, 1, 0), close, (Kind::Pong, 0, 0)];
    [frames.map(frame).concat()]
}

libfuzzer_sys::fuzz_target!(init: plant(seeds()), |bytes: &[u8]| check(bytes));
