use std::cell::{Cell, RefCell};
use std::future::pending;
use std::time::Duration;

use futures_util::StreamExt;
use lend_protocol::control::LinkState;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tokio::io::{AsyncReadExt, AsyncWriteExt, duplex, sink, split};
use tokio::net::UnixStream;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep, timeout};

use crate::carrier::Carrier;
use crate::frame::{HEADER, Header, Kind, MAX_DATA};
use crate::stream::{LARGE_WINDOW, MAX_STREAMS, Streams, WINDOW};
use crate::{Arrival, Failure, Fault, Keeper, laptop_end, machine_end};

fn frame(kind: Kind, stream: u32, size: usize) -> Vec<u8> {
    let contents = vec![7; if kind == Kind::Data { size } else { 0 }];
    [&Header { kind, stream, size }.encode()[..], &contents].concat()
}

fn undoubted() -> watch::Receiver<()> {
    watch::channel(()).1
}

/// What the laptop makes of these bytes and then silence, when its session reads nothing.
async fn fault_of(bytes: Vec<u8>) -> Fault {
    let (_open, silence) = duplex(1);
    let held = RefCell::new(Vec::new());
    let arrive = async |socket| held.borrow_mut().push(socket);
    laptop_end((AsyncReadExt::chain(&bytes[..], silence), sink()), undoubted(), arrive, drop).await
}

#[tokio::test(start_paused = true)]
async fn each_breach_of_the_protocol_ends_the_link_with_its_name() {
    let open = |number| frame(Kind::Open, number, 0);
    let too_much = frame(Kind::Data, 1, MAX_DATA).repeat(2 * (WINDOW + LARGE_WINDOW) / MAX_DATA);
    for (bytes, name) in [
        (b"Welcome to Ubuntu\n".to_vec(), "an unknown kind of frame"),
        (frame(Kind::Data, 1, MAX_DATA + 1), "a frame of the wrong size"),
        (frame(Kind::Open, 1, 1), "a frame of the wrong size"),
        ([open(1), open(1)].concat(), "a stream that was open already"),
        ((0..=MAX_STREAMS as u32).flat_map(open).collect(), "more than 256 streams at once"),
        ([open(1), too_much].concat(), "more data than its stream may carry"),
        ([open(1), frame(Kind::End, 1, 0), frame(Kind::Data, 1, 1)].concat(), "more data than its stream may carry"),
    ] {
        assert_eq!(fault_of(bytes).await, Fault::Junk(name));
    }
}

#[tokio::test(start_paused = true)]
async fn silence_is_noticed_within_15_seconds_or_2_of_a_doubt() {
    let start = Instant::now();
    assert_eq!(fault_of(frame(Kind::Pong, 0, 0)).await, Fault::Silent);
    assert_eq!(start.elapsed().as_secs(), 14);

    for seconds in [2, 7] {
        let ((doubt, doubts), (_open, silence), start) = (watch::channel(()), duplex(1), Instant::now());
        let linked = laptop_end((silence, sink()), doubts, async |_| {}, drop);
        let doubting = async {
            sleep(Duration::from_secs(seconds)).await;
            doubt.send_replace(())
        };
        assert_eq!(tokio::join!(linked, doubting).0, Fault::Silent);
        assert_eq!(start.elapsed(), Duration::from_millis(seconds * 1000 + 1500));
    }
}

#[tokio::test(start_paused = true)]
async fn an_end_that_talks_and_never_reads_is_given_up_on() {
    let (mut machine, laptop) = duplex(64);
    let talking = async {
        while machine.write_all(&frame(Kind::Pong, 0, 0)).await.is_ok() {
            sleep(Duration::from_secs(1)).await;
        }
    };
    assert_eq!(tokio::join!(laptop_end(split(laptop), undoubted(), async |_| {}, drop), talking).0, Fault::NotReading);
}

#[tokio::test(start_paused = true)]
async fn the_machines_end_does_not_outlive_a_silent_laptop() {
    let ((_open, silence), start) = (duplex(1), Instant::now());
    assert_eq!(machine_end((silence, sink()), futures_util::stream::pending()).await, Fault::Silent);
    assert_eq!(start.elapsed().as_secs(), 30);
}

/// Runs `work` with a way to connect through a link, which gives the client's socket and the session's.
async fn linked(work: impl AsyncFnOnce(&dyn Fn() -> UnixStream, &mut mpsc::UnboundedReceiver<UnixStream>)) {
    let ((laptop, machine), (connect, mut clients)) = (duplex(4096), mpsc::unbounded_channel());
    let (arrive, mut arrivals) = mpsc::unbounded_channel();
    let clients = futures_util::stream::poll_fn(|context| clients.poll_recv(context)).map(Arrival::Client);
    let connect = || {
        let (near, far) = UnixStream::pair().unwrap();
        connect.send(far).unwrap();
        near
    };
    tokio::select! {
        fault = laptop_end(split(laptop), undoubted(), async |socket| arrive.send(socket).unwrap(), drop) => panic!("{fault}"),
        fault = machine_end(split(machine), clients) => panic!("{fault}"),
        done = timeout(Duration::from_secs(60), work(&connect, &mut arrivals)) => done.unwrap(),
    }
}

async fn fill(socket: &mut UnixStream) {
    let _ = socket.write_all(&vec![0; 4 * LARGE_WINDOW]).await;
    panic!("a stream that nobody reads took more than its window");
}

#[tokio::test]
async fn stalled_streams_hold_up_no_other_and_each_byte_arrives_in_order() {
    linked(async |connect, arrivals| {
        let mut stalled = Vec::new();
        for _ in 0..10 {
            stalled.extend([connect(), arrivals.recv().await.unwrap()]);
        }
        let stalling = futures_util::future::join_all(stalled.iter_mut().map(fill));
        let exchange = async {
            let sent: Vec<u8> = (0..3 * LARGE_WINDOW).map(|place| (place % 251) as u8).collect();
            let (mut client, mut session) = (connect(), arrivals.recv().await.unwrap());
            let ((mut from, mut to), mut received) = (client.split(), Vec::new());
            let echo = async move {
                let (mut from, mut to) = session.split();
                tokio::io::copy(&mut from, &mut to).await
            };
            let sending = async { to.write_all(&sent).await.and(to.shutdown().await) };
            tokio::try_join!(sending, echo, from.read_to_end(&mut received)).unwrap();
            assert!(received == sent);
        };
        tokio::select! {
            _ = stalling => {}
            () = exchange => {}
        }
    })
    .await;
}

#[tokio::test]
async fn a_client_that_goes_with_its_input_unread_is_seen_to_go() {
    linked(async |connect, arrivals| {
        let (mut client, session) = (connect(), arrivals.recv().await.unwrap());
        let _ = timeout(Duration::from_millis(500), fill(&mut client)).await;
        drop(client);
        while !session.ready(tokio::io::Interest::WRITABLE).await.unwrap().is_write_closed() {
            tokio::task::yield_now().await;
        }
    })
    .await;
}

#[tokio::test]
async fn a_stream_keeps_its_large_window_after_its_session_has_stopped_reading() {
    let ((carrier, _writing), streams) = (Carrier::new(sink()), Streams::default());
    let (stream, (near, far)) = (streams.open(1).unwrap(), UnixStream::pair().unwrap());
    let places = carrier.large_windows.available_permits();
    streams.take(Header { kind: Kind::Data, stream: 1, size: MAX_DATA }, &[0; MAX_DATA]).unwrap();
    streams.take(Header { kind: Kind::End, stream: 1, size: 0 }, &[]).unwrap();
    let drain = async { tokio::io::copy(&mut { far }, &mut sink()).await };
    tokio::select! { delivered = stream.deliver_to(&near, &carrier) => delivered.unwrap(), _ = drain => unreachable!() }
    assert_eq!(carrier.large_windows.available_permits(), places - 1);
    streams.remove(&stream);
    drop(stream);
    assert_eq!(carrier.large_windows.available_permits(), places);
}

#[tokio::test]
async fn clients_past_the_limit_wait_their_turn() {
    lend_platform::harden_daemon();
    linked(async |connect, arrivals| {
        let mut clients: Vec<UnixStream> = (0..MAX_STREAMS + 20).map(|_| connect()).collect();
        for client in &mut clients {
            arrivals.recv().await.unwrap().write_u8(1).await.unwrap();
            assert_eq!(client.read_u8().await.unwrap(), 1);
        }
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_host_that_is_down_for_a_day_is_tried_once_a_minute_and_at_once_after_a_wake() {
    let (keeper, attempts) = (Keeper::default(), Cell::new(0));
    let trying = keeper.keep_trying(async || {
        attempts.update(|count| count + 1);
        Err(Failure::passing("No route to host"))
    });
    let watching = async {
        sleep(Duration::from_hours(24)).await;
        assert_eq!((attempts.get(), keeper.report.borrow().state), (1447, LinkState::Retrying));
        keeper.doubt();
        sleep(Duration::from_millis(1)).await;
        assert_eq!(attempts.get(), 1448);
    };
    tokio::select! { () = trying => unreachable!(), () = watching => {} }
}

#[tokio::test(start_paused = true)]
async fn logins_that_fail_or_lead_nowhere_stop_until_the_person_reconnects() {
    for (failure, logs_in, expected) in [(Failure::lasting("denied"), false, 1), (Failure::passing("closed"), true, 10)]
    {
        let (keeper, attempts) = (Keeper::default(), Cell::new(0));
        let trying = keeper.keep_trying(async || {
            attempts.update(|count| count + 1);
            if attempts.get() > expected {
                pending::<()>().await;
            }
            Err(Failure { has_logged_in: logs_in, ..failure.clone() })
        });
        let watching = async {
            sleep(Duration::from_hours(1)).await;
            keeper.doubt();
            sleep(Duration::from_hours(1)).await;
            assert_eq!((attempts.get(), keeper.report.borrow().state), (expected, LinkState::Stopped));
            keeper.reconnect();
            sleep(Duration::from_millis(1)).await;
            assert_eq!(attempts.get(), expected + 1);
        };
        tokio::select! { () = trying => unreachable!(), () = watching => {} }
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_header_that_parses_has_one_encoding(kind in 0_u8..10, stream: [u8; 4], size in prop_oneof![0_u32..2, 0_u32..70_000]) {
        let bytes: [u8; HEADER] = [&[kind][..], &stream, &size.to_be_bytes()].concat().try_into().unwrap();
        if let Ok(header) = Header::parse(bytes) {
            prop_assert_eq!(header.encode(), bytes);
            prop_assert!(header.kind == Kind::Credit || header.size <= MAX_DATA);
        }
    }
}
