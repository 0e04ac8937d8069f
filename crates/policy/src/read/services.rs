//! Reads the services: their hosts and credentials.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use lend_http::aws::{Endpoint, is_amazon};
use lend_http::{HostPattern, credential_header};
use lend_protocol::extension::is_topic_name;

use super::access::Defaults;
use super::commands::is_variable_name;
use super::node::{Fields, Node, Read};
use super::secrets::secret;
use super::service_rules::rule;
use crate::rules::SecretReader;
use crate::shape::{AWS, BASIC, CREDENTIAL, HEADER, SERVICE};
use crate::{Credential, LentService, Service};

pub(super) fn services(policy: &Fields, reader: Option<&SecretReader>, home: &Path) -> Read<Vec<LentService>> {
    let defaults = Defaults::read(policy)?;
    let (mut names, mut owners) = (HashMap::new(), HashMap::new());
    let read = |node: &Node| {
        let fields = node.fields(&SERVICE)?;
        let name =
            fields.required("name")?.converted(|name| match names.insert(name.to_owned(), node.place.clone()) {
                _ if !is_topic_name(name) => Err("a service's name is 1 to 64 letters, digits, - and _".to_owned()),
                Some(earlier) => Err(format!("{earlier} has this name already")),
                None => Ok(name.to_owned()),
            })?;
        let credential = credential(fields.required("credential")?, reader, home)?;
        let mut claim = |text: &str| {
            let host = host(text, &credential)?;
            let earlier = owners.insert(host.clone(), node.place.clone());
            earlier
                .map_or(Ok(host), |earlier| Err(format!("{earlier} has this host already, and a host has one service")))
        };
        let service = Service {
            name,
            hosts: fields.required("hosts")?.narrowing(|node| node.converted(&mut claim))?,
            credential,
            variables: fields.or_default("variables", |list| list.list(|node| node.converted(variable)))?,
            ca_file: fields.optional("ca_file", |node| node.path(home))?,
            connect_to: fields.optional("connect_to", Node::parsed)?,
        };
        let rules = fields.or_default("rules", |list| list.list(|node| rule(node, &defaults, service.is_aws())))?;
        let for_git = fields.optional("git_user", |node| with_git_user(&service, node))?.map(Arc::new);
        let service = Arc::new(service);
        Ok(LentService { for_git: for_git.unwrap_or_else(|| Arc::clone(&service)), service, rules })
    };
    policy.or_default("services", |list| list.list(read))
}

fn host(text: &str, credential: &Credential) -> Result<HostPattern, String> {
    if text.contains('/') {
        return Err(
            "write the host alone, such as api.example.com. It is always HTTPS, and paths go in rules".to_owned()
        );
    }
    let host: HostPattern = text.parse().map_err(|why| format!("{why}. Write name, name:port or *.name"))?;
    if matches!(credential, Credential::Aws { provider: None, .. }) && !is_amazon(&host.base) {
        return Err("this host isn't Amazon's, so give the credential a \"service\" and a \"region\"".to_owned());
    }
    Ok(host)
}

fn variable(name: &str) -> Result<String, String> {
    match name {
        "SSH_AUTH_SOCK" | "PATH" | "HOME" => Err("this variable doesn't hold a token. Remove it".to_owned()),
        _ if is_variable_name(name) => Ok(name.to_owned()),
        _ => Err("expected a variable's name alone, such as GH_TOKEN".to_owned()),
    }
}

fn credential(node: &Node, reader: Option<&SecretReader>, home: &Path) -> Read<Credential> {
    let kinds = node.fields(&CREDENTIAL)?;
    let secret = |fields: &Fields, key| secret(fields.required(key)?, reader, home);
    match ["bearer", "basic", "header", "aws"].map(|kind| kinds.get(kind)) {
        [Some(_), None, None, None] => Ok(Credential::Bearer(secret(&kinds, "bearer")?)),
        [None, Some(basic), None, None] => {
            let fields = basic.fields(&BASIC)?;
            Ok(Credential::Basic { user: user(fields.required("user")?)?, password: secret(&fields, "password")? })
        }
        [None, None, Some(header), None] => {
            let fields = header.fields(&HEADER)?;
            let name =
                fields.required("name")?.converted(|name| credential_header(name).map_err(|why| why.to_string()))?;
            Ok(Credential::Header { name, value: secret(&fields, "value")? })
        }
        [None, None, None, Some(aws)] => {
            let fields = aws.fields(&AWS)?;
            Ok(Credential::Aws { keys: secret(&fields, "keys")?, provider: provider(&fields)? })
        }
        _ => Err(node.mistake("a credential has exactly one of \"bearer\", \"basic\", \"header\" and \"aws\"")),
    }
}

fn user(node: &Node) -> Read<String> {
    let name = node.text()?;
    // It isn't quoted, since what follows a colon is a password.
    if name.contains(|character: char| character == ':' || character.is_control()) {
        return Err(node.mistake("a user's name can't hold a colon or a control character"));
    }
    Ok(name)
}

fn with_git_user(service: &Service, node: &Node) -> Read<Service> {
    if service.is_aws() {
        return Err(node.mistake("git isn't lent with an \"aws\" credential. Remove this"));
    }
    let credential = Credential::Basic { user: user(node)?, password: service.credential.secret().clone() };
    Ok(Service { credential, ..service.clone() })
}

fn provider(fields: &Fields) -> Read<Option<Endpoint>> {
    if fields.get("service").or(fields.get("region")).is_none() {
        return Ok(None);
    }
    let region = fields.required("region")?.converted(|region| {
        is_topic_name(region).then(|| region.to_owned()).ok_or_else(|| "expected a region such as us-east-1".to_owned())
    })?;
    let unknown = || "expected the signing name of an AWS service that Lend knows, such as s3".to_owned();
    fields.required("service")?.converted(|service| Endpoint::named(service, &region).ok_or_else(unknown)).map(Some)
}
