//! Whether the person can be asked, and can give the proofs that the policy needs.

use std::fs::File;
use std::path::Path;

use lend_daemon::ReviewMode;
use lend_platform::{Proof, system_device};
use lend_policy::{Lookup, Policy};
use lend_protocol::terms::Requirement;
use lend_protocol::text::Text;
use tokio::net::UnixStream;
use tokio::time::timeout;

use super::{Check, Examination};
use crate::variable;

pub(super) async fn check(examination: &Examination, policy: Option<&Policy>) -> Vec<Check> {
    let requirements = policy.map(Policy::requirements);
    if requirements.as_ref().is_some_and(|needed| needed.iter().all(|needed| *needed == Requirement::None)) {
        return vec![Check::ok("asking", "Nothing in the policy asks.")];
    }
    let mut checks = vec![check_reviewer(examination).await];
    for requirement in requirements.unwrap_or_default() {
        let proof = match requirement {
            Requirement::Authenticate => Proof::Owner,
            Requirement::Biometric => Proof::Biometric,
            Requirement::None | Requirement::Prompt | Requirement::Auto => continue,
        };
        let outcome = match timeout(examination.timeout, system_device().check(proof)).await {
            Ok(outcome) => outcome.map_err(|error| error.to_string()),
            Err(_) => Err("The system didn't answer in time.".to_owned()),
        };
        checks.push(match outcome {
            Ok(()) => Check::ok("proof", format!("This device can give the proof for {requirement}.")),
            Err(cause) => {
                let message = format!("Requests that need {requirement} will be refused. {}", Text::new(cause));
                Check::error("proof", message, "Set that up, or give those rules another approval.")
            }
        });
    }
    checks
}

async fn check_reviewer(examination: &Examination) -> Check {
    let terminal =
        || File::options().read(true).write(true).open("/dev/tty").ok().map(|_| "in the terminal".to_owned());
    let place = match examination.review {
        ReviewMode::Auto if is_app_running(examination).await => Some("in the app's popup".to_owned()),
        ReviewMode::Auto => terminal().or_else(|| askpass(examination)),
        ReviewMode::Terminal => terminal(),
        ReviewMode::Askpass => askpass(examination),
    };
    let missing = |message, fix| Check::error("asking", message, format!("{fix}, or use --approval auto."));
    match (place, examination.review) {
        (Some(place), _) => Check::ok("asking", format!("Prompts appear {place}.")),
        (None, ReviewMode::Auto) => Check::warn(
            "asking",
            "Nobody can be asked from here: the app isn't running, and there is no terminal or askpass program.",
            "Open the Lend app, start the session in a terminal, or set SSH_ASKPASS.",
        ),
        (None, ReviewMode::Terminal) => missing("There is no terminal to ask in.", "Start the session in one"),
        (None, ReviewMode::Askpass) => missing("SSH_ASKPASS doesn't name a program that can be run.", "Set it to one"),
    }
}

async fn is_app_running(examination: &Examination) -> bool {
    let connecting = UnixStream::connect(examination.config.locations.app_socket());
    matches!(timeout(examination.timeout, connecting).await, Ok(Ok(_)))
}

fn askpass(examination: &Examination) -> Option<String> {
    let name = variable(&examination.config.environment, "SSH_ASKPASS")?.to_str()?;
    let program = Lookup { directory: Path::new("."), ..examination.lookup() }.find(name)?;
    Some(format!("through {}", Text::path(&program.path)))
}
