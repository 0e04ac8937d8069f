//! A yes that arrives together with a pause, a revoke, a reload or the deadline.

use lend_protocol::record::State;
use lend_protocol::refusal::RefusalCode;
use lend_tests::*;

use crate::scene::*;

/// Whichever wins, the request has ended or started by the time the action returns, and its record agrees.
fn race(interrupt: impl Fn(&Daemon, &str)) {
    let scene = Scene::new();
    let daemon = scene.daemon("");
    for round in 1..=20 {
        let mut client = asking(&daemon);
        let prompt = scene.person.next_prompt();
        let id = daemon.wait_for_request(State::Prompting).record.id;
        std::thread::scope(|scope| {
            scope.spawn(|| prompt.allow());
            if round % 2 == 0 {
                daemon.status();
            }
            interrupt(&daemon, &id);
        });
        let records = daemon.history();
        assert_eq!(records.len(), round);
        let record = &records[round - 1];
        assert_eq!(code_of(client.approval()), record.refusal);
        assert_eq!(record.refusal.is_none(), record.state == State::Completed, "{record:?}");
        assert!(record.allowed_by.is_some() || record.refusal.is_some(), "{record:?}");
        daemon.act("resume");
    }
}

#[test]
fn a_pause_races_an_approval() {
    race(|daemon, _| assert_eq!(requests(&daemon.act("pause")), 0));
}

#[test]
fn a_revoke_races_an_approval() {
    race(|daemon, id| assert_eq!(requests(&daemon.control(json!({"action": "revoke", "id": id}))), 0));
}

#[test]
fn a_reload_races_an_approval() {
    race(|daemon, _| assert_eq!(requests(&daemon.act("reload")), 0));
}

#[test]
fn time_in_the_queue_counts_and_a_late_yes_runs_nothing() {
    let scene = Scene::new();
    let daemon = scene.daemon("--approval-timeout 5s");
    let mut first = running(&daemon, &["work"]);
    let prompt = scene.person.next_prompt();
    let mut second = running(&daemon, &["work"]);
    assert_eq!(first.outcome().refusal_code(), Some(RefusalCode::Expired));
    prompt.allow();
    assert_eq!(second.outcome().refusal_code(), Some(RefusalCode::Expired));
    assert_eq!(endings(&daemon, 2), [(State::Expired, Some(RefusalCode::Expired)); 2]);
    assert_eq!(scene.work.count(), 0);
}

#[test]
fn a_pause_while_credentials_are_read_keeps_the_command_from_starting() {
    let scene = Scene::new();
    scene.person.always_allow();
    let daemon = scene.daemon("");
    let mut client = running(&daemon, &["work", "secretly"]);
    let reader = scene.reader.next_visitor();
    daemon.pause();
    reader.exit(0, "value");
    assert_eq!(client.outcome().refusal_code(), Some(RefusalCode::Cancelled));
    daemon.act("resume");
    assert_serves(&daemon);
    assert_eq!(scene.work.count(), 0);
}

#[cfg(target_os = "linux")]
#[test]
fn a_screen_lock_during_the_prompt_grants_no_lease() {
    let scene = Scene::new();
    scene.write_policy(json!({"approval": "prompt", "lease": {"duration": "1h", "uses": 9, "scope": "rule"}}));
    let bus = Bus::system(&scene.world);
    let logind = Logind::start(&bus);
    let _upstream = scene.upstream();
    let daemon = scene.daemon("");
    let mut client = daemon.client();
    client.send_sign(&scene.key.blob, &scene.key.login());
    let prompt = scene.person.next_prompt().shows("1 hour");

    logind.lock();
    daemon.wait_for(|status| status.locked);
    prompt.lease();
    assert!(client.signature().is_some());
    assert_eq!(daemon.status().leases, []);
    assert_eq!(daemon.history()[0].allowed_by, Some(lend_protocol::record::AllowedBy::Once));
}
