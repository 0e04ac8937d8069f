//! Reads one rule of a service. A key that could have no effect is a mistake, since it would look like a limit.

use lend_http::{Invalid, Pattern, Route, aws, graphql, parse_method};

use super::access::Defaults;
use super::node::{Fields, Node, Read};
use crate::shape::SERVICE_RULE;
use crate::{Action, ServiceRule};

pub(super) fn rule(node: &Node, defaults: &Defaults, is_aws: bool) -> Read<ServiceRule> {
    let rule = node.fields(&SERVICE_RULE)?;
    let (action, access) = (action(&rule, is_aws)?, defaults.rule_access(&rule)?);
    let is_git = matches!(action, Action::Fetch | Action::Push { .. });
    let methods = rule.optional("methods", |list| {
        list.narrowing(|node| checked(node, parse_method).map(|method| method.to_string()))
    })?;
    let paths = rule.optional("path", |node| node.one_or_more(|node| checked(node, |text| path(text, is_git))))?;

    let is_posted = matches!(action, Action::Graphql { .. } | Action::Aws(_));
    let (is_push, denies) = (matches!(action, Action::Push { .. }), !access.admits());
    let is_root = paths.iter().flatten().all(|path| ["/", "/**"].contains(&path.to_string().as_str()));
    let misplaced = [
        ("refs", !is_push, "this limits a push. Add \"git\": \"push\""),
        ("delete", !is_push, "this is for a push. Add \"git\": \"push\""),
        ("delete", denies, "a denial matches deletions and updates alike. Remove this"),
        (
            "fields",
            !matches!(action, Action::Graphql { .. }),
            "this limits GraphQL. Add \"graphql\": \"mutation\" or \"query\"",
        ),
        ("methods", is_git, "a git rule covers the methods that git uses. Remove this"),
        (
            "methods",
            is_posted && methods.as_ref().is_some_and(|all| *all != ["POST"]),
            "such a request is always a POST. Remove this",
        ),
        ("path", matches!(action, Action::Aws(_)) && !is_root, "an action always goes to /. Remove this"),
        ("headers", denies, "this lists what is admitted, and a denial admits nothing. Remove it"),
        ("query", denies, "this lists what is admitted, and a denial admits nothing. Remove it"),
    ];
    if let Some(mistake) =
        misplaced.iter().find_map(|(key, is_wrong, why)| Some(rule.get(key).filter(|_| *is_wrong)?.mistake(why)))
    {
        return Err(mistake);
    }
    Ok(ServiceRule {
        // With no methods, a GET of a GraphQL path is refused and doesn't slip past to another rule.
        route: Route { methods: methods.filter(|_| !is_posted), paths, is_git },
        action,
        headers: rule.optional("headers", |list| list.list(|node| node.converted(header)))?,
        query: rule.optional("query", |list| list.list(|node| node.converted(parameter)))?,
        access,
        description: rule.optional("description", Node::text)?.filter(|text| !text.trim().is_empty()),
    })
}

fn action(rule: &Fields, is_aws: bool) -> Read<Action> {
    match (rule.get("git"), rule.get("graphql"), rule.get("actions")) {
        (None, None, None) => Ok(Action::Any),
        (Some(node), None, None) | (None, Some(node), None) if is_aws => {
            Err(node.mistake("this isn't lent with an \"aws\" credential. Remove it"))
        }
        (Some(git), None, None) if git.either([("fetch", true), ("push", false)])? => Ok(Action::Fetch),
        (Some(_), None, None) => Ok(Action::Push {
            refs: rule.optional("refs", |list| list.narrowing(|node| checked(node, Pattern::for_refs)))?,
            delete: rule.or_default("delete", Node::boolean)?,
        }),
        (None, Some(kind), None) => Ok(Action::Graphql {
            kind: kind.either([("query", graphql::Kind::Query), ("mutation", graphql::Kind::Mutation)])?,
            fields: rule.optional("fields", |list| list.narrowing(|node| node.converted(field)))?,
        }),
        (None, None, Some(list)) if is_aws => list.narrowing(|node| node.converted(aws_action)).map(Action::Aws),
        (None, None, Some(list)) => Err(list.mistake("these are for AWS, and the service has no \"aws\" credential")),
        (_, Some(node), _) | (_, _, Some(node)) => {
            Err(node.mistake("a rule has only one of \"git\", \"graphql\" and \"actions\". Write a rule for each"))
        }
    }
}

fn path(text: &str, is_repository: bool) -> Result<Pattern, Invalid> {
    let path: Pattern = text.parse()?;
    if is_repository { path.for_repository() } else { Ok(path) }
}

fn checked<T>(node: &Node, parse: impl FnOnce(&str) -> Result<T, Invalid>) -> Read<T> {
    node.converted(|text| parse(text).map_err(|why| why.to_string()))
}

fn is_pattern(text: &str, others: &str) -> bool {
    !text.is_empty() && text.chars().all(|one| one.is_ascii_alphanumeric() || one == '*' || others.contains(one))
}

fn field(name: &str) -> Result<String, String> {
    is_pattern(name, "_").then(|| name.to_owned()).ok_or_else(|| "expected one field's name, such as addComment".into())
}

fn aws_action(action: &str) -> Result<String, String> {
    match action.split_once(':').filter(|(service, name)| is_pattern(service, "-") && is_pattern(name, "")) {
        Some((service, _)) if !service.contains('*') && !aws::has_actions(&service.to_ascii_lowercase()) => {
            Err("Lend knows no actions of this service. S3 and other REST services go by \"methods\" and \"path\""
                .into())
        }
        None if action != "*" => Err("expected a service and an action, such as ec2:Describe*".to_owned()),
        _ => Ok(action.to_owned()),
    }
}

fn header(entry: &str) -> Result<String, String> {
    let (name, value) = entry.split_at(entry.find('=').unwrap_or(entry.len()));
    let entry = is_pattern(name, "-_.").then(|| name.to_ascii_lowercase() + value);
    entry.ok_or_else(|| "expected a header's name, or name=value".to_owned())
}

fn parameter(entry: &str) -> Result<String, String> {
    let is_one = !entry.is_empty() && !entry.starts_with(['?', '=']) && !entry.contains('&');
    is_one.then(|| entry.to_owned()).ok_or_else(|| "expected one parameter's name, or name=value".to_owned())
}
