//! A rule that needs a fingerprint, with a stand-in reader in place of Touch ID.

use lend_protocol::record::AllowedBy;
use lend_tests::app::POPUP_TITLE;
use lend_tests::*;

use crate::app_with_tool;

#[test]
fn a_biometric_rule_runs_only_after_its_proof() {
    let world = World::new();
    let reader = Fprintd::start(&Bus::system(&world));
    let (app, tool) = app_with_tool(&world, json!({"approval": "biometric"}));
    tool.open(0, "ran");

    let request = app.exec(&["tool", "wrong finger"]).start();
    let popup = app.popup();
    popup.wait_until_armed();
    assert_eq!(reader.count(), 0);
    popup.allow_once();
    let attempt = reader.next_attempt();
    popup.wait_for_text("proof", "fingerprint");
    let again = json!({"id": popup.id, "answer": {"answer": "once"}, "pause": false});
    assert!(popup.invoke("answer_prompt", again).is_err());
    reader.always(false);
    attempt.reject();
    request.wait().exits(125);
    assert_eq!(tool.count(), 0);

    reader.always(true);
    let request = app.exec(&["tool", "right finger"]).start();
    app.popup().allow_once();
    request.wait().ok().prints("ran");
    assert_eq!(app.wait_for_records(2)[1].allowed_by, Some(AllowedBy::Once));
    assert_eq!(tool.runs(), [["right finger"]]);
}

#[test]
fn closing_the_popup_or_revoking_dismisses_the_proof() {
    let world = World::new();
    let reader = Fprintd::start(&Bus::system(&world));
    let (app, tool) = app_with_tool(&world, json!({"approval": "biometric"}));
    let close = || app.screen.close(POPUP_TITLE);
    let revoke = || app.menu.click("tool · waiting");
    for dismiss in [&close as &dyn Fn(), &revoke] {
        let request = app.exec(&["tool"]).start();
        app.popup().allow_once();
        let attempt = reader.next_attempt();
        dismiss();
        attempt.wait_cancelled();
        request.wait().exits(125).says("cancelled");
        app.screen.wait_gone(POPUP_TITLE);
        app.menu.wait_gone("tool · waiting");
    }
    assert_eq!(tool.count(), 0);
}

#[test]
fn with_no_reader_a_biometric_rule_is_refused() {
    let world = World::new();
    let (app, tool) = app_with_tool(&world, json!({"approval": "biometric"}));
    app.exec(&["tool"]).run().exits(125).says("can't get the approval");
    assert_eq!(tool.count(), 0);
}
