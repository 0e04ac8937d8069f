//! A file names only keys that it holds, with names that are safe to show, and can't undo a revocation.
#![no_main]

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::Timestamp;
use lend_daemon::hosts::KnownHosts;
use lend_fuzz::samples::{FOR_HOST, Pair, certificate, hashed_host};
use lend_fuzz::{assert_inert, plant};
use lend_protocol::ssh::{HostKey, HostName};

static KEYS: LazyLock<[Pair; 2]> = LazyLock::new(|| [1, 2].map(Pair::ed25519));
static CERTIFIED: LazyLock<HostKey> =
    LazyLock::new(|| HostKey::parse(&certificate(&KEYS[0], &KEYS[1], FOR_HOST)).unwrap());

fn check(file: &str) {
    let at_hand: [HostName; 2] = ["vm", "db.lan:2222"].map(|name| name.parse().unwrap());
    let mut known = KnownHosts::default();
    known.add_file(file);
    let found = known.identify(&CERTIFIED, &at_hand, Timestamp::UNIX_EPOCH);
    let [has_key, has_authority] = KEYS.each_ref().map(|key| file.contains(&STANDARD.encode(key.blob())));
    for name in &found.names {
        assert!(!found.revoked && (has_key || has_authority && name.host == "vm"));
        assert_inert(&name.host);
        assert_eq!(name.to_string().parse().as_ref(), Ok(name));
    }

    known.add_file(&KEYS[1].known_hosts_line("@revoked *"));
    known.add_file(file);
    let found = known.identify(&CERTIFIED, &at_hand, Timestamp::UNIX_EPOCH);
    assert!(found.revoked && found.names.is_empty());
}

fn seeds() -> Vec<String> {
    let [key, authority] = &*KEYS;
    vec![
        key.known_hosts_line("vm,10.0.0.5,[::1]:2200") + "# a comment\r\n",
        key.known_hosts_line(&hashed_host("[db.lan]:2222")) + &key.known_hosts_line("*.lan,v?,!secret.lan"),
        authority.known_hosts_line("@cert-authority *,[vm]:23"),
        key.known_hosts_line("@revoked *"),
        Pair::of_each_type().iter().map(|other| other.known_hosts_line("other")).collect(),
    ]
}

libfuzzer_sys::fuzz_target!(init: plant(seeds()), |file: &[u8]| check(&String::from_utf8_lossy(file)));
