//! A damaged request is refused, or is one that the laptop reads back the same.

use lend_protocol::control::{ControlRequest, MAX_REQUEST_BYTES, read_json_line};
use lend_protocol::extension::{ApproveRequest, ExecRequest};
use lend_protocol::frame::FrameReader;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

const EXEC: &str = r#"{"args": ["gh", "a b"], "reason": "why", "caller": {"uid": 501, "host": "vm"}}"#;
const APPROVE: &str = r#"{"topic": "deploy", "title": "Ship", "details": "a\nb", "caller": {"pid": 7}}"#;
const CONTROL: &str = r#"{"action": "revoke", "id": "a1-2"}"#;
const FRAMES: &str = "\0\0\0\x01\x0b\0\0\0\x05\x0dsign\0\0\0\x02\x1bx";

fn damaged(text: &'static str) -> impl Strategy<Value = Vec<u8>> {
    (any::<Index>(), 0..3_usize, "(?s).{0,3}").prop_map(move |(place, cut, added)| {
        let (before, after) = text.as_bytes().split_at(place.index(text.len()));
        [before, added.as_bytes(), &after[cut.min(after.len())..]].concat()
    })
}

fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(future)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_command_request(bytes in damaged(EXEC)) {
        if let Ok(request) = ExecRequest::parse(&bytes) {
            assert_eq!(ExecRequest::parse(&serde_json::to_vec(&request).unwrap()), Ok(request));
        }
    }

    #[test]
    fn an_approval_request(bytes in damaged(APPROVE)) {
        if let Ok(request) = ApproveRequest::parse(&bytes) {
            assert_eq!(ApproveRequest::parse(&serde_json::to_vec(&request).unwrap()), Ok(request));
        }
    }

    #[test]
    fn a_control_request(bytes in damaged(CONTROL)) {
        let read = |mut bytes: &[u8]| block_on(read_json_line::<ControlRequest>(&mut bytes, MAX_REQUEST_BYTES));
        if let Ok(Some(request)) = read(&bytes) {
            assert_eq!(read(&serde_json::to_vec(&request).unwrap()).unwrap(), Some(request));
        }
    }

    #[test]
    fn a_run_of_frames(bytes in damaged(FRAMES)) {
        let (mut reader, mut taken) = (FrameReader::new(&bytes[..]), Vec::new());
        let ended_cleanly = loop {
            match block_on(reader.next()) {
                Ok(Some(frame)) => taken.extend(frame.encoded()),
                end => break end.is_ok(),
            }
        };
        assert!(bytes.starts_with(&taken));
        assert_eq!(ended_cleanly, taken == bytes);
    }
}
