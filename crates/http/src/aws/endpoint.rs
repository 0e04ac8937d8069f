//! From a host's name to the service and region that a signature is for.

use super::services::{self, Protocol};
use crate::host::Host;
use crate::invalid::Invalid;

const DOMAINS: [&str; 2] = ["amazonaws.com", "amazonaws.com.cn"];
const GLOBAL: [&str; 7] = ["budgets", "cloudfront", "iam", "route53", "s3", "sts", "waf"];
const GLOBAL_REGION: &str = "us-east-1";

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Endpoint {
    /// The name that is signed.
    pub service: String,
    pub region: String,
    pub protocol: Protocol,
}

pub fn is_amazon(host: &Host) -> bool {
    DOMAINS
        .iter()
        .any(|domain| host.name().strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.')))
}

impl Endpoint {
    /// For another provider. `None` for a service whose protocol isn't known.
    pub fn named(service: &str, region: &str) -> Option<Self> {
        let protocol = services::protocol_of(service)?;
        Some(Self { service: service.to_owned(), region: region.to_owned(), protocol })
    }

    /// Customers run their own servers under these domains too, so only the known forms count.
    pub fn of(host: &Host) -> Result<Self, Invalid> {
        let name = DOMAINS.iter().find_map(|domain| host.name().strip_suffix(domain)?.strip_suffix('.'));
        let endpoint = name.and_then(|name| {
            let (prefix, region) = divide(name).filter(|_| host.name().ends_with(".com") || name.contains("cn-"))?;
            let prefix = prefix.strip_suffix(".dualstack").unwrap_or(prefix);
            let prefix = prefix.strip_suffix("-fips").unwrap_or(prefix);
            let (service, protocol) = services::by_prefix(if prefix.ends_with(".s3") { "s3" } else { prefix })?;
            Some(Self { service: service.to_owned(), region: region.to_owned(), protocol })
        });
        endpoint.ok_or(Invalid("the host isn't an AWS service's endpoint that Lend knows"))
    }
}

/// What names the service, and the region.
fn divide(name: &str) -> Option<(&str, &str)> {
    let (before, last) = name.rsplit_once('.').unwrap_or(("", name));
    match last.strip_prefix("s3-") {
        Some(region) if is_region(region) => Some(("s3", region)),
        _ if is_region(last) => Some((before, last)),
        _ if last == "s3" || GLOBAL.contains(&name) => Some((name, GLOBAL_REGION)),
        _ => None,
    }
}

/// Such as `eu-west-1` or `us-gov-east-1`.
fn is_region(label: &str) -> bool {
    let is_word = |word: &&str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase());
    match label.split('-').collect::<Vec<_>>().as_slice() {
        [area, words @ .., number] if (1..=2).contains(&words.len()) => {
            area.len() == 2 && is_word(area) && words.iter().all(is_word) && number.parse::<u8>().is_ok()
        }
        _ => false,
    }
}
