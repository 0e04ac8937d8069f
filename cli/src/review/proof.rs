use lend_protocol::terms::Requirement;

/// What the device will ask for after an allowing answer.
pub fn proof(requirement: Requirement) -> Option<&'static str> {
    match (requirement, cfg!(target_os = "macos")) {
        (Requirement::Authenticate, true) => Some("Touch ID, your watch or your password"),
        (Requirement::Authenticate, false) => Some("your password, in the system's dialog"),
        (Requirement::Biometric, true) => Some("Touch ID"),
        (Requirement::Biometric, false) => Some("your fingerprint"),
        _ => None,
    }
}
