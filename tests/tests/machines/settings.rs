//! `lend machine`, and the settings file that it edits.

use lend_tests::*;

use crate::scene::*;

const SETTINGS: &str = ".config/lend/settings.json";

#[test]
fn adding_and_removing_leave_the_rest_of_the_file_as_it_was_written() {
    let scene = Scene::new();
    let written =
        "{\r\n  // mine\r\n  \"version\": 1,\r\n  \"onboarded\": true,\r\n  \"machines\": [{\"nmae\": 1}]\r\n}\r\n";
    scene.laptop.file(SETTINGS, written);
    scene.vm.remote.remove_lend();
    let machine = |arguments: &[&str]| scene.laptop.lend(&["machine"]).args(arguments).run();
    machine(&["add", "vm"]).ok().prints("Installed lend").prints("The app isn't running");
    machine(&["add", "vm"]).exits(1).says("already a machine called vm");
    let listed = machine(&["list", "--json"]).ok().says("machines[0]").says("nmae").json();
    assert_eq!((&listed["machines"][0]["name"], &listed["machines"][0]["state"]), (&json!("vm"), &json!("off")));
    machine(&["remove", "other"]).exits(1).says("no machine called other");
    machine(&["remove", "vm"]).ok();
    let plain = |text: &str| text.replace([' ', '\r', '\n'], "");
    assert_eq!(plain(&scene.laptop.read(SETTINGS)), plain(written));
}

#[test]
fn a_machine_that_cannot_be_reached_or_named_is_not_added() {
    let scene = Scene::new();
    let add = |arguments: &[&str]| scene.laptop.lend(&["machine", "add"]).args(arguments).run();
    add(&["--profile", "absent", "vm"]).fails().says("absent");
    add(&["../up", "--", "env"]).exits(2).says("--name");
    add(&["dev", "--", "false"]).exits(1).says("can't stop it forwarding").says("dev wasn't added");
    scene.laptop.file(".ssh/known_hosts", "");
    add(&["vm"]).exits(1).says("Host key verification failed");
    assert!(!scene.laptop.path(SETTINGS).exists());
}
