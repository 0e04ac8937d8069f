//! A server's name and port, and the patterns that name them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::invalid::{Invalid, ensure};

const HTTPS_PORT: u16 = 443;

/// A DNS name or an IPv4 address, in lower case.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Host {
    name: String,
    port: u16,
}

impl Host {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn port(&self) -> u16 {
        self.port
    }
}

impl FromStr for Host {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let (name, port) = text.split_once(':').map_or((text, None), |(name, port)| (name, Some(port)));
        let is_label = |label: &str| {
            (1..=63).contains(&label.len())
                && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        };
        ensure(name.len() <= 253 && name.split('.').all(is_label), "the host isn't a plain name in ASCII")?;
        let number = |digits: &str| digits.parse().ok().filter(|_| !digits.starts_with(['0', '+']));
        let port = port.map_or(Some(HTTPS_PORT), number).ok_or(Invalid("the port isn't a number from 1 to 65535"))?;
        Ok(Self { name: name.to_ascii_lowercase(), port })
    }
}

impl fmt::Display for Host {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name)?;
        if self.port == HTTPS_PORT { Ok(()) } else { write!(formatter, ":{}", self.port) }
    }
}

/// The host and the target of a URL that a person typed. Nothing is normalised, since a requester's isn't.
pub fn split_url<H: FromStr<Err = Invalid>>(url: &str) -> Result<(H, String), Invalid> {
    let scheme = url.trim().split_once("://").filter(|(scheme, _)| scheme.eq_ignore_ascii_case("https"));
    let (_, rest) = scheme.ok_or(Invalid("the URL doesn't start with https://"))?;
    let rest = rest.split('#').next().unwrap_or_default();
    let (host, target) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    Ok((host.parse()?, if target.starts_with('/') { target.to_owned() } else { format!("/{target}") }))
}

/// A host, or with a leading `*.` all of its subdomains.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct HostPattern {
    pub base: Host,
    pub is_wildcard: bool,
}

impl HostPattern {
    pub fn matches(&self, host: &Host) -> bool {
        let rest = host.name.strip_suffix(&self.base.name).filter(|_| host.port == self.base.port);
        rest.is_some_and(|rest| if self.is_wildcard { rest.ends_with('.') } else { rest.is_empty() })
    }

    /// Which of `owners` has the host: an exact name beats a wildcard, and a longer wildcard a shorter.
    pub fn owner<'a>(host: &Host, owners: impl Iterator<Item = &'a [Self]>) -> Option<usize> {
        let patterns = owners.enumerate().flat_map(|(index, patterns)| patterns.iter().map(move |one| (index, one)));
        // A wildcard's base is always shorter than the name that it matches.
        let best = patterns.filter(|(_, pattern)| pattern.matches(host)).max_by_key(|(_, one)| one.base.name.len());
        best.map(|(index, _)| index)
    }
}

impl FromStr for HostPattern {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let base = text.strip_prefix("*.");
        Ok(Self { base: base.unwrap_or(text).parse()?, is_wildcard: base.is_some() })
    }
}

impl fmt::Display for HostPattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", if self.is_wildcard { "*." } else { "" }, self.base)
    }
}

impl TryFrom<String> for HostPattern {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        text.parse()
    }
}

impl From<HostPattern> for String {
    fn from(pattern: HostPattern) -> Self {
        pattern.to_string()
    }
}
