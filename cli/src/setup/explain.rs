//! `lend explain`.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use clap::ArgGroup;
use lend_frontend::{Choices, Setup, Usage};
use lend_http::MAX_READ_BYTES;
use lend_policy::{Destination, Explanation, KeyQuestion, Lookup, UrlQuestion};
use lend_protocol::ssh::Fingerprint;
use lend_protocol::terms::{Operation, Purpose};
use lend_protocol::text::Text;

use super::answer::answer;
use crate::options::{DirectoryOption, PolicyOptions, check_directory, set_variable};

pub const EXAMPLES: &str = "\
Examples:
  lend explain -- gh pr view 123
  lend explain --url https://api.github.com/repos/acme/api --method DELETE
  lend explain --url https://github.com/acme/api.git --ref main
  lend explain --key SHA256:… --destination git@github.com
  lend explain --key SHA256:… --purpose sshsig --namespace git
  lend explain --operation remove-all-keys
  lend explain --topic deploy";

#[derive(clap::Args)]
#[command(group(ArgGroup::new("request").required(true).multiple(true).args(["command", "key", "operation", "topic", "url"])))]
#[command(group(
    ArgGroup::new("signature").multiple(true).requires("key").conflicts_with_all(["command", "operation", "topic"])
))]
#[command(group(
    ArgGroup::new("http").multiple(true).requires("url").conflicts_with_all(["command", "key", "operation", "topic"])
))]
pub struct Options {
    #[command(flatten)]
    policy: PolicyOptions,
    #[command(flatten)]
    directory: DirectoryOption,
    /// The reason that comes with the command
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
    /// Ask about an HTTPS request to a service; one that ends in .git is a fetch
    #[arg(long, group = "http")]
    url: Option<String>,
    /// Its method [default: POST with --body, else GET]
    #[arg(long, group = "http")]
    method: Option<String>,
    /// One of its headers; repeat for more
    #[arg(long, value_name = "NAME: VALUE", group = "http", value_parser = header)]
    header: Vec<(String, String)>,
    /// The file that holds its body, or - for stdin
    #[arg(long, value_name = "FILE", group = "http")]
    body: Option<PathBuf>,
    /// Ask about a push of this ref to the repository at --url, or with :REF its deletion; repeat for more
    #[arg(long = "ref", value_name = "REF", group = "http", conflicts_with_all = ["method", "body"])]
    refs: Vec<String>,
    /// Ask about a signature by this key, or name the key of an operation
    #[arg(long, value_name = "FINGERPRINT")]
    key: Option<Fingerprint>,
    /// What is signed: ssh, sshsig or raw [default: sshsig with --namespace, else ssh]
    #[arg(long, group = "signature")]
    purpose: Option<Purpose>,
    /// The namespace of an sshsig signature, such as git
    #[arg(long, value_name = "NAME", group = "signature", conflicts_with = "destination")]
    namespace: Option<String>,
    /// Where a login is proven to go, written as in the policy
    #[arg(long, value_name = "[USER@]HOST", group = "signature")]
    destination: Option<Destination>,
    /// Ask about a change to the agent, such as add-key or lock
    #[arg(long, value_name = "NAME")]
    operation: Option<Operation>,
    /// The provider of an operation
    #[arg(long, value_name = "ID", requires = "operation", conflicts_with_all = ["command", "topic"])]
    provider: Option<String>,
    /// Ask about an approval topic
    #[arg(long, value_name = "NAME", conflicts_with_all = ["key", "operation"])]
    topic: Option<String>,
    /// The command and its arguments
    #[arg(trailing_var_arg = true, conflicts_with_all = ["key", "operation", "topic"])]
    command: Vec<String>,
}

pub fn run(options: Options) -> anyhow::Result<ExitCode> {
    // Status 1 means refused, so nothing else may end with it.
    let explanation = explain(options).map_err(|error| Usage(format!("{error:#}")))?;
    answer(&lend_protocol::json::to_string_pretty(&explanation)?, explanation.allowed)
}

fn explain(options: Options) -> anyhow::Result<Explanation> {
    let setup = Setup::of_cli(Choices { directory: options.directory.dir.clone(), ..options.policy.choices() })?;
    let policy = setup.policy()?.load(&setup.locations.home)?;
    Ok(if let Some(url) = options.url {
        let body = options.body.as_deref().map(read_body).transpose()?;
        policy.explain_url(&UrlQuestion {
            url,
            method: options.method,
            headers: options.header,
            body,
            refs: options.refs,
        })
    } else if let Some(topic) = &options.topic {
        policy.explain_topic(topic)
    } else if let Some(operation) = options.operation {
        policy.explain_operation(operation, options.key, options.provider.as_deref())
    } else if let Some(fingerprint) = options.key {
        let Options { purpose, namespace, destination, .. } = options;
        let implied = namespace.as_ref().map(|_| Purpose::Sshsig).or(destination.as_ref().map(|_| Purpose::Ssh));
        if purpose.zip(implied).is_some_and(|(given, implied)| given != implied) {
            anyhow::bail!("--namespace goes with --purpose sshsig, and --destination with --purpose ssh");
        }
        let purpose = purpose.or(implied).unwrap_or(Purpose::Ssh);
        policy.explain_key(&KeyQuestion { fingerprint, purpose, namespace, destination })
    } else {
        let (directory, path) = (setup.directory()?, set_variable("PATH"));
        check_directory(&directory)?;
        let lookup = Lookup { directory: &directory, path: path.as_deref() };
        policy.explain_command(&options.command, &options.reason.unwrap_or_default(), &lookup)
    })
}

fn header(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once(':').ok_or("expected a name, a colon and a value")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

/// One byte more than a rule reads is enough to get the verdict on a body of any length.
fn read_body(path: &Path) -> anyhow::Result<Vec<u8>> {
    let read = || -> io::Result<Vec<u8>> {
        let source: Box<dyn Read> = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let mut body = Vec::new();
        source.take(MAX_READ_BYTES as u64 + 1).read_to_end(&mut body)?;
        Ok(body)
    };
    read().with_context(|| format!("can't read the body in {}", Text::path(path)))
}
