//! What `lend` can say about itself.

pub mod completions;
pub mod manual;
pub mod version;
