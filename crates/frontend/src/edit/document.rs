//! A policy's text, to which things are added and from which nothing is taken.

use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstRootNode};
use lend_policy::read::DIALECT;

/// No policy that loads has this key, and no comment has it with a raw DEL.
const MARK: &str = "new\u{7f}item";

pub(super) struct Document<'a> {
    pub text: String,
    pub profile: Option<&'a str>,
}

impl Document<'_> {
    /// `change` gets the profile's object, or the top level.
    pub fn change<T>(&mut self, change: impl FnOnce(CstObject) -> Option<T>) -> Result<T, String> {
        let changed = CstRootNode::parse(&self.text, &DIALECT).ok().and_then(|root| {
            let policy = match self.profile {
                Some(name) => root.object_value()?.object_value("profiles")?.object_value(name)?,
                None => root.object_value()?,
            };
            Some((change(policy)?, root.to_string()))
        });
        let (outcome, text) = changed.ok_or("the rule can't be written as JSON")?;
        self.text = text;
        Ok(outcome)
    }

    /// Appends `items` to a list as they are written, comments included, at the list's indentation.
    pub fn append(&mut self, list: impl FnOnce(CstObject) -> Option<CstArray>, items: &str) -> Result<(), String> {
        let mark = CstInputValue::Object(vec![(MARK.to_owned(), CstInputValue::Null)]);
        let mark = self.change(|policy| Some(list(policy)?.append(mark).to_string()))?;
        let (before, after) = self.text.split_once(&mark).ok_or("the rule can't be written as JSON")?;
        let line = before.rsplit('\n').next().unwrap_or_default();
        let margin = &line[..line.len() - line.trim_start().len()];
        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        self.text = [before, &items.replace('\n', &format!("{line_end}{margin}")), after].concat();
        Ok(())
    }
}
