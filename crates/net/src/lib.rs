//! The HTTPS client of both ends of a service: the laptop's, for what it lends, and the remote's, for the rest.

mod client;
mod dial;
pub mod headers;
mod roots;

pub use client::{Body, Client, cause};
pub use dial::Route;
pub use roots::{Roots, provider};

pub type Error = Box<dyn std::error::Error + Send + Sync>;
