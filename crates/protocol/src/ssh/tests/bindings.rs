use proptest::prelude::*;

use super::samples::{FOR_HOST, Pair, Terms, certificate, login, sign_request, strings};
use super::{Writer, damaged, seeded};
use crate::ssh::{Bindings, Fingerprint, HostKey, MAX_BINDINGS, Payload, SignRequest, Unproven};

fn chain(bindings: &[Vec<u8>]) -> Bindings {
    let mut chain = Bindings::default();
    bindings.iter().for_each(|binding| chain.bind(binding).unwrap());
    chain
}

fn named(host: &Pair) -> Fingerprint {
    Fingerprint::of(&host.blob())
}

fn destination(chain: &Bindings, session_id: &[u8], host: Option<&Pair>) -> Result<Fingerprint, Unproven> {
    let key = Pair::ed25519(99).blob();
    let data = login(session_id, "ssh-ed25519", &key, host.map(Pair::blob).as_deref());
    let Payload::Login(login) = SignRequest::parse(&sign_request(&key, &data)).unwrap().payload else { panic!() };
    chain.destination(&login).map(HostKey::fingerprint)
}

#[track_caller]
fn assert_spoils(mut chain: Bindings, binding: &[u8], cause: &str) {
    let first = chain.first_host().cloned();
    let error = chain.bind(binding).unwrap_err().to_string();
    assert!(error.contains(cause), "{error}");
    assert!(chain.bind(&Pair::ed25519(8).binding(b"later", false)).is_err());
    assert!(chain.has_failed() && chain.first_host() == first.as_ref() && chain.latest_forwarding_host().is_none());
    assert_eq!(destination(&chain, b"later", None), Err(Unproven::BindingFailed));
}

#[test]
fn each_type_of_host_key_and_authority_is_checked() {
    let other = Pair::ed25519(9);
    for key in Pair::of_each_type() {
        for (host, blob) in [
            (&key, key.blob()),
            (&key, certificate(&key, &other, FOR_HOST)),
            (&other, certificate(&other, &key, FOR_HOST)),
        ] {
            let bound = chain(&[host.binding_as(&blob, b"session", true)]);
            assert_eq!(bound.latest_forwarding_host().map(HostKey::fingerprint), Some(named(host)), "{}", key.name);
        }
        let for_another = Writer::new().bytes(strings([key.blob(), b"session".into(), key.sign(b"other")])).byte(1);
        assert_spoils(Bindings::default(), &for_another.finish(), "did not sign");
    }
}

#[test]
fn an_rsa_signature_may_lack_its_leading_zero() {
    let host = Pair::rsa();
    let session_id = b"259";
    let signature = host.sign(session_id);
    let (0, value) = (signature[signature.len() - 128], &signature[signature.len() - 127..]) else {
        panic!("this session id was chosen because its signature starts with a zero");
    };
    let fields = strings([host.blob(), session_id.into(), strings([&b"rsa-sha2-512"[..], value])]);
    assert!(chain(&[[fields, vec![1]].concat()]).latest_forwarding_host().is_some());
}

#[test]
fn only_a_forwarding_binding_names_a_hop() {
    let [a, b, c] = [1, 2, 3].map(Pair::ed25519);
    let bindings = [a.binding(b"1", true), b.binding(b"2", true), c.binding(b"3", false)];
    let hops = [1, 2, 3].map(|count| chain(&bindings[..count]).latest_forwarding_host().map(HostKey::fingerprint));
    assert_eq!(hops, [Some(named(&a)), Some(named(&b)), None]);
    assert_eq!(chain(&bindings).first_host().map(HostKey::fingerprint), Some(named(&a)));
}

#[test]
fn a_destination_needs_the_bound_session_and_host() {
    let [a, b] = [1, 2].map(Pair::ed25519);
    assert_eq!(destination(&Bindings::default(), b"1", Some(&a)), Err(Unproven::NoBinding));
    assert_eq!(destination(&chain(&[a.binding(b"1", true)]), b"1", Some(&a)), Err(Unproven::OnlyForwarded));

    let direct = chain(&[a.binding(b"1", false)]);
    assert_eq!(destination(&direct, b"1", None), Ok(named(&a)));
    assert_eq!(destination(&direct, b"1", Some(&a)), Ok(named(&a)));
    assert_eq!(destination(&direct, b"2", Some(&a)), Err(Unproven::OtherSession));
    assert_eq!(destination(&direct, b"1", Some(&b)), Err(Unproven::OtherHost));

    let forwarded = chain(&[a.binding(b"1", true), b.binding(b"2", false)]);
    assert_eq!(destination(&forwarded, b"2", Some(&b)), Ok(named(&b)));
    assert_eq!(destination(&forwarded, b"2", None), Err(Unproven::NotHostbound));
    assert_eq!(destination(&forwarded, b"1", Some(&a)), Err(Unproven::OtherSession));
}

#[test]
fn a_binding_out_of_place_spoils_the_connection() {
    let [a, b] = [1, 2].map(Pair::ed25519);
    let forwarded = chain(&[a.binding(b"1", true)]);
    assert_spoils(forwarded.clone(), &a.binding(b"1", true), "already bound");
    assert_spoils(forwarded.clone(), &a.binding(b"1", false), "already bound");
    assert_spoils(forwarded.clone(), &b.binding(b"1", false), "already bound");
    assert_spoils(forwarded, &b.binding_as(&a.blob(), b"2", false), "did not sign");
    assert_spoils(chain(&[a.binding(b"1", false)]), &b.binding(b"2", true), "bound for a login");
}

#[test]
fn bindings_have_limits() {
    let host = Pair::ed25519(1);
    let most: Vec<_> = (0..MAX_BINDINGS as u8).map(|hop| host.binding(&[hop; 128], true)).collect();
    assert_spoils(chain(&most), &host.binding(b"one more", false), "too many");
    assert_spoils(Bindings::default(), &host.binding(&[1; 129], true), "too long");
    assert_spoils(Bindings::default(), &host.binding(b"", true), "empty");

    let huge = strings([&b"ssh-rsa"[..], &[3], &[0x7f; 2_050]]);
    assert_spoils(Bindings::default(), &host.binding_as(&huge, b"1", true), "too large");
}

#[test]
fn a_chain_may_be_64_kib_and_no_more() {
    let host = Pair::ed25519(1);
    let padded = |session_id: &[u8], padding: usize| {
        let blob = certificate(&host, &host, Terms { critical_options: &vec![0; padding], ..FOR_HOST });
        host.binding_as(&blob, session_id, true)
    };
    let first = padded(b"1", 40_000);
    let room = 65_536 - first.len() - padded(b"2", 0).len();
    assert!(!chain(&[first.clone(), padded(b"2", room)]).has_failed());
    assert_spoils(chain(&[first]), &padded(b"2", room + 1), "too large");
}

#[test]
fn a_dsa_key_with_numbers_of_odd_sizes_is_refused() {
    let signature = strings([&b"ssh-dss"[..], &[1; 40]]);
    for [g, y] in [[1, 1], [1, 128], [128, 1], [128, 300]] {
        let key = strings([&b"ssh-dss"[..], &[0x7f; 128], &[0x7f; 20], &vec![2; g], &vec![3; y]]);
        let binding = [strings([&key[..], b"session", &signature]), vec![1]].concat();
        assert_spoils(Bindings::default(), &binding, "did not sign");
    }
}

fn certified_binding() -> Vec<u8> {
    let host = Pair::ed25519(1);
    host.binding_as(&certificate(&host, &Pair::ed25519(2), FOR_HOST), b"session", true)
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn a_damaged_binding_gives_no_origin(binding in damaged(certified_binding())) {
        let mut chain = Bindings::default();
        let _ = chain.bind(&binding);
        prop_assert!(chain.latest_forwarding_host().is_none());
    }
}
