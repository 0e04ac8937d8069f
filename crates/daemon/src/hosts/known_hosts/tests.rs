use jiff::Timestamp;
use lend_protocol::ssh::samples::{FOR_HOST, Pair, Terms, certificate, hashed_host};
use lend_protocol::ssh::{HostKey, KnownHost};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{KnownHosts, matches_patterns};

const NOW: u64 = 1_000;

fn identify(file: &str, blob: &[u8], at_hand: &[&str]) -> KnownHost {
    let mut known = KnownHosts::default();
    known.add_file(file);
    let at_hand: Vec<_> = at_hand.iter().map(|name| name.parse().unwrap()).collect();
    known.identify(&HostKey::parse(blob).unwrap(), &at_hand, Timestamp::from_second(NOW as i64).unwrap())
}

fn names(file: &str, blob: &[u8], at_hand: &[&str]) -> String {
    identify(file, blob, at_hand).names.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

#[test]
fn plain_lines_name_their_key() {
    let [key, other] = [1, 2].map(Pair::ed25519);
    let file = other.known_hosts_line("bank") + &key.known_hosts_line("VM,10.0.0.5,[vm]:2222,[::1]:2200");
    assert_eq!(names(&file, &key.blob(), &[]), "vm 10.0.0.5 vm:2222 [::1]:2200");
    assert_eq!(names(&file, &key.blob(), &["bank", "vm:2222", "vm:23"]), "vm:2222 vm 10.0.0.5 [::1]:2200");
}

#[test]
fn hashes_and_patterns_are_tried_with_the_names_at_hand() {
    let key = Pair::ed25519(1);
    let hosts = [hashed_host("vm"), hashed_host("[db]:2222"), "*.lan,!secret.lan,secret.lan".into()];
    let file = hosts.map(|hosts| key.known_hosts_line(&hosts)).concat();
    assert_eq!(names(&file, &key.blob(), &[]), "");
    let at_hand = ["vm", "vm:2222", "db", "db:2222", "a.lan", "secret.lan", "a.lan:2222"];
    assert_eq!(names(&file, &key.blob(), &at_hand), "vm db:2222 a.lan");
}

#[test]
fn junk_lines_name_nothing_and_hide_nothing() {
    let key = Pair::ed25519(1);
    let junk = ["#commented", "# a comment", "@unknown marker", "|1|short|hash", "|2|x|y", "\u{1b}[2J", "a\u{202e}b"];
    let mut file =
        junk.map(|hosts| key.known_hosts_line(hosts)).concat() + "\n\0\0\nhalf ssh-ed25519\nbad ssh-rsa !!\n";
    file += &key.known_hosts_line("mistyped").replace("ssh-ed25519", "ssh-rsa");
    file += &key.known_hosts_line(" \tvm\t").replace('\n', " a comment\r\n");
    assert_eq!(names(&file, &key.blob(), &["commented", "marker", "mistyped"]), "vm");
}

#[test]
fn an_authority_vouches_for_principals_within_its_patterns() {
    let [key, authority] = [1, 2].map(Pair::ed25519);
    let file = authority.known_hosts_line("@cert-authority *.lan,[*.lan]:2222");
    let blob = certificate(&key, &authority, Terms { principals: &["vm.lan", "github.com", "*.dev.lan"], ..FOR_HOST });
    assert_eq!(names(&file, &blob, &[]), "vm.lan");
    assert_eq!(
        names(&file, &blob, &["db.lan", "github.com", "a.dev.lan", "vm.lan:2222"]),
        "a.dev.lan vm.lan:2222 vm.lan"
    );
    assert_eq!(names(&file, &authority.blob(), &["vm.lan"]), "");
}

#[test]
fn only_a_host_certificate_in_force_gives_a_name() {
    let [key, authority, stranger] = [1, 2, 3].map(Pair::ed25519);
    let file = authority.known_hosts_line("@cert-authority *") + &stranger.known_hosts_line("*");
    let named = |signer, terms| names(&file, &certificate(&key, signer, terms), &["vm"]);
    assert_eq!(named(&authority, Terms { valid: (NOW, NOW + 1), ..FOR_HOST }), "vm");
    assert_eq!(named(&stranger, FOR_HOST), "");
    for terms in [
        Terms { valid: (0, NOW), ..FOR_HOST },
        Terms { valid: (NOW + 1, u64::MAX), ..FOR_HOST },
        Terms { kind: 1, ..FOR_HOST },
        Terms { principals: &[], ..FOR_HOST },
        Terms { critical_options: b"\0\0\0\x01x\0\0\0\0", ..FOR_HOST },
    ] {
        assert_eq!(named(&authority, terms), "");
    }
}

#[test]
fn a_certified_key_keeps_its_own_names() {
    let [key, stranger] = [1, 2].map(Pair::ed25519);
    assert_eq!(names(&key.known_hosts_line("db"), &certificate(&key, &stranger, FOR_HOST), &["vm"]), "db");
}

#[test]
fn revoking_the_key_or_its_authority_takes_every_name() {
    let [key, authority] = [1, 2].map(Pair::ed25519);
    let file = key.known_hosts_line("vm") + &authority.known_hosts_line("@cert-authority *");
    let blob = certificate(&key, &authority, FOR_HOST);
    assert!(!identify(&file, &blob, &[]).revoked);
    for revoked in [&key, &authority] {
        let found = identify(&(file.clone() + &revoked.known_hosts_line("@revoked other")), &blob, &["vm"]);
        assert!(found.revoked && found.names.is_empty());
    }
}

fn matches_by_definition(pattern: &[u8], host: &[u8]) -> bool {
    match (pattern, host) {
        ([b'*', rest @ ..], _) => (0..=host.len()).any(|taken| matches_by_definition(rest, &host[taken..])),
        ([wanted, rest @ ..], [found, left @ ..]) => {
            [b'?', *found].contains(wanted) && matches_by_definition(rest, left)
        }
        _ => pattern.is_empty() && host.is_empty(),
    }
}

proptest! {
    #![proptest_config(Config { cases: 2_048, rng_seed: RngSeed::Fixed(22), failure_persistence: None, ..Config::default() })]

    #[test]
    fn patterns_match_as_defined(pattern in "[ab*?]{0,6}", host in "[ab]{0,7}") {
        let expected = matches_by_definition(pattern.as_bytes(), host.as_bytes());
        prop_assert_eq!(matches_patterns([pattern.as_str()], &host.to_uppercase()), expected);
    }
}
