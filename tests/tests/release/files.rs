//! The release's journal and settings open whole.

use std::collections::BTreeSet;

use lend_tests::*;

use crate::laptop::JOURNAL;
use crate::stored;

#[test]
fn a_journal_with_every_kind_and_outcome_is_read_with_nothing_lost() {
    let world = World::new();
    world.policy(json!({"history": {"path": format!("~/{JOURNAL}")}}));
    let text = stored(&world, "journal.jsonl");
    let file = world.file(JOURNAL, &text);
    let records: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let variety = |key| records.iter().filter_map(|record| record[key].as_str()).collect::<BTreeSet<_>>().len();
    assert_eq!(["kind", "state", "approval", "refusal"].map(variety), [4, 5, 4, 14]);

    let read = world.lend(&["history", "--file", JOURNAL, "--json"]).run().ok();
    assert_eq!((read.json(), read.stderr.as_str()), (json!({"file": file, "history": records}), ""));
    world.lend(&["history", "--file", JOURNAL]).run().ok().prints("git").prints("denied");

    let daemon = Daemon::start(&world, &[]);
    assert_eq!(daemon.control_raw(r#"{"action": "history"}"#)["history"], json!(records));
    daemon.stop().ok();
    assert_eq!(world.read(JOURNAL), text);
}

#[test]
fn the_settings_that_the_app_saved_choose_the_policy_profile_and_upstream() {
    let world = World::new();
    world.file(".config/lend/settings.json", stored(&world, "settings.json"));
    let policy = world.file("team.json", json!({"profiles": {"dev": {}}}).to_string());
    let agent = SshAgent::at(&world, &world.path("vault.sock"));

    let status = Daemon::start(&world, &[]).status();
    let chosen = [status.policy, status.profile, status.upstream].map(Option::unwrap);
    assert_eq!(chosen, [utf8(&policy), "dev", utf8(agent.socket())]);
}
