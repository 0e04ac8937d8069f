//! A policy in words.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PolicySection {
    pub title: String,
    /// What happens to a request with no rule, as a sentence.
    pub default: String,
    pub rules: Vec<RuleSummary>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct RuleSummary {
    pub place: String,
    pub subject: String,
    pub approval: String,
    pub denies: bool,
    pub details: Vec<String>,
}
