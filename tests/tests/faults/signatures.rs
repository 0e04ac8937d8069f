//! Signatures that are cut short, or that the upstream has no room for.

use lend_protocol::record::State;
use lend_protocol::refusal::RefusalCode;
use lend_tests::*;

use crate::scene::*;

/// The upstream may have signed, and only its reply is missing.
fn sent_and_then(interrupt: impl Fn(&Daemon, Client)) {
    let scene = Scene::new();
    scene.write_policy(json!({"approval": "none", "max_signatures": 1}));
    let upstream = StandInAgent::start(&scene.world, |_| Reply::Silence);
    let daemon = scene.daemon("");
    let mut client = daemon.client();
    client.send_sign(&scene.key.blob, &scene.key.login());
    upstream.wait_for_requests(13, 1);
    interrupt(&daemon, client);
    assert_eq!(endings(&daemon, 1), [CANCELLED]);

    let quotas = daemon.act("resume").signatures;
    assert_eq!(quotas.iter().map(|quota| (quota.used, quota.reserved)).collect::<Vec<_>>(), [(1, 0)]);
    assert_eq!(daemon.client().sign(&scene.key.blob, &scene.key.login()), None);
    assert_eq!((daemon.history()[1].refusal, upstream.requests_of(13).len()), (Some(RefusalCode::Quota), 1));
}

#[test]
fn a_signature_that_was_sent_counts_though_its_requester_hangs_up() {
    sent_and_then(|_, client| drop(client));
}

#[test]
fn a_signature_that_was_sent_counts_though_it_is_revoked_or_paused() {
    sent_and_then(|daemon, _client| _ = daemon.revoke(&daemon.wait_for_request(State::Running).record.id));
    sent_and_then(|daemon, _client| _ = daemon.pause());
}

#[test]
fn a_signature_that_was_never_sent_gives_its_reservation_back() {
    let scene = Scene::new();
    scene.write_policy(json!({"approval": "none", "max_signatures": 1}));
    let upstream = StandInAgent::start(&scene.world, |_| Reply::Silence);
    let daemon = scene.daemon("");
    let mut client = daemon.client();
    assert_eq!(client.call(&payload::extension("session-bind@openssh.com", "junk")), [28]);
    client.send_sign(&scene.key.blob, &scene.key.login());
    upstream.wait_for_requests(27, 1);
    assert_eq!(daemon.status().signature_uses[&scene.key.fingerprint], 1);
    drop(client);
    assert_eq!(endings(&daemon, 1), [CANCELLED]);
    assert!(daemon.status().signature_uses.is_empty());
}

/// Only Linux tells a full backlog from an agent that has gone.
#[cfg(target_os = "linux")]
mod with_the_upstreams_backlog_full {
    use super::*;

    fn busy_agent(scene: &Scene) -> SshAgent {
        let agent = SshAgent::start(&scene.world);
        agent.add(&scene.key);
        agent.process.freeze();
        let fill = async { while tokio::net::UnixStream::connect(agent.socket()).await.is_ok() {} };
        tokio::runtime::Runtime::new().unwrap().block_on(fill);
        agent
    }

    fn wait_until_tried(daemon: &Daemon, count: usize) {
        let status = daemon.wait_for(|status| {
            let running = status.active.iter().filter(|entry| entry.record.state == State::Running);
            running.count() + status.history.iter().flatten().count() == count
        });
        assert_eq!(status.history.unwrap().first(), None);
    }

    #[test]
    fn all_the_signatures_that_a_lease_releases_are_made() {
        allow_many_descriptors();
        let scene = Scene::new();
        let lease = json!({"duration": "1h", "uses": 1000, "scope": "rule", "while_locked": true});
        scene.write_policy(json!({"approval": "prompt", "lease": lease}));
        let agent = busy_agent(&scene);
        let daemon = scene.daemon("--approval-timeout 1h");
        let mut clients: Vec<Client> = (0..250).map(|_| daemon.client()).collect();
        clients.iter_mut().for_each(|client| client.send_sign(&scene.key.blob, &scene.key.login()));
        daemon.wait_for(|status| status.active.iter().filter(|entry| entry.record.state.is_waiting()).count() == 250);

        scene.person.next_prompt().lease();
        wait_until_tried(&daemon, 250);
        agent.process.signal(Signal::SIGCONT);
        assert_eq!(clients.iter_mut().filter_map(Client::signature).count(), 250);
        assert_eq!((scene.person.count(), daemon.status().upstream_error), (1, None));
    }

    #[test]
    fn a_listing_waits_too_and_a_pause_ends_the_wait() {
        let scene = Scene::new();
        let agent = busy_agent(&scene);
        let daemon = scene.daemon("");
        let mut signing = daemon.client();
        signing.send_sign(&scene.key.blob, &scene.key.login());
        wait_until_tried(&daemon, 1);
        daemon.pause();
        assert_eq!((signing.signature(), endings(&daemon, 1)), (None, vec![CANCELLED]));

        daemon.act("resume");
        let mut listing = daemon.client().with_reasons();
        listing.send(&[11]);
        assert_serves(&daemon);
        agent.process.signal(Signal::SIGCONT);
        assert_eq!(listing.receive(), Some(payload::identities_answer(&[scene.key.identity()])));
    }
}
