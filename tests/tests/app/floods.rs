//! What a requester can make the app hold, or forget.

use lend_protocol::record::State;
use lend_tests::app::App;
use lend_tests::*;

/// What the app and its pages' processes hold that is theirs alone.
fn megabytes(app: &App) -> usize {
    let kibibytes = |pid: i32| {
        let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
        status.split("RssAnon:").nth(1).unwrap().split_whitespace().next().unwrap().parse::<usize>().unwrap()
    };
    app.page_processes().into_iter().chain([app.process.pid()]).map(kibibytes).sum::<usize>() * 1024 / 1_000_000
}

#[test]
fn a_queue_of_long_requests_costs_little_and_each_can_be_read_whole() {
    let world = World::new();
    world.set_env("LEND_APPROVAL_TIMEOUT", "1h");
    world.policy(json!({"approvals": {"topics": [{"name": "ask", "approval": "prompt"}]}}));
    let app = App::start(&world);
    let window = app.open("Activity");
    let ask = |title: String| {
        let mut client = app.client();
        client.send_approve(json!({"topic": "ask", "title": title, "details": format!("{}end", "x\n".repeat(16_000))}));
        client
    };
    let mut clients = vec![ask("first".to_owned())];
    app.popup().wait_until_armed();
    let before = megabytes(&app);

    clients.extend((1..160).map(|number| ask(number.to_string())));
    app.popup().wait_for_text("waiting", "159 more");
    window.wait_for_text("more", "140 more");
    let growth = megabytes(&app).saturating_sub(before);
    println!("the app grew by {growth} MB from {before} MB");
    assert!(growth < 50, "the app grew by {growth} MB");
    assert!(app.popup().script("return document.querySelectorAll('*').length", Value::Null).as_u64().unwrap() < 500);

    for count in [80, 160] {
        window.click("more");
        window.wait_for_count("request", count);
    }
    let last = app.status().active.into_iter().rfind(|entry| entry.record.state == State::Queued).unwrap();
    window.click(&format!("request[data-id='{}']", last.record.id));
    assert_eq!(window.wait_for_text("claimed", "end").matches("x\n").count(), 16_000);
}

#[test]
fn refusals_never_push_an_allowed_request_out_of_history() {
    let world = World::new();
    world.policy(json!({"commands": [{"executable": which("uname"), "approval": "none"}]}));
    let app = App::start(&world);
    app.exec(&["uname"]).run().ok();

    // Each session brings the refusals in its journal, which is how they come faster than a flood is thinned.
    for round in 0..17 {
        let line = |id: usize| {
            let record = json!({"id": format!("{round}-{id}"), "kind": "command", "state": "denied",
                "refusal": "not-allowed", "started": "2025-03-01T10:00:00Z"});
            format!("{record}\n")
        };
        let journal = world.file(format!("state/{round}.jsonl"), (0..256).map(line).collect::<String>());
        let policy = world.file("other.json", json!({"history": {"path": journal}}).to_string());
        let label = format!("round-{round}");
        let process = world.lend(&["run", "--session", &label, "--config", utf8(&policy), "--", "cat"]).start();
        app.menu.wait_for(&label);
        process.wait().ok();
    }
    let window = app.open("History");
    window.select("filter-outcome", "allowed");
    assert!(window.wait_for_count("record", 1)[0].contains("uname"));
}
