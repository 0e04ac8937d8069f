//! What a person is shown about a request, and what they can answer.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::terms::Requirement;
use crate::text::Text;

/// A request in words. Every way of asking shows all of it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Description {
    /// The leading sentence. A long command is shortened here, and whole in `known`.
    pub sentence: Vec<Span>,
    pub warnings: Vec<Text>,
    /// What Lend knows.
    pub known: Vec<Fact>,
    /// What the requester says.
    pub claimed: Vec<Fact>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Span {
    pub text: Text,
    pub strong: bool,
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Fact {
    pub label: Text,
    pub values: Vec<Text>,
    pub style: FactStyle,
    /// Set on hosts. The value says the same in words.
    pub trust: Option<Trust>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum FactStyle {
    /// Prose, a value a line.
    Plain,
    /// Paths, names and quoted input, a value a line.
    Code,
    /// One quoted argument a value.
    Arguments,
    /// Fingerprints, digests and process details, which a window may fold away.
    Detail,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Trust {
    Verified,
    Reported,
    Unverified,
}

/// A request that waits for the person.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Prompt {
    pub id: String,
    /// The asking session's proxy socket.
    pub socket: std::path::PathBuf,
    pub session: Text,
    pub description: Description,
    /// Never `auto` or `none`. Its proof follows an allowing answer, and the asking daemon runs it.
    pub requirement: Requirement,
    /// The lease on offer, as a sentence that starts with "Allow".
    pub lease: Option<Text>,
    /// The same sentence, with its commands and names marked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lease_spans: Vec<Span>,
    /// What the person may choose in its place, when the rule has `extend`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub longer_leases: Vec<LongerLease>,
    #[cfg_attr(feature = "typescript", ts(type = "string"))]
    pub expires: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LongerLease {
    pub hours: u8,
    pub while_locked: bool,
    pub lease: Text,
    pub lease_spans: Vec<Span>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "answer", rename_all = "kebab-case")]
pub enum Answer {
    Once,
    /// Counts as `once` when no lease was offered.
    Lease,
    /// Counts as `once` unless it is among the prompt's `longer_leases`.
    Longer {
        hours: u8,
        while_locked: bool,
    },
    Deny {
        #[serde(default)]
        note: Option<String>,
    },
    /// The screen is locked, so nobody was asked.
    Locked,
    /// What showed the prompt broke, so the person gave no answer.
    Failed {
        cause: String,
    },
}

impl Answer {
    pub fn allows(&self) -> bool {
        matches!(self, Self::Once | Self::Lease | Self::Longer { .. })
    }
}

impl Span {
    pub fn plain(text: impl Into<Text>) -> Self {
        Self { text: text.into(), strong: false }
    }

    /// A command or a name.
    pub fn strong(text: impl Into<Text>) -> Self {
        Self { text: text.into(), strong: true }
    }
}

impl Description {
    pub fn sentence_text(&self) -> String {
        self.sentence.iter().map(|span| span.text.as_str()).collect()
    }
}

/// Only Lend's own headings start in the first column, and each claimed line has a `>` before it.
impl fmt::Display for Description {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Lend: {}", self.sentence_text())?;
        for warning in &self.warnings {
            write!(formatter, "\n  ! {warning}")?;
        }
        write_facts(formatter, "What Lend knows", "  ", &self.known)?;
        write_facts(formatter, "What the requester says (not checked)", "  > ", &self.claimed)
    }
}

fn write_facts(formatter: &mut fmt::Formatter<'_>, heading: &str, margin: &str, facts: &[Fact]) -> fmt::Result {
    let Some(width) = facts.iter().map(|fact| fact.label.as_str().chars().count()).max() else {
        return Ok(());
    };
    write!(formatter, "\n\n{heading}")?;
    for fact in facts {
        for (index, value) in fact.values.iter().enumerate() {
            let label = if index == 0 { fact.label.as_str() } else { "" };
            write!(formatter, "\n{margin}{label:width$}  {value}")?;
        }
    }
    Ok(())
}
