//! Tracking fails closed, and comes back when it can.

use lend_tests::*;

use crate::Laptop;

fn take_lease(laptop: &Laptop) {
    laptop.person.always_lease();
    laptop.request().wait().ok();
    assert_eq!(laptop.daemon.status().leases.len(), 1);
}

#[test]
fn losing_logind_ends_leases_and_its_return_restores_tracking() {
    let world = World::new();
    let bus = Bus::system(&world);
    let logind = Logind::start(&bus);
    let laptop = Laptop::start(&world, "prompt");
    take_lease(&laptop);

    drop(logind);
    laptop.daemon.wait_for(|status| !status.lease_tracking && status.leases.is_empty());
    laptop.request().wait().ok();
    assert_eq!(laptop.daemon.status().leases, []);

    let logind = Logind::start(&bus);
    // Unlike logind, the mock takes its name before it has its sessions, and doesn't announce them.
    let (connection, session) = (bus.connect(), "/org/freedesktop/login1/session/c1");
    let arguments =
        vec![zbus::zvariant::Value::new("c1"), zbus::zvariant::ObjectPath::try_from(session).unwrap().into()];
    let signal = ("org.freedesktop.login1.Manager", "SessionNew", "so", arguments);
    let (service, mock) = (Some("org.freedesktop.login1"), Some("org.freedesktop.DBus.Mock"));
    Bus::block_on(connection.call_method(service, "/org/freedesktop/login1", mock, "EmitSignal", &signal)).unwrap();
    laptop.daemon.wait_for(|status| status.lease_tracking);
    take_lease(&laptop);
    logind.lock();
    laptop.daemon.wait_for(|status| status.locked && status.leases.is_empty());
}

#[test]
fn losing_the_bus_ends_leases() {
    let world = World::new();
    let bus = Bus::system(&world);
    let _logind = Logind::start(&bus);
    let laptop = Laptop::start(&world, "prompt");
    take_lease(&laptop);

    bus.kill();
    laptop.daemon.wait_for(|status| !status.lease_tracking && status.leases.is_empty());
}

#[test]
fn the_display_session_is_followed_and_even_a_brief_lock_counts() {
    let world = World::new();
    let logind = Logind::start(&Bus::system(&world));
    world.unset_env("XDG_SESSION_ID");
    logind.lock();
    let laptop = Laptop::start(&world, "prompt");
    assert!(laptop.daemon.status().locked);
    logind.unlock();
    laptop.daemon.wait_for(|status| !status.locked);
    take_lease(&laptop);

    laptop.daemon.process.signal(Signal::SIGSTOP);
    logind.lock();
    logind.unlock();
    laptop.daemon.process.signal(Signal::SIGCONT);
    laptop.daemon.wait_for(|status| status.lease_tracking && !status.locked && status.leases.is_empty());
}

#[test]
fn a_session_that_logind_does_not_know_is_not_tracked() {
    let world = World::new();
    let _logind = Logind::start(&Bus::system(&world));
    world.set_env("XDG_SESSION_ID", "gone");
    assert!(!Laptop::start(&world, "prompt").daemon.status().lease_tracking);
}

#[test]
fn only_an_active_graphical_session_is_tracked() {
    use zbus::zvariant::Value;

    let world = World::new();
    let logind = Logind::start(&Bus::system(&world));
    logind.set("Type", "tty");
    let laptop = Laptop::start(&world, "prompt");
    assert!(!laptop.daemon.status().lease_tracking);
    logind.set("Type", "x11");

    let changes: [(&str, Value, Value); 3] = [
        ("Active", false.into(), true.into()),
        ("State", "closing".into(), "active".into()),
        ("Type", "tty".into(), "wayland".into()),
    ];
    for (name, away, back) in changes {
        laptop.daemon.wait_for(|status| status.lease_tracking);
        take_lease(&laptop);
        logind.set(name, away);
        laptop.daemon.wait_for(|status| !status.lease_tracking && status.leases.is_empty());
        logind.set(name, back);
    }
}
