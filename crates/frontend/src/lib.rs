//! What the CLI and the app share as a session's clients.

pub mod audit;
pub mod doctor;
pub mod edit;
pub mod fleet;
mod settings;
pub mod starter;
#[cfg(test)]
mod tests;

pub use settings::{Settings, SettingsError};
