use std::sync::atomic::{AtomicBool, Ordering};

use lend_protocol::refusal::RefusalCode;
use lend_tests::*;

use crate::scene::*;

#[test]
fn a_flood_leaves_prompts_and_control_working() {
    let scene = Scene::new();
    let flooded = scene.daemon("");
    let quiet = Daemon::start(&scene.world, &["--socket", utf8(&scene.world.fresh_path("quiet"))]);
    let is_over = AtomicBool::new(false);

    let sent: u32 = std::thread::scope(|scope| {
        let flood = || {
            let mut client = flooded.client();
            let mut sent = 0;
            while !is_over.load(Ordering::SeqCst) && sent < 1_000_000 {
                (0..20).for_each(|_| client.send_approve(json!({"topic": "unlisted", "title": "t"})));
                (0..20).for_each(|_| assert_eq!(client.approval(), Err(None)));
                sent += 20;
            }
            sent
        };
        let floods: Vec<_> = (0..4).map(|_| scope.spawn(flood)).collect();
        flooded.wait_for(|status| status.history.iter().flatten().any(|record| record.count > Some(1000)));
        for daemon in [&quiet, &flooded] {
            let mut client = asking(daemon);
            scene.person.next_prompt().allow();
            assert_eq!(client.approval(), Ok(()));
        }
        is_over.store(true, Ordering::SeqCst);
        floods.into_iter().map(|flood| flood.join().unwrap()).sum()
    });

    flooded.stop().ok();
    quiet.stop().ok();
    let (records, _) = scene.journal();
    let refusals = records.iter().filter(|record| record["refusal"] == "not-allowed");
    assert_eq!(refusals.map(|record| record["count"].as_u64().unwrap_or(1)).sum::<u64>(), u64::from(sent));
    assert_eq!(records.iter().filter(|record| record["state"] == "completed").count(), 2);
    assert!(records.len() < 1000, "{} records", records.len());
}

#[test]
fn a_full_queue_in_one_session_does_not_hold_up_another() {
    allow_many_descriptors();
    let scene = Scene::new();
    let flooded = scene.daemon("--approval-timeout 1h");
    let quiet =
        Daemon::start(&scene.world, &["--socket", utf8(&scene.world.fresh_path("quiet")), "--session", "quiet"]);
    let waiting: Vec<Client> = (0..256).map(|_| asking(&flooded)).collect();
    let unanswered = scene.person.next_prompt();
    flooded.wait_for(|status| requests(status) == 256);

    let mut client = asking(&quiet);
    scene.person.next_prompt().shows("quiet").allow();
    assert_eq!(client.approval(), Ok(()));

    flooded.pause();
    unanswered.wait_withdrawn();
    for mut client in waiting {
        assert_eq!(code_of(client.approval()), Some(RefusalCode::Cancelled));
    }
    assert_eq!(scene.person.count(), 2);
}

#[test]
fn requests_that_there_is_no_way_to_ask_about_are_a_flood_too() {
    let scene = Scene::new();
    let daemon = scene.daemon("--approval terminal");
    for _ in 0..350 {
        assert_eq!(code_of(asking(&daemon).approval()), Some(RefusalCode::ProofUnavailable));
    }
    daemon.stop().ok();
    let (records, _) = scene.journal();
    assert_eq!((records.len(), &records[300]["count"]), (301, &json!(50)));
}

#[test]
fn prompts_withdrawn_at_once_join_a_flood_and_an_answered_one_does_not() {
    let scene = Scene::new();
    let daemon = scene.daemon("");
    for _ in 0..300 {
        assert_eq!(daemon.client().with_reasons().exec(&["unlisted"]).refusal_code(), Some(RefusalCode::NotAllowed));
    }
    scene.person.always_deny();
    assert_eq!(code_of(asking(&daemon).approval()), Some(RefusalCode::Denied));
    scene.person.answer_by_hand();
    for withdrawn in 1..=20 {
        let client = asking(&daemon);
        eventually("the prompt", || (requests(&daemon.status()) == 1).then_some(()));
        drop(client);
        eventually(&format!("withdrawal {withdrawn}"), || (requests(&daemon.status()) == 0).then_some(()));
    }
    daemon.stop().ok();

    let (records, _) = scene.journal();
    assert_eq!((&records[300]["refusal"], &records[300]["count"]), (&json!("denied"), &Value::Null));
    // On a slow machine, some prompts stand long enough to be seen.
    let counts: Vec<_> = records[301..].iter().map(|record| record["count"].as_u64().unwrap_or(1)).collect();
    assert!(counts.len() < 20 && counts.iter().sum::<u64>() == 20, "{counts:?}");
}

#[test]
fn refusals_with_huge_arguments_cannot_rotate_the_journal_away() {
    let scene = Scene::new();
    scene.world.policy(json!({"history": {"path": "~/state/history.jsonl", "log_arguments": true}}));
    let daemon = scene.daemon("");
    let huge = "\x01".repeat(8000);
    for argument in [&*huge; 290].into_iter().chain(["small"]) {
        let outcome = daemon.client().with_reasons().exec(&["true", argument]);
        assert_eq!(outcome.refusal_code(), Some(RefusalCode::NotAllowed));
    }
    daemon.stop().ok();
    let (records, _) = scene.journal();
    assert_eq!(records.len(), 291);
    assert_eq!((&records[0]["args"][1], &records[290]["args"][1]), (&json!(huge), &json!("small")));
    assert!(scene.world.read("state/history.jsonl").len() < 1 << 20);
}
