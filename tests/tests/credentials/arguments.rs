//! A program gets its name and its flags as the rule meant them.

use lend_protocol::refusal::RefusalCode;
use lend_tests::*;

#[test]
fn a_short_flags_value_is_passed_on_as_an_argument_of_its_own() {
    let world = World::new();
    let person = Person::new(&world);
    person.always_allow();
    let tool = world.script("tool", r#"shift; printf '<%s>' "$@""#);
    world.policy(json!({"commands": [
        {"executable": tool, "args_prefix": ["some"], "flags": ["-n", "-name", "--name"], "approval": "prompt"},
        {"executable": tool, "args_prefix": ["any"], "approval": "none"},
    ]}));
    let daemon = Daemon::start(&world, &[]);

    for (args, passed) in [
        (&["some", "-n=web"][..], "<-n><web>"),
        (&["some", "-n=a=b", "x=y", "-n=c d"], "<-n><a=b><x=y><-n><c d>"),
        (&["some", "-name=web", "--name=-o", "--name=true"], "<-name=web><--name=-o><--name=true>"),
        (&["any", "-n=web", "-n=true"], "<-n=web><-n=true>"),
    ] {
        assert_eq!(daemon.exec(&[&["tool"], args].concat()).run().ok().stdout, passed);
    }
    assert!(person.prompts()[0].contains("tool some -n web"), "the prompt shows what will run");

    for flag in ["-n=-o", "-n=--name", "-n=true", "-n=false", "-o=web"] {
        let outcome = daemon.client().with_reasons().exec(&["tool", "some", flag]);
        assert_eq!(outcome.refusal_code(), Some(RefusalCode::FlagNotAllowed), "{flag}");
        let explained = world.lend(&["explain", "--", "tool", "some", flag]).run().exits(1).json();
        assert_eq!(explained["refusal"], "flag-not-allowed", "{flag}");
    }
}

/// Python's argparse reads `-g=ow.html` as `-g -o w.html`.
#[test]
fn a_value_cannot_smuggle_in_an_unlisted_flag() {
    let world = World::new();
    let script = "import argparse\np = argparse.ArgumentParser()\np.add_argument('-g', action='store_true')\n\
        p.add_argument('-o')\np.add_argument('file', nargs='?')\na = p.parse_args()\nprint(a.g, a.o, a.file)";
    let tool = world.script("tool", &format!("#!/usr/bin/python3\n{script}"));
    world.policy(json!({"commands": [{"executable": tool, "flags": ["-g"], "approval": "none"}]}));
    assert_eq!(Daemon::start(&world, &[]).exec(&["tool", "-g=ow.html"]).run().ok().stdout, "True None ow.html\n");
}

#[test]
fn a_script_behind_a_link_runs_under_the_path_that_its_rule_gives() {
    let world = World::new();
    let wrapper = world.script(world.path("share/wrapper"), r#"echo "$0""#);
    let links = ["psql", "pg_dump"].map(|name| world.bin().join(name));
    links.iter().for_each(|link| std::os::unix::fs::symlink(&wrapper, link).unwrap());
    world.policy(json!({"commands": links.each_ref().map(|link| json!({"executable": link, "approval": "none"}))}));
    std::os::unix::fs::symlink(&wrapper, world.path("psql")).unwrap();
    let daemon = Daemon::start(&world, &[]);

    for (name, link) in [("psql", &links[0]), ("pg_dump", &links[1]), ("./psql", &links[0])] {
        assert_eq!(daemon.exec(&[name]).run().ok().stdout.trim_end(), utf8(link));
    }

    world.policy(json!({"default": "allow", "default_approval": "none"}));
    daemon.act("reload");
    assert_eq!(daemon.exec(&["psql"]).run().ok().stdout.trim_end(), utf8(&links[0]));
}
