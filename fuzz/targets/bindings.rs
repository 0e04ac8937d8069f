//! No change to a chain makes a sample host vouch for a session that it never signed, or changes its origin.
#![no_main]

use std::sync::LazyLock;

use lend_fuzz::samples::{FOR_HOST, Pair, certificate, strings};
use lend_fuzz::{Reader, plant};
use lend_protocol::ssh::{Bindings, Fingerprint, HostKey, MAX_BINDINGS};

const SIGNED_SESSIONS: [&[u8]; 3] = [b"first", b"second", b"third"];

static HOSTS: LazyLock<Vec<Pair>> = LazyLock::new(Pair::of_each_type);

fn check(input: &[u8]) {
    let (mut contents, mut chain, mut sessions) = (Reader::new(input), Bindings::default(), Vec::new());
    let mut is_closed = false;
    while let Ok(binding) = contents.string() {
        let first_host = chain.first_host().cloned();
        if chain.bind(binding).is_err() {
            assert!(chain.has_failed() && chain.first_host() == first_host.as_ref());
            is_closed = true;
            continue;
        }
        assert!(!is_closed, "a binding was accepted after a failed one, or after a login's");
        assert!(first_host.is_none() || first_host.as_ref() == chain.first_host());
        is_closed = binding.ends_with(&[0]);

        let mut fields = Reader::new(binding);
        let (host, session) = (HostKey::parse(fields.string().unwrap()).unwrap(), fields.string().unwrap());
        if HOSTS.iter().any(|sample| Fingerprint::of(&sample.blob()) == host.fingerprint()) {
            assert!(SIGNED_SESSIONS.contains(&session));
        }
        assert!(!sessions.contains(&session) && sessions.len() < MAX_BINDINGS);
        sessions.push(session);
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let [first, second, third] = SIGNED_SESSIONS;
    let quick = &HOSTS[0];
    let mut seeds =
        vec![strings([quick.binding(first, true), quick.binding(second, true), quick.binding(third, false)])];
    for host in &*HOSTS {
        seeds.push(strings([host.binding(first, true)]));
        seeds.push(strings([host.binding_as(&certificate(host, host, FOR_HOST), second, false)]));
    }
    // With -1 as generator and key, and an even order, a DSA key passes its checks and reaches the signature's.
    let (prime, minus_one) = ([0x7f; 128], [&[0x7f; 127][..], &[0x7e]].concat());
    let dsa = strings([&b"ssh-dss"[..], &prime, &[0x7e; 20], &minus_one, &minus_one]);
    seeds.push(strings([[strings([&dsa[..], first, &strings([&b"ssh-dss"[..], &[1; 40]])]), vec![1]].concat()]));
    seeds
}

libfuzzer_sys::fuzz_target!(init: plant(seeds()), |input: &[u8]| check(input));
