//! An admitted signature: its quota, its lease and its words.

use lend_policy::{Admitted, KeyGrant, LeaseScope};
use lend_protocol::prompt::{FactStyle, Trust};
use lend_protocol::ssh::{KnownHost, Payload, SignRequest, Unproven};
use lend_protocol::terms::Purpose;
use lend_protocol::text::Text;

use crate::describe::{self, Describe, Page};
use crate::ledger::{Coverage, QuotaRule, Target};
use crate::pipeline::Case;

const GIT_NAMESPACE: &[u8] = b"git";
/// The requester picks a login name or namespace, and mustn't be able to write a sentence with it.
const NAME_LIMIT: usize = 32;

pub struct SignatureCase {
    pub admitted: Admitted<KeyGrant>,
    pub request: SignRequest,
    /// For a login.
    pub destination: Option<Result<KnownHost, Unproven>>,
}

/// A name from the signed data, quoted if it could pass for more than one word.
fn quoted(name: &[u8]) -> Text {
    str::from_utf8(name).map_or_else(|_| Text::new(format!("$'{}'", name.escape_ascii())), Text::argument)
}

impl SignatureCase {
    fn proven_destination(&self) -> Option<&KnownHost> {
        self.destination.as_ref()?.as_ref().ok()
    }

    fn destination_name(&self) -> String {
        self.proven_destination().map_or_else(|| "an unverified host".to_owned(), describe::host)
    }

    fn key_name(&self) -> Text {
        let unlabelled = || Text::new(self.request.key.fingerprint.to_string()).shortened(18);
        self.admitted.grant().label.as_ref().map_or_else(unlabelled, Text::new)
    }

    fn rule_reach(&self) -> String {
        let grant = self.admitted.grant();
        let reach = |purpose: &Purpose| match (purpose, &grant.namespaces) {
            (Purpose::Ssh, _) if grant.destinations.is_empty() => "logins to any host".to_owned(),
            (Purpose::Ssh, _) => format!("logins to {}", grant.destinations.join(" or ")),
            (Purpose::Sshsig, Some(namespaces)) => format!("any {} signature", namespaces.join(" or ")),
            (Purpose::Sshsig, None) => "signatures in any namespace".to_owned(),
            (Purpose::Raw, _) => "raw signatures of any data".to_owned(),
        };
        grant.purposes.iter().map(reach).collect::<Vec<_>>().join(" and ")
    }

    fn describe_destination(&self, page: &mut Page) {
        match &self.destination {
            Some(Ok(host)) => {
                page.knows_host("Destination", Trust::Verified, format!("{}, verified", describe::host(host)));
                if host.revoked {
                    page.warn("The destination's host key is revoked in known_hosts.");
                } else if host.names.is_empty() {
                    page.warn("Lend has no name for the destination's host key.");
                }
            }
            Some(Err(unproven)) => {
                page.knows_host("Destination", Trust::Unverified, format!("not verified: {unproven}"));
                page.warn("The destination isn't proven, so this could log in to any host.");
            }
            None => {}
        }
    }
}

impl Case for SignatureCase {
    type Grant = KeyGrant;

    fn admitted(&self) -> &Admitted<KeyGrant> {
        &self.admitted
    }

    fn quota(&self) -> Option<QuotaRule> {
        Some(QuotaRule { key: self.request.key.fingerprint, limit: self.admitted.grant().max_signatures })
    }

    fn coverage(&self, scope: LeaseScope) -> Option<Coverage> {
        // A lease would skip the prompt, and so its warning.
        if self.proven_destination().is_some_and(|host| host.revoked) {
            return None;
        }
        let (key, flags) = (self.request.key.fingerprint, self.request.flags);
        let (target, reach) = match (scope, &self.request.payload) {
            (LeaseScope::Rule, _) => (Target::AnySignature { key }, self.rule_reach()),
            (LeaseScope::Exact, Payload::Login(login)) => {
                let destination = self.proven_destination()?.fingerprint;
                let reach =
                    format!("logins to {} as {}", self.destination_name(), quoted(&login.user).shortened(NAME_LIMIT));
                (Target::Login { key, flags, user: login.user.clone(), destination }, reach)
            }
            (LeaseScope::Exact, Payload::Sshsig { namespace }) => {
                let reach = format!("any {} signature", quoted(namespace).shortened(NAME_LIMIT));
                (Target::Sshsig { key, flags, namespace: namespace.clone() }, reach)
            }
            (LeaseScope::Exact, Payload::Raw) => return None,
        };
        Some(Coverage { target, reach: format!("{reach} with {}", self.key_name()), summary: self.key_name() })
    }
}

impl Describe for SignatureCase {
    fn summary(&self) -> Text {
        Text::new(match &self.request.payload {
            Payload::Login(_) => format!("Log in to {}", self.destination_name()),
            Payload::Sshsig { namespace } if namespace == GIT_NAMESPACE => "Sign a git commit or tag".to_owned(),
            Payload::Sshsig { namespace } => format!("Sign for {}", quoted(namespace).shortened(NAME_LIMIT)),
            Payload::Raw => "Sign raw data".to_owned(),
        })
    }

    fn describe(&self, page: &mut Page) {
        let (request, grant) = (&self.request, self.admitted.grant());
        self.describe_destination(page);
        match &request.payload {
            Payload::Login(login) => {
                let user = quoted(&login.user);
                page.say("log in to ").name(self.destination_name()).say(" as ").name(user.shortened(NAME_LIMIT));
                page.knows("Login name", FactStyle::Code, [user]);
            }
            Payload::Sshsig { namespace } => {
                match namespace.as_slice() {
                    GIT_NAMESPACE => page.say("sign a ").name("git commit or tag"),
                    other => page.say("sign data for ").name(quoted(other).shortened(NAME_LIMIT)),
                };
                page.knows("Namespace", FactStyle::Code, [quoted(namespace)]);
            }
            Payload::Raw => {
                page.say("sign ").name("raw data");
                page.warn("This is a raw signature: Lend can't tell what it will be used for.");
            }
        }

        page.knows("Key", FactStyle::Plain, [format!("{} ({})", self.key_name(), request.key.algorithm)]);
        let quota = grant.max_signatures.map(|limit| {
            let left = limit.saturating_sub((page.signatures_taken)(&request.key.fingerprint));
            format!("{left} of {limit} signatures left after this")
        });
        page.knows("Quota", FactStyle::Plain, quota);
        page.knows("Fingerprint", FactStyle::Detail, [request.key.fingerprint.to_string()]);
        page.knows("Purpose", FactStyle::Detail, [request.payload.purpose().into_str()]);
        page.knows("Payload", FactStyle::Detail, [format!("{} bytes, {}", request.data_size, request.data_digest)]);
        let host_key = self.proven_destination().map(|host| host.fingerprint.to_string());
        page.knows("Destination's key", FactStyle::Detail, host_key);
    }
}
