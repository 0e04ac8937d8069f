//! Running out of descriptors, and dying without warning.

use lend_protocol::refusal::RefusalCode;
use lend_tests::*;

use crate::scene::*;

#[test]
fn with_few_descriptors_a_flood_of_connections_cannot_shut_out_a_pause() {
    allow_many_descriptors();
    let scene = Scene::new();
    let daemon = scene.daemon_under("ulimit -n 128", "");
    let flood: Vec<Client> = (0..120).map(|_| daemon.client()).collect();
    daemon.wait_for(|status| status.active.len() == 32);
    daemon.pause();
    drop(flood);
    daemon.act("resume");
    eventually("a command to run", || daemon.client().exec(&["true"]).status());
}

#[test]
fn running_out_of_descriptors_fails_requests_and_not_the_daemon() {
    let scene = Scene::new();
    let daemon = scene.daemon_under("ulimit -n 96", "");
    let mut held = Vec::new();
    let refusal = loop {
        let mut client = running(&daemon, &["hold"]);
        match client.admission() {
            Ok(()) => held.push((client, scene.hold.next_visitor())),
            Err(outcome) => break outcome.refusal_code(),
        }
    };
    assert!(matches!(refusal, Some(RefusalCode::Failed | RefusalCode::Busy)), "{refusal:?}");

    let count = held.len();
    for (mut client, command) in held {
        command.release();
        assert_eq!(client.read_stream().status(), Some(0));
    }
    assert!(daemon.wait_for_records(count + 1)[0].cause.as_ref().unwrap().contains("open files"));
    assert_eq!(scene.hold.count(), count);
    assert_serves(&daemon);
}

#[test]
fn a_killed_daemon_takes_its_commands_with_it_and_restarts_clean() {
    let scene = Scene::new();
    let daemon = scene.daemon("");
    let _running = running(&daemon, &["sh", "-c", "trap '' TERM HUP; hold & hold"]);
    let commands = [scene.hold.next_visitor(), scene.hold.next_visitor()];
    let mut waiting = running(&daemon, &["work"]);
    let prompt = scene.person.next_prompt();

    daemon.stop_with(Signal::SIGKILL);
    commands.iter().for_each(Visitor::wait_gone);
    prompt.allow();
    assert_eq!(waiting.outcome(), Outcome::Closed);
    eventually("the sockets to go", || (scene.world.runtime().read_dir().unwrap().count() == 0).then_some(()));

    let daemon = scene.daemon("");
    assert_eq!(daemon.history(), []);
    assert_serves(&daemon);
    assert_eq!(scene.work.count(), 0);
}

#[test]
fn kills_in_the_middle_of_journal_writes_cost_a_line_each_at_most() {
    const KILLS: usize = 5;
    let scene = Scene::new();
    let journal = scene.world.path("state/history.jsonl");
    let size = || journal.metadata().map_or(0, |metadata| metadata.len());
    let request = payload::extension("approve-v1@lend.antoniomika.com", r#"{"topic":"free","title":"t"}"#);
    for _ in 0..KILLS {
        let daemon = scene.daemon("");
        let (mut client, before) = (daemon.client(), size());
        while size() < before + 20_000 {
            assert_eq!(client.call(&request), [6]);
        }
        (0..50).for_each(|_| client.send(&request));
        daemon.stop_with(Signal::SIGKILL);
        // A kill seldom lands inside the write itself, so the tear is made sure of.
        std::fs::File::options().write(true).open(&journal).unwrap().set_len(size() - 10).unwrap();
    }

    let daemon = scene.daemon("");
    assert_serves(&daemon);
    daemon.stop().ok();
    let (records, warnings) = scene.journal();
    assert_eq!(records.len(), scene.world.read(&journal).lines().count() - KILLS, "{warnings}");
    assert_eq!(records.last().unwrap()["kind"], "command");
    assert!(!warnings.is_empty());
}
