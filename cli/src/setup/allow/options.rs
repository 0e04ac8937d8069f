//! What `lend allow` is told to add.

use clap::ArgGroup;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use lend_frontend::Usage;
use lend_frontend::edit::{NewCredential, NewUrl, Scheme};
use lend_frontend::presets::{Preset, Reference, Scope};
use lend_http::{HostPattern, Invalid, Pattern, parse_method, split_url};
use lend_policy::{Approval, parse_lease_duration};
use strum::VariantNames;

use crate::options::PolicyOptions;

const USAGE: &str = "\
lend allow [OPTIONS] --service <NAME>
       lend allow [OPTIONS] --url <URL>
       lend allow [OPTIONS] -- <COMMAND>...";

#[derive(clap::Args)]
#[command(override_usage = USAGE)]
#[command(group(ArgGroup::new("subject").required(true).args(["service", "url", "command"])))]
#[command(group(ArgGroup::new("of_url").multiple(true).conflicts_with_all(["service", "command"])))]
pub struct Options {
    #[command(flatten)]
    pub policy: PolicyOptions,
    /// Add a preset, with the login that its tool has on this laptop
    #[arg(long, value_name = "NAME", ignore_case = true,
        value_parser = PossibleValuesParser::new(Preset::VARIANTS).try_map(|name| name.parse::<Preset>()))]
    pub service: Option<Preset>,
    /// With --service npm, a scope whose private packages may be installed; repeat for more
    #[arg(long, value_name = "@NAME", value_delimiter = ',', conflicts_with_all = ["url", "command"])]
    pub scope: Vec<Scope>,
    /// Add a rule for this URL, in which * is one segment and ** any number
    #[arg(long, value_parser = url)]
    url: Option<(HostPattern, Pattern)>,
    /// A method that the URL's rule admits; repeat for more [default: any]
    #[arg(long, group = "of_url", value_delimiter = ',', value_parser = method)]
    method: Vec<String>,
    /// Make it a git rule, for the repository at the URL
    #[arg(long, value_name = "ACTION", group = "of_url", conflicts_with = "method", value_parser = ["fetch", "push"])]
    git: Option<String>,
    /// A branch or ref that a push may update, such as 'agent/**'; repeat for more [default: any]
    #[arg(long = "ref", value_name = "REF", group = "of_url", requires = "git")]
    refs: Vec<String>,
    /// Where the credential is kept: a reference such as op://Vault/Item/field, or {"run": [PROGRAM, ARG…]}
    #[arg(long, value_name = "REF", conflicts_with = "command")]
    secret: Option<String>,
    /// Send it in this header, and not as a bearer token
    #[arg(long, value_name = "NAME", group = "of_url", requires = "secret", conflicts_with = "user")]
    header: Option<String>,
    /// Send it as this user's password, and not as a bearer token
    #[arg(long, value_name = "NAME", group = "of_url", requires = "secret")]
    user: Option<String>,
    /// A variable that `lend use` sets to a placeholder; repeat for more
    #[arg(long, value_name = "NAME", group = "of_url", requires = "secret")]
    variable: Vec<String>,
    /// none, prompt, authenticate, biometric, auto or deny [default: the policy's default_approval]
    #[arg(long, value_name = "MODE")]
    pub approval: Option<Approval>,
    /// Offer a lease this long on the whole rule, for 50 commands or 1,000 requests [default: 10m on a preset's reads]
    #[arg(long, value_name = "DURATION",
        value_parser = |text: &str| parse_lease_duration(text).map(|_| text.to_owned()))]
    pub lease: Option<String>,
    /// The program, then the arguments that a request must start with
    #[arg(last = true)]
    pub command: Vec<String>,
}

impl Options {
    pub fn is_preset_alone(&self) -> bool {
        self.secret.is_none() && self.scope.is_empty() && self.approval.is_none() && self.lease.is_none()
    }

    /// Clap would print a value that it refused, and this one may be a token.
    pub fn secret(&self) -> Result<Option<Reference>, Usage> {
        self.secret.as_deref().map(Reference::parse).transpose().map_err(|why| Usage(format!("--secret: {why}")))
    }

    pub fn new_url(&self) -> Result<Option<NewUrl>, Usage> {
        let Some((host, path)) = self.url.clone() else { return Ok(None) };
        let scheme = match (self.header.clone(), self.user.clone()) {
            (Some(name), _) => Scheme::Header { name },
            (_, Some(user)) => Scheme::Basic { user },
            _ => Scheme::Bearer,
        };
        let credential =
            self.secret()?.map(|secret| NewCredential { secret, scheme, variables: self.variable.clone() });
        let refs = self.refs.iter().map(|name| lend_http::git::whole_ref_name(name)).collect();
        Ok(Some(NewUrl { host, path, methods: self.method.clone(), git: self.git.clone(), refs, credential }))
    }
}

fn url(text: &str) -> Result<(HostPattern, Pattern), Invalid> {
    let (host, path) = split_url(text)?;
    Ok((host, path.parse()?))
}

fn method(word: &str) -> Result<String, Invalid> {
    parse_method(&word.trim().to_ascii_uppercase()).map(|method| method.to_string())
}
