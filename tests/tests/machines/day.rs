//! An agent is left to work in tmux, with no terminal open on the laptop.

use std::collections::HashSet;

use lend_protocol::control::LinkState;
use lend_protocol::record::State;
use lend_tests::app::App;
use lend_tests::web::{Internet, Response};
use lend_tests::*;

use crate::scene::*;

/// Each try has a number of its own, and a line in `rounds` is one in which all four worked.
const LOOP: &str = r#"eval "$(lend env)"
git init -q work; cd work; try=0
while sleep 0.2; do
  try=$((try + 1))
  ssh hub true && git commit -q -S --allow-empty -m "$try" && lend exec -- count "$try" </dev/null &&
    lend use -- curl -sSf "https://api.test/$try" && echo >>../rounds
done"#;

#[test]
fn one_grant_carries_a_loop_through_every_interruption() {
    let scene = Scene::new();
    let (laptop, remote) = (&scene.laptop, &scene.vm.remote);
    let (logind, internet, count) =
        (Logind::start(&Bus::system(laptop)), Internet::start(), Gate::new(laptop, "count"));
    let hub = Sshd::start(laptop, "hub", &scene.key);
    hub.introduce_to(remote);
    count.open(0, "");
    internet.site("api.test", |_| Response::new(200, ""));
    let asks = |mut rule: Value| {
        (rule["approval"], rule["lease"]) = (json!("prompt"), lease("5m", true));
        rule
    };
    laptop.policy(json!({
        "commands": [asks(json!({"executable": count.program()}))],
        "ssh": {"keys": [asks(json!({"fingerprint": scene.key.fingerprint, "purposes": ["ssh", "sshsig"], "destinations": ["hub"]}))]},
        "services": [{
            "name": "api", "hosts": ["api.test"], "credential": {"bearer": {"run": [which("echo"), "a-long-token"]}},
            "ca_file": laptop.file("roots", internet.authority.pem()), "connect_to": internet.address.to_string(),
            "rules": [asks(json!({"methods": ["GET"]}))],
        }],
        "history": {"path": "~/history.jsonl"},
    }));
    let signing =
        format!("[user]\nname = A\nemail = a@a.test\nsigningkey = key::{}\n[gpg]\nformat = ssh\n", scene.key.line);
    remote.file(".gitconfig", signing);
    remote.file("rounds", "");
    remote.script("loop", LOOP);

    let app = App::start(laptop);
    let before = app.descendants().len();
    laptop.lend(&["machine", "add", "vm"]).run().ok().prints("The app keeps its link up");
    let vm = Session::at(laptop, socket_of(laptop, "vm"));
    wait_for_state(&vm, LinkState::Connected);
    vm.wait_for(|status| status.lease_tracking);
    let granting = laptop.lend(&["grant", "--machine", "vm", "--for", "2h", "--while-locked"]).start();
    assert_eq!(app.popup().sentence(), "vm wants to go unasked for 2 hours");
    app.popup().allow_once();
    granting.wait().ok();

    let tmux = Tmux::start(remote);
    tmux.type_line("loop");
    let rounds = || remote.read("rounds").len();
    let goes_on_after = |what: &str| {
        let done = rounds();
        eventually(&format!("the loop to go on after {what}"), || (rounds() >= done + 2).then_some(()));
    };
    goes_on_after("its start");
    scene.line.cut();
    goes_on_after("a cut");
    scene.line.stall();
    goes_on_after("a stall");
    scene.line.set_down(true);
    scene.vm.drop_connections();
    let attempts = scene.line.attempts();
    eventually("a try while the sshd is down", || (scene.line.attempts() > attempts).then_some(()));
    app.menu.wait_for("vm · retrying");
    scene.line.set_down(false);
    goes_on_after("a restart of the sshd");
    laptop.lend(&["ssh", "--system-agent", "vm", r#"eval "$(lend env)""#]).run().ok();
    goes_on_after("a tab");
    laptop.lend(&["allow", "--", "uname"]).run().ok();
    laptop.lend(&["reload", "--keep-leases"]).run().ok();
    goes_on_after("a new rule");
    logind.lock();
    vm.wait_for(|status| status.locked);
    goes_on_after("a screen lock");

    laptop.lend(&["pause", "--all"]).run().ok();
    let (commands, visits) = (count.count(), internet.visits().len());
    remote.shell("lend exec -- count paused").run().exits(125).says("paused");
    tmux.wait_for("Permission denied");
    assert_eq!((count.count(), internet.visits().len(), vm.status().leases.len()), (commands, visits, 0));
    drop(tmux);
    laptop.lend(&["machine", "remove", "vm"]).run().ok();
    scene.assert_nothing_is_left();
    eventually("the link's processes to end", || {
        let left = app.descendants().into_iter().filter(|(_, name)| !name.starts_with("WebKit"));
        (left.count() <= before).then_some(())
    });

    assert_eq!(count.runs().into_iter().collect::<HashSet<_>>().len(), commands);
    assert_eq!(internet.visits().into_iter().map(|visit| visit.target).collect::<HashSet<_>>().len(), visits);
    let records = laptop.read("history.jsonl");
    let records: Vec<lend_protocol::record::Record> =
        records.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(records.iter().all(|record| record.machine.as_deref() == Some("vm") && record.state != State::Expired));
    let approvals: Vec<_> = records.iter().filter_map(|record| Some(record.allowed_by?.into_str())).collect();
    assert!(approvals[0] == "once" && approvals[1..].iter().all(|how| *how == "lease"), "{approvals:?}");
}
