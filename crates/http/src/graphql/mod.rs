//! Which operation a GraphQL request runs, and its top-level fields.

mod arguments;
mod envelope;

use std::collections::HashMap;
use std::fmt;

use apollo_parser::Parser;
use apollo_parser::cst::{self, Definition, Selection};
use http::Method;

use self::arguments::Arguments;
use self::envelope::Envelope;
use crate::invalid::{Invalid, ensure};
use crate::request::{Body, Request};

const MAX_DEPTH: usize = 64;
const MAX_TOKENS: usize = 50_000;
const MAX_FIELDS: usize = 256;
const MAX_NAME_BYTES: usize = 128;
const MALFORMED: Invalid = Invalid("the GraphQL query is malformed, too long or nested too deep");

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Query,
    Mutation,
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if *self == Self::Query { "query" } else { "mutation" })
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Operation {
    pub kind: Kind,
    /// Never empty.
    pub fields: Vec<Field>,
    /// The arguments were too long to keep whole.
    pub is_cut: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Field {
    /// Never its alias.
    pub name: String,
    /// Each as `name: value`, with the variables filled in.
    pub arguments: Vec<String>,
}

impl Operation {
    pub fn read(request: &Request, body: Body) -> Result<Self, Invalid> {
        let is_usual = request.method() == Method::POST && request.query().is_none();
        ensure(is_usual && request.is_utf8("application/json"), "GraphQL is a POST of JSON with no query string")?;
        let envelope = Envelope::parse(body.read_whole(request)?)?;
        let (operation, fragments) = select(&envelope.query, envelope.operation_name.as_deref())?;
        let kind = match operation.operation_type() {
            Some(word) if word.mutation_token().is_some() => Kind::Mutation,
            Some(word) if word.query_token().is_none() => return Err(Invalid("a GraphQL subscription isn't lent")),
            _ => Kind::Query,
        };
        let mut arguments = Arguments::new(&operation, &envelope.variables)?;
        let field = |field: &cst::Field| Ok(Field { name: text(field.name())?, arguments: arguments.of(field)? });
        let fields = top_fields(&operation, fragments)?.iter().map(field).collect::<Result<_, Invalid>>()?;
        Ok(Self { kind, fields, is_cut: arguments.is_cut })
    }
}

type Fragments = HashMap<String, Option<cst::SelectionSet>>;

fn select(query: &str, wanted: Option<&str>) -> Result<(cst::OperationDefinition, Fragments), Invalid> {
    // Lexers differ over what ends a comment, and over a quote beside the end of a block string.
    let is_odd = |character: char| character.is_control() && !"\t\n".contains(character);
    let is_clear = !query.replace("\r\n", "\n").contains(is_odd) && !query.contains("\"\"\"\"");
    ensure(is_clear, "the GraphQL query has characters that servers read in different ways")?;
    let tree = Parser::new(query).recursion_limit(MAX_DEPTH).token_limit(MAX_TOKENS).parse();
    ensure(tree.errors().len() == 0, MALFORMED.0)?;

    let (mut operations, mut fragments) = (HashMap::new(), Fragments::new());
    for definition in tree.document().definitions() {
        let is_new = match definition {
            Definition::OperationDefinition(operation) => {
                operations.insert(operation.name().map(|name| name.text().to_string()), operation).is_none()
            }
            Definition::FragmentDefinition(fragment) => {
                let name = text(fragment.fragment_name().and_then(|name| name.name()))?;
                fragments.insert(name, fragment.selection_set()).is_none()
            }
            _ => return Err(MALFORMED),
        };
        ensure(is_new, "the GraphQL query has two operations or fragments of one name")?;
    }
    let is_alone = operations.len() == 1;
    let operation = match wanted.filter(|name| !name.is_empty()) {
        Some(name) if !operations.contains_key(&None) => operations.remove(&Some(name.to_owned())),
        None if is_alone => operations.into_values().next(),
        _ => None,
    };
    Ok((operation.ok_or(Invalid("operationName doesn't select one GraphQL operation"))?, fragments))
}

/// In the order written. A field under `@skip` counts, since only the server knows whether it runs.
fn top_fields(operation: &cst::OperationDefinition, mut fragments: Fragments) -> Result<Vec<cst::Field>, Invalid> {
    let mut open = vec![operation.selection_set().ok_or(MALFORMED)?.selections()];
    let mut fields = Vec::new();
    while let Some(selections) = open.last_mut() {
        match selections.next() {
            None => drop(open.pop()),
            Some(Selection::Field(field)) => fields.push(field),
            Some(Selection::InlineFragment(inline)) => open.push(inline.selection_set().ok_or(MALFORMED)?.selections()),
            Some(Selection::FragmentSpread(spread)) => {
                let fragment = fragments.get_mut(&text(spread.fragment_name().and_then(|name| name.name()))?);
                // Taking it opens each fragment once, so a cycle ends.
                open.extend(fragment.ok_or(MALFORMED)?.take().map(|set| set.selections()));
            }
        }
    }
    ensure((1..=MAX_FIELDS).contains(&fields.len()), "a GraphQL operation has 1 to 256 top-level fields")?;
    Ok(fields)
}

fn text(name: Option<cst::Name>) -> Result<String, Invalid> {
    let token = name.and_then(|name| name.ident_token()).filter(|token| token.text().len() <= MAX_NAME_BYTES);
    token.map(|token| token.text().to_owned()).ok_or(MALFORMED)
}
