//! A field's arguments in words, with the variables filled in.

use std::collections::HashMap;

use apollo_parser::cst::{self, CstNode, Value};
use serde_json::Map;

use crate::invalid::{Invalid, ensure};
use crate::request::SHOWN_BODY_BYTES;

const MALFORMED: Invalid = Invalid("a GraphQL argument is malformed");

pub(super) struct Arguments {
    variables: HashMap<String, String>,
    /// One variable may be used many times, so the whole operation has a budget.
    room: usize,
    pub is_cut: bool,
}

impl Arguments {
    pub fn new(operation: &cst::OperationDefinition, given: &Map<String, serde_json::Value>) -> Result<Self, Invalid> {
        let mut variables = HashMap::new();
        for definition in operation.variable_definitions().iter().flat_map(|list| list.variable_definitions()) {
            let name = word(definition.variable().and_then(|variable| variable.name()))?;
            let mut default = Self::with(HashMap::new(), usize::MAX);
            let value = match (given.get(&name), definition.default_value()) {
                (Some(value), _) => value.to_string(),
                (None, Some(value)) => default.value(value.value())?,
                (None, None) => "null".to_owned(),
            };
            ensure(variables.insert(name, value).is_none(), "a GraphQL variable is declared twice")?;
        }
        Ok(Self::with(variables, SHOWN_BODY_BYTES))
    }

    fn with(variables: HashMap<String, String>, room: usize) -> Self {
        Self { variables, room, is_cut: false }
    }

    pub fn of(&mut self, field: &cst::Field) -> Result<Vec<String>, Invalid> {
        let arguments = field.arguments().into_iter().flat_map(|list| list.arguments());
        self.pairs(arguments.map(|argument| (argument.name(), argument.value())))
    }

    fn pairs(
        &mut self,
        pairs: impl Iterator<Item = (Option<cst::Name>, Option<Value>)>,
    ) -> Result<Vec<String>, Invalid> {
        let mut names = std::collections::HashSet::new();
        let pair = |(name, value)| {
            let name = word(name)?;
            ensure(names.insert(name.clone()), "a GraphQL argument is repeated")?;
            Ok(format!("{}: {}", self.spend(&name), self.value(value)?))
        };
        pairs.map(pair).collect()
    }

    fn value(&mut self, value: Option<Value>) -> Result<String, Invalid> {
        Ok(match value.ok_or(MALFORMED)? {
            Value::Variable(variable) => {
                let value = self.variables.get(&word(variable.name())?);
                let value = value.ok_or(Invalid("a GraphQL variable isn't declared"))?;
                // One character past the room is enough to show that it is cut.
                let start = value[..value.ceil_char_boundary(self.room.saturating_add(1).min(value.len()))].to_owned();
                self.spend(&start)
            }
            Value::ListValue(list) => {
                let items = list.values().map(|item| self.value(Some(item))).collect::<Result<Vec<_>, _>>()?;
                format!("[{}]", items.join(", "))
            }
            Value::ObjectValue(object) => {
                let fields = object.object_fields().map(|field| (field.name(), field.value()));
                format!("{{{}}}", self.pairs(fields)?.join(", "))
            }
            scalar => self.spend(&word(Some(scalar))?),
        })
    }

    fn spend(&mut self, text: &str) -> String {
        let kept = &text[..text.floor_char_boundary(self.room)];
        self.room -= kept.len();
        self.is_cut |= kept.len() < text.len();
        if kept.len() < text.len() { format!("{kept}…") } else { kept.to_owned() }
    }
}

/// A node of one token, as it is written.
fn word(node: Option<impl CstNode>) -> Result<String, Invalid> {
    node.and_then(|node| node.syntax().first_token()).map(|token| token.text().to_owned()).ok_or(MALFORMED)
}
