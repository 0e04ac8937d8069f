//! One journal, many daemons: side by side, and one after another.

use std::os::unix::fs::MetadataExt;
use std::thread;

use lend_tests::*;

use crate::{JOURNAL, ids, journalled_world, old_line, records_in, refuse};

const LIMIT: usize = 8 << 20;

#[test]
fn four_processes_writing_across_a_rotation_lose_and_repeat_nothing() {
    let world = journalled_world();
    let rotated = format!("{JOURNAL}.1");
    let topics = json!([{"name": "free", "approval": "none"}]);
    world.policy(json!({"history": {"path": format!("~/{JOURNAL}")}, "approvals": {"topics": topics}}));
    world.file(&rotated, old_line("ancient", ""));
    let filler: String = (0..1000).map(|id| old_line(&format!("old{id}"), &"x".repeat(8200))).collect();
    assert!((50_000..150_000).contains(&(LIMIT - filler.len())), "the rotation must fall amid the writes");
    world.file(JOURNAL, filler);
    let daemons = ["a", "b", "c", "d"].map(|name| Daemon::start(&world, &["--socket", name, "--session", name]));

    let write = |mut client: Client| (0..250).for_each(|_| client.approve("free", "title").unwrap());
    thread::scope(|scope| daemons.iter().for_each(|daemon| _ = scope.spawn(|| write(daemon.client()))));
    let histories = daemons.each_ref().map(|daemon| (daemon.status().session, daemon.history()));
    daemons.into_iter().for_each(|daemon| _ = daemon.stop().ok());

    let (older, newer) = (records_in(&world, &rotated), records_in(&world, JOURNAL));
    assert!(older.len() > 1000 && !newer.is_empty() && older[0].id == "old0");
    assert!((LIMIT - 1000..=LIMIT).contains(&world.read(&rotated).len()));
    let all = [older, newer].concat();
    assert_eq!(all.len(), 2000);
    for (label, history) in histories {
        let written: Vec<_> = all.iter().filter(|record| record.session == label).cloned().collect();
        assert_eq!(ids(&written), ids(&history[6..]));
    }
    assert!(!world.path(format!("{JOURNAL}.2")).exists());
}

#[test]
fn the_directory_and_files_are_private_whatever_the_umask() {
    let world = journalled_world();
    let daemon = Daemon::from_command(&world, &mut world.shell("umask 0; exec lend agent"), world.default_socket());
    refuse(&daemon, 1);
    daemon.stop().ok();

    let mode = |name: &str| world.path(name).metadata().unwrap().mode() & 0o777;
    assert_eq!([mode("my state"), mode(JOURNAL), mode(&format!("{JOURNAL}.lock"))], [0o700, 0o600, 0o600]);
}

#[test]
fn a_session_starts_with_the_journals_latest_and_a_view_shows_each_once() {
    let world = journalled_world();
    world.file(format!("{JOURNAL}.1"), old_line("rotated", "rotated-away"));
    world.file(JOURNAL, (0..300).map(|id| old_line(&id.to_string(), &format!("tool-{id}-"))).collect::<String>());
    let first = Daemon::start(&world, &[]);
    assert_eq!(first.history(), records_in(&world, JOURNAL)[44..]);
    first.exec(&["uname"]).run().ok();
    let own = first.wait_for(|status| status.history.iter().flatten().any(|record| record.exit_code.is_some()));
    first.stop().ok();

    let second = Daemon::start(&world, &[]);
    assert_eq!(second.history().last(), own.history.unwrap().last());
    let _wrapper = world.lend(&["run", "--session", "other", "--", "cat"]).start();
    assert_eq!(Session::named(&world, "other").history(), second.history());
    let shown = world.lend(&["history", "--all"]).run().ok().stdout;
    assert_eq!((shown.matches("tool-299-").count(), shown.matches("rotated-away").count()), (1, 0));

    refuse(&second, 1);
    second.stop().ok();
    let journal = records_in(&world, JOURNAL);
    assert_eq!(journal.len(), 302);
    assert!(journal[300].id != journal[301].id && journal[300].session_id != journal[301].session_id);
}
