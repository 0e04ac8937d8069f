//! The changes that can be made to a policy.

use lend_policy::{Lookup, Policy};
use lend_protocol::control::RuleKeys;
use lend_protocol::text::Text;
use serde_json::Value;

use super::commands::NewRule;
use super::document::Document;
use super::keys::object_text;
use super::services::{NewPreset, NewUrl, provide_reader};
use crate::presets::Reference;
use crate::starter::JOURNAL;

const COMMANDS: &str = "commands";
const SERVICE_RULES: &str = "services[].rules";
const RULE_LISTS: [&str; 5] = [COMMANDS, SERVICE_RULES, "ssh.keys", "ssh.management.operations", "approvals.topics"];
/// Without these, a narrower rule would run the command with another credential, or admit what the wider one keeps out.
const SHARED_KEYS: [&str; 9] =
    ["secrets", "environment", "confine", "files", "redact", "stdin", "headers", "query", "require_commit"];

#[derive(Debug, Clone)]
pub enum Change {
    Command(NewRule),
    Preset(NewPreset),
    Url(Box<NewUrl>),
    /// `like` is a rule of the list, whose credentials and limits the new one shares.
    Add {
        list: String,
        keys: RuleKeys,
        like: Option<usize>,
    },
    /// Of a rule, or of `history`. A null removes its key.
    Set {
        place: String,
        keys: RuleKeys,
    },
    /// A rule, or a whole service.
    Remove {
        place: String,
    },
}

impl Change {
    pub(super) fn apply(&self, before: &Policy, document: &mut Document, lookup: &Lookup) -> Result<(), String> {
        if let Self::Command(NewRule { keys, .. }) | Self::Add { keys, .. } | Self::Set { keys, .. } = self {
            let is_denial = keys.get("approval").is_some_and(|approval| approval == "deny");
            let secrets = keys.get("secrets").filter(|_| !is_denial).and_then(Value::as_object).into_iter().flatten();
            for reference in secrets.filter_map(|(_, kept)| kept.as_str()) {
                provide_reader(before, document, lookup, &Reference::parse(reference)?)?;
            }
        }
        match self {
            Self::Command(rule) => rule.add_to(before, document),
            Self::Preset(preset) => preset.add_to(before, document, lookup),
            Self::Url(url) => url.add_to(before, document, lookup),
            Self::Add { list, keys, like } if RULE_LISTS.contains(&&*without_indexes(list)) => {
                let model = like.map(|index| format!("{list}[{index}]"));
                let mut whole = model.as_ref().map(|place| document.keys_at(place)).transpose()?.unwrap_or_default();
                whole.retain(|name, _| SHARED_KEYS.contains(&name.as_str()));
                whole.extend(keys.clone());
                // Of a service's rules, the first that matches decides.
                match model.filter(|_| without_indexes(list) == SERVICE_RULES) {
                    Some(place) => document.insert_before(&place, &object_text(&whole)),
                    None => document.append(list, &object_text(&whole)),
                }
            }
            // Records are appended to it, which would ruin any other file.
            Self::Set { place, keys }
                if place == "history" && keys.get("path").is_some_and(|path| !path.is_null() && path != JOURNAL) =>
            {
                Err(format!("a journal other than {JOURNAL} can be named only in the file"))
            }
            Self::Set { place, keys } if is_rule(place) || place == "history" => {
                if is_rule(place) {
                    document.keys_at(place)?;
                }
                keys.iter().try_for_each(|(name, value)| document.set(place, name, value))
            }
            Self::Remove { place } if is_rule(place) || without_indexes(place) == "services[]" => {
                document.remove(place)
            }
            Self::Add { list: place, .. } | Self::Set { place, .. } | Self::Remove { place } => {
                Err(format!("{} isn't the place of a rule, such as commands[0]", Text::argument(place)))
            }
        }
    }
}

pub(super) fn is_rule(place: &str) -> bool {
    without_indexes(place).strip_suffix("[]").is_some_and(|list| RULE_LISTS.contains(&list))
}

fn without_indexes(place: &str) -> String {
    place.replace(|letter: char| letter.is_ascii_digit(), "")
}
