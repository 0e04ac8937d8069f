use zbus::Connection;
use zbus::zvariant::{DynamicType, Value};

use super::Bus;
use crate::{Process, Run, eventually};

const MANAGER: &str = "/org/freedesktop/login1";
const SESSION: &str = "/org/freedesktop/login1/session/c1";
const SESSION_INTERFACE: &str = "org.freedesktop.login1.Session";
const MOCK: &str = "org.freedesktop.DBus.Mock";

/// python-dbusmock's logind, with one active, unlocked Wayland session. Dropping it stops the service.
pub struct Logind {
    connection: Connection,
    _service: Process,
    _bus: Bus,
}

impl Logind {
    /// Sets the world's `XDG_SESSION_ID`. The session is also the user's display session.
    pub fn start(bus: &Bus) -> Self {
        let service = bus.world.command("/usr/bin/python3", &["-m", "dbusmock", "--system", "-t", "logind"]).start();
        let logind = Self { connection: bus.connect(), _service: service, _bus: bus.clone() };
        let uid = nix::unistd::getuid().as_raw();
        let session = ("c1", "seat0", uid, bus.world.user(), true);
        eventually("logind to serve", || logind.try_call(MANAGER, MOCK, "AddSession", &session).ok());

        // The template's GetUser fails, and it leaves the display session empty.
        let user = format!("{MANAGER}/user/{uid}");
        let get_user = ("org.freedesktop.login1.Manager", "GetUser", "u", "o", format!("ret = '{user}'"));
        logind.call(MANAGER, MOCK, "AddMethod", &get_user);
        let display = Value::new(("c1", zbus::zvariant::ObjectPath::try_from(SESSION).unwrap()));
        let property = ("org.freedesktop.login1.User", "Display", display);
        logind.call(&user, "org.freedesktop.DBus.Properties", "Set", &property);
        logind.set("Type", "wayland");
        logind.set("State", "active");
        bus.world.set_env("XDG_SESSION_ID", "c1");
        logind
    }

    /// Sets a property of the session, and signals the change.
    pub fn set<'a>(&self, name: &str, value: impl Into<Value<'a>>) {
        self.call(SESSION, "org.freedesktop.DBus.Properties", "Set", &(SESSION_INTERFACE, name, value.into()));
    }

    /// Sets `LockedHint`.
    pub fn lock(&self) {
        self.call(SESSION, SESSION_INTERFACE, "SetLockedHint", &true);
    }

    pub fn unlock(&self) {
        self.call(SESSION, SESSION_INTERFACE, "SetLockedHint", &false);
    }

    /// Sends only the session's `Lock` or `Unlock` signal, as `loginctl` does.
    pub fn signal(&self, name: &str) {
        self.call(SESSION, SESSION_INTERFACE, name, &());
    }

    pub fn sleep(&self) {
        self.prepare_for_sleep(true);
    }

    pub fn wake(&self) {
        self.prepare_for_sleep(false);
    }

    fn prepare_for_sleep(&self, is_starting: bool) {
        let signal = ("org.freedesktop.login1.Manager", "PrepareForSleep", "b", vec![Value::new(is_starting)]);
        self.call(MANAGER, MOCK, "EmitSignal", &signal);
    }

    fn call(&self, path: &str, interface: &str, method: &str, body: &(impl serde::Serialize + DynamicType)) {
        self.try_call(path, interface, method, body).unwrap();
    }

    fn try_call(
        &self,
        path: &str,
        interface: &str,
        method: &str,
        body: &(impl serde::Serialize + DynamicType),
    ) -> zbus::Result<zbus::Message> {
        Bus::block_on(self.connection.call_method(Some("org.freedesktop.login1"), path, Some(interface), method, body))
    }
}
