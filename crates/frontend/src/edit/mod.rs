//! Writes policy files. Only text that loads is written, and a file is replaced whole or not at all.

mod commands;
mod document;
mod file;
mod services;

pub use self::commands::{NewRule, add_rule};
pub use self::file::{Edited, PolicyFile, create_policy};
pub use self::services::{NewCredential, NewUrl, Scheme, add_preset, add_url};
