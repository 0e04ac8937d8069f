//! A value in the file that knows its place, so that every mistake can name it.

use std::collections::HashSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use lend_protocol::text::Text;

use crate::error::{Mistake, nearest, quoted};
use crate::shape::Shape;

pub(super) type Read<T> = Result<T, Mistake>;

#[derive(Clone)]
pub(super) struct Node<'a> {
    value: &'a Value<'a>,
    source: &'a str,
    pub place: String,
}

pub(super) struct Entry<'a> {
    pub name: &'a str,
    pub node: Node<'a>,
    name_offset: usize,
}

/// An object whose keys are all known. An absent object has none.
#[derive(Default)]
pub(super) struct Fields<'a> {
    entries: Vec<Entry<'a>>,
    owner: Option<Node<'a>>,
}

impl<'a> Node<'a> {
    pub fn root(value: &'a Value<'a>, source: &'a str) -> Self {
        Self { value, source, place: String::new() }
    }

    pub fn mistake(&self, message: impl Display) -> Mistake {
        self.mistake_at(self.value.start(), message)
    }

    fn mistake_at(&self, offset: usize, message: impl Display) -> Mistake {
        let message = if self.place.is_empty() { message.to_string() } else { format!("{}: {message}", self.place) };
        Mistake { offset, message }
    }

    fn expected(&self, wanted: &str) -> Mistake {
        let found = match self.value {
            Value::StringLit(_) => "text in quotes",
            Value::NumberLit(_) => "a number",
            Value::BooleanLit(_) => "true or false",
            Value::Object(_) => "an object",
            Value::Array(_) => "a list",
            Value::NullKeyword(_) => "null",
        };
        self.mistake(format!("expected {wanted}, not {found}"))
    }

    pub fn is_object(&self) -> bool {
        self.value.as_object().is_some()
    }

    pub fn boolean(&self) -> Read<bool> {
        self.value.as_boolean_lit().map(|literal| literal.value).ok_or_else(|| self.expected("true or false"))
    }

    pub fn count(&self, least: u32, most: u32) -> Read<u32> {
        let wanted = format!("a whole number from {least} to {most}");
        let literal = self.value.as_number_lit().ok_or_else(|| self.expected(&wanted))?;
        let count = literal.value.parse().ok().filter(|count| (least..=most).contains(count));
        count.ok_or_else(|| self.mistake(format!("expected {wanted}, in digits alone")))
    }

    pub fn text(&self) -> Read<String> {
        let literal = self.value.as_string_lit().ok_or_else(|| self.expected("text in quotes"))?;
        if literal.text(self.source).contains(|character| character < ' ') {
            Err(self.mistake("this text holds a line break, tab or control character. Write it as \\n, \\t or \\uXXXX"))
        } else if literal.value.contains('\0') {
            Err(self.mistake("this text holds a NUL. Remove it"))
        } else {
            Ok(literal.value.to_string())
        }
    }

    /// Text, checked and converted by `convert`, whose error says what was expected.
    pub fn converted<T>(&self, convert: impl FnOnce(&str) -> Result<T, String>) -> Read<T> {
        let text = self.text()?;
        convert(&text).map_err(|why| self.mistake(format!("{}: {why}", quoted(&text))))
    }

    pub fn parsed<T: FromStr<Err = String>>(&self) -> Read<T> {
        self.converted(str::parse)
    }

    pub fn either<T: Copy>(&self, choices: [(&str, T); 2]) -> Read<T> {
        self.converted(|text| {
            let chosen = choices.iter().find(|(word, _)| *word == text);
            chosen.map(|(_, value)| *value).ok_or_else(|| format!("expected {} or {}", choices[0].0, choices[1].0))
        })
    }

    pub fn path(&self, home: &Path) -> Read<PathBuf> {
        self.converted(|text| match text.strip_prefix("~/") {
            _ if text.ends_with('/') => Err("this names a directory. Name the file itself".to_owned()),
            Some(rest) => Ok(home.join(rest.trim_start_matches('/'))),
            None if text.starts_with('/') => Ok(PathBuf::from(text)),
            None => Err("write the whole path, starting with / or ~/".to_owned()),
        })
    }

    pub fn list<T>(&self, mut read: impl FnMut(&Self) -> Read<T>) -> Read<Vec<T>> {
        let array = self.value.as_array().ok_or_else(|| self.expected("a list in [ ]"))?;
        let child = |(index, value)| Self { value, source: self.source, place: format!("{}[{index}]", self.place) };
        array.elements.iter().enumerate().map(child).map(|node| read(&node)).collect()
    }

    /// A list that narrows a rule. An empty one could mean none or any, so it is refused.
    pub fn narrowing<T>(&self, read: impl FnMut(&Self) -> Read<T>) -> Read<Vec<T>> {
        let items = self.list(read)?;
        if items.is_empty() {
            return Err(self.mistake("an empty list could mean none or any. List what is admitted, or remove the key"));
        }
        Ok(items)
    }

    pub fn one_or_more<T>(&self, mut read: impl FnMut(&Self) -> Read<T>) -> Read<Vec<T>> {
        if self.value.as_array().is_some() { self.narrowing(read) } else { Ok(vec![read(self)?]) }
    }

    pub fn entries(&self) -> Read<Vec<Entry<'a>>> {
        let object = self.value.as_object().ok_or_else(|| self.expected("an object in { }"))?;
        let mut seen = HashSet::new();
        let mut entries = Vec::new();
        for property in &object.properties {
            let (name, name_offset) = (property.name.as_str(), property.range.start);
            if !seen.insert(name) {
                return Err(self.mistake_at(name_offset, format!("the key {} is repeated. Keep one", quoted(name))));
            }
            let dot = if self.place.is_empty() { "" } else { "." };
            let place = format!("{}{dot}{}", self.place, Text::new(name).shortened(80));
            entries.push(Entry {
                name,
                name_offset,
                node: Self { value: &property.value, source: self.source, place },
            });
        }
        Ok(entries)
    }

    pub fn fields(&self, shape: &Shape) -> Read<Fields<'a>> {
        let mut entries = self.entries()?;
        let known: Vec<&str> = shape.keys.iter().map(|key| key.0).collect();
        if let Some(unknown) = entries.iter().find(|entry| !known.contains(&entry.name)) {
            let fix = match nearest(unknown.name, known.iter().copied()) {
                Some(key) if key.eq_ignore_ascii_case(unknown.name) => {
                    format!("Keys are in lower case: write \"{key}\"")
                }
                Some(key) => format!("Did you mean \"{key}\"?"),
                None => format!("The keys here are: {}", known.join(", ")),
            };
            return Err(self.mistake_at(unknown.name_offset, format!("unknown key {}. {fix}", quoted(unknown.name))));
        }
        // Many programs write null for a value that wasn't set.
        entries.retain(|entry| entry.node.value.as_null_keyword().is_none());
        Ok(Fields { entries, owner: Some(self.clone()) })
    }
}

impl<'a> Fields<'a> {
    pub fn get(&self, name: &str) -> Option<&Node<'a>> {
        self.entries.iter().find(|entry| entry.name == name).map(|entry| &entry.node)
    }

    pub fn required(&self, name: &str) -> Read<&Node<'a>> {
        self.get(name).ok_or_else(|| {
            let message = format!("the key \"{name}\" is missing. Add it");
            self.owner.as_ref().map_or(Mistake { offset: 0, message: message.clone() }, |owner| owner.mistake(&message))
        })
    }

    pub fn optional<T>(&self, name: &str, read: impl FnOnce(&Node<'a>) -> Read<T>) -> Read<Option<T>> {
        self.get(name).map(read).transpose()
    }

    pub fn or_default<T: Default>(&self, name: &str, read: impl FnOnce(&Node<'a>) -> Read<T>) -> Read<T> {
        self.optional(name, read).map(Option::unwrap_or_default)
    }

    pub fn section(&self, name: &str, shape: &Shape) -> Read<Self> {
        self.or_default(name, |node| node.fields(shape))
    }
}
