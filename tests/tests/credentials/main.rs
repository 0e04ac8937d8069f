//! Commands and their credentials: the requester gets the use of a token, never the token.

mod arguments;
mod bad_readers;
mod environment;
mod git;
mod guards;
mod lifetime;
mod readers;
mod redaction;
mod secrecy;
mod timing_of_reads;

use lend_tests::*;

const TOKEN: &str = "tok_MARKER_5f0c2e91d7";

/// A rule that admits `sh` with no approval, with `extra` laid over it.
fn shell_rule(extra: Value) -> Value {
    let mut rule = json!({"executable": "/bin/sh", "approval": "none"});
    rule.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    rule
}

fn sh(session: &Session, script: &str) -> std::process::Command {
    session.exec(&["/bin/sh", "-c", script])
}
