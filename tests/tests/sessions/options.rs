use lend_protocol::control::Status;
use lend_tests::*;

use crate::laptop::*;

/// The status of a session started with these variables and options.
fn started(world: &World, variables: &[(&str, &str)], options: &[&str]) -> Status {
    let status = r#"lend status --json --socket "$SSH_AUTH_SOCK""#;
    let mut run = world.lend(&["run"]);
    run.args(options).args(["--", "sh", "-c", status]).envs(variables.iter().copied());
    serde_json::from_value(run.run().ok().json()).unwrap()
}

fn policies(world: &World) -> [String; 3] {
    ["flag", "variable", "settings"].map(|name| {
        let profiles = json!({"profiles": {"flag": {}, "variable": {}, "settings": {}}});
        utf8(&world.file(format!("{name}.json"), profiles.to_string())).to_owned()
    })
}

#[test]
fn a_flag_beats_a_variable_which_beats_the_settings_which_beat_the_default() {
    let world = World::new();
    let default = world.policy("{}");
    let [flag, variable, settings] = policies(&world);
    let chosen = |status: Status| (status.policy.unwrap(), status.profile, status.upstream.unwrap());
    let named =
        |policy: &str, name: &str| (policy.to_owned(), Some(name.to_owned()), utf8(&world.path(name)).to_owned());

    let upstream = world.path("default");
    world.set_env("SSH_AUTH_SOCK", &upstream);
    assert_eq!(chosen(started(&world, &[], &[])), (utf8(&default).to_owned(), None, utf8(&upstream).to_owned()));

    let saved = json!({"version": 1, "policy": settings, "profile": "settings", "upstream": world.path("settings")});
    world.file(".config/lend/settings.json", saved.to_string());
    let empty = [("LEND_CONFIG", ""), ("LEND_PROFILE", ""), ("LEND_UPSTREAM", "")];
    assert_eq!(chosen(started(&world, &empty, &[])), named(&settings, "settings"));

    let variables = [("LEND_CONFIG", &*variable), ("LEND_PROFILE", "variable"), ("LEND_UPSTREAM", "variable")];
    assert_eq!(chosen(started(&world, &variables, &[])), named(&variable, "variable"));

    let flags = ["--config=~/flag.json", "--profile", "flag", "--upstream", "flag"];
    assert_eq!(chosen(started(&world, &variables, &flags)), named(&flag, "flag"));
    assert_eq!(started(&world, &variables, &["--profile="]).profile, None);
}

#[test]
fn silent_hides_only_start_up_messages() {
    let world = World::new();
    let stderr = |variable: &str, flags: &[&str]| {
        world.lend(&["run"]).args(flags).args(["--", "true"]).env("LEND_SILENT", variable).run().ok().stderr
    };
    for (variable, flags) in [("1", &[][..]), ("true", &[]), ("0", &["--silent"]), ("maybe", &["--silent=1"])] {
        assert_eq!(stderr(variable, flags), "");
    }
    for (variable, flags) in [("", &[][..]), ("false", &[]), ("1", &["--silent=false"])] {
        assert!(stderr(variable, flags).contains("/agent.sock"));
    }
    world.lend(&["run", "--silent", "--config", "gone.json", "--", "true"]).run().exits(1).says("gone.json");
}

#[test]
fn a_bad_value_exits_2_and_is_named() {
    let world = World::new();
    for (name, flag, value) in [
        ("LEND_SILENT", "--silent", "yes"),
        ("LEND_APPROVAL", "--approval", "never"),
        ("LEND_APPROVAL_TIMEOUT", "--approval-timeout", "soon"),
        ("LEND_COMMAND_TIMEOUT", "--command-timeout", "0s"),
        ("LEND_DIR", "--dir", "nowhere"),
    ] {
        world.lend(&["agent"]).env(name, value).run().exits(2).says(name).says(value);
        world.lend(&["agent", &format!("{flag}={value}")]).run().exits(2).says(flag).says(value);
    }
    world.lend(&["agent", "--allow-all", "--config", "policy.json"]).run().exits(2);
    world.lend(&["status", "--all", "--socket", "agent.sock"]).run().exits(2);
    world.lend(&["run"]).run().exits(2);
}

#[test]
fn allow_all_ignores_the_policy_variables_and_still_asks() {
    let laptop = Laptop::new();
    laptop.world.set_env("LEND_CONFIG", "gone.json");
    laptop.world.set_env("LEND_PROFILE", "gone");
    let daemon = Daemon::start(&laptop.world, &["--allow-all", "--socket", "all.sock", "--session", "everything"]);
    let request = daemon.exec(&["echo", "hello"]).start();
    laptop.person.next_prompt().shows("everything wants to run echo hello").deny();
    request.wait().exits(125);
}

#[test]
fn commands_run_in_the_home_unless_a_directory_is_named() {
    let world = World::new();
    world.policy(json!({"commands": [rule("pwd", unasked())]}));
    world.file("work dir/file", "");
    let directory = |flags: &[&str]| {
        let mut run = world.lend(&["run"]);
        run.args(flags).args(["--", "lend", "exec", "--", "pwd"]).current_dir(world.root()).run().ok().stdout
    };
    assert_eq!(directory(&[]).trim_end(), utf8(&world.home()));
    assert_eq!(directory(&["--dir", "home/work dir"]).trim_end(), utf8(&world.path("work dir")));
    world.set_env("LEND_DIR", world.path("work dir"));
    assert_eq!(directory(&["--dir="]).trim_end(), utf8(&world.home()));
}

#[test]
fn the_settings_take_comments() {
    let world = World::new();
    world.policy(json!({"profiles": {"strict": {}}}));
    world.file(".config/lend/settings.json", "// Mine.\n{\"version\": 1, \"profile\": \"strict\", /* why */}");
    assert_eq!(started(&world, &[], &[]).profile.as_deref(), Some("strict"));
}

#[test]
fn the_settings_refuse_a_repeated_key() {
    let world = World::new();
    world.policy(json!({"profiles": {"strict": {}}}));
    world.file(".config/lend/settings.json", r#"{"version": 1, "profile": "strict", "profile": null}"#);
    world.lend(&["run", "--", "true"]).run().exits(1).says("settings.json").says("duplicate field `profile`");
}

#[test]
fn a_rule_that_only_seems_to_follow_a_comment_stops_the_start() {
    let world = World::new();
    world.policy("{\n// Strict.\u{2028}\"require_reason\": true,\n}");
    world.lend(&["run", "--", "true"]).run().exits(1).says("policy.json:2:11").says("U+2028");
}

#[test]
fn printed_json_holds_no_hidden_character() {
    let world = World::new();
    let hidden = "\u{9b}\u{202e}\u{2028}";
    world.policy(json!({"commands": [rule("echo", json!({"description": hidden}))]}));
    for command in [&["explain", "--", "echo"][..], &["run", "--", "lend", "rules", "--json"]] {
        let printed = world.lend(command).run().ok().stdout;
        assert!(printed.contains("202e") && !printed.contains(|c| hidden.contains(c)), "{printed:?}");
    }
}
