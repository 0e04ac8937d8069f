//! `authenticate`, `biometric` and lock tracking, against stand-in services on a private system bus.
#![cfg(target_os = "linux")]

mod given;
mod lock_tracking;
mod unavailable;

use lend_protocol::refusal::RefusalCode;
use lend_tests::*;

/// A laptop where `tool` needs this approval, with a lease on offer.
struct Laptop {
    daemon: Daemon,
    person: Person,
    tool: Gate,
}

impl Laptop {
    fn start(world: &World, approval: &str) -> Self {
        let (person, tool) = (Person::new(world), Gate::new(world, "tool"));
        tool.open(0, "ran");
        let lease = json!({"duration": "1h", "uses": 9});
        world.policy(json!({"commands": [{"executable": tool.program(), "approval": approval, "lease": lease}]}));
        Self { daemon: Daemon::start(world, &[]), person, tool }
    }

    fn request(&self) -> Process {
        self.daemon.exec(&["tool"]).start()
    }

    /// Waits for the request to be refused.
    #[track_caller]
    fn refused(&self, request: Process, code: RefusalCode, cause: &str) {
        request.wait().exits(125);
        let record = self.daemon.history().pop().unwrap();
        assert_eq!((record.refusal, record.allowed_by, self.tool.count()), (Some(code), None, 0), "{record:?}");
        assert!(record.cause.as_ref().unwrap().contains(cause), "{record:?}");
    }
}
