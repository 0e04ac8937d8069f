//! Sessions and their records as text for a person.

mod advice;
pub mod history;
pub mod json;
mod page;
mod record;
pub mod status;
pub mod time;
mod wrap;

pub use self::page::{Page, Row, Tone};
