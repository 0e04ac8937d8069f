//! The policy file's JSON Schema, for editors.

use lend_protocol::terms::{Operation, Purpose, Requirement};
use serde_json::{Map, Value, json};
use strum::VariantArray;

use crate::shape::{Key, Kind, POLICY, RUN, Shape};

pub fn json_schema() -> Value {
    let mut profile = object(&POLICY);
    profile["properties"]["profiles"] = json!(false);
    let mut schema = object(&POLICY);
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("Lend policy");
    schema["definitions"] = json!({ "profile": profile });
    // Visual Studio Code reads these two.
    schema["allowComments"] = json!(true);
    schema["allowTrailingCommas"] = json!(true);
    schema
}

fn object(shape: &Shape) -> Value {
    let property = |Key(name, kind, meaning): &Key| {
        let mut property = value(kind);
        property["description"] = json!(meaning);
        ((*name).to_owned(), property)
    };
    let properties: Map<String, Value> = shape.keys.iter().map(property).collect();
    json!({"type": "object", "properties": properties, "required": shape.required, "additionalProperties": false})
}

fn variables(kind: &Kind) -> Value {
    json!({
        "type": "object",
        "propertyNames": {"pattern": "^[A-Za-z_][A-Za-z0-9_]*$", "not": {"const": "SSH_AUTH_SOCK"}},
        "additionalProperties": value(kind),
    })
}

fn value(kind: &Kind) -> Value {
    let aliases = ["biometric:inline", "biometric:separate"].map(str::to_owned);
    let requirements = Requirement::VARIANTS.iter().map(Requirement::to_string).chain(aliases);
    match kind {
        Kind::Boolean => json!({"type": "boolean"}),
        Kind::Text => json!({"type": "string"}),
        Kind::Path => json!({"type": "string", "pattern": "^~?/"}),
        Kind::Count(least, most) => json!({"type": "integer", "minimum": least, "maximum": most}),
        Kind::Word(words) => json!({"enum": words}),
        Kind::Requirement => json!({"enum": requirements.collect::<Vec<_>>()}),
        Kind::Approval => json!({"enum": requirements.chain(["deny".to_owned()]).collect::<Vec<_>>()}),
        Kind::Purpose => json!({"enum": Purpose::VARIANTS}),
        Kind::Operation => json!({"enum": Operation::VARIANTS}),
        Kind::List(item) => json!({"type": "array", "items": value(item)}),
        Kind::OneOrMore(item) => json!({"oneOf": [value(item), value(&Kind::List(item))]}),
        Kind::Variables => variables(&Kind::Text),
        Kind::Secrets => variables(&Kind::Reference),
        Kind::Reference => json!({"oneOf": [value(&Kind::Text), object(&RUN)]}),
        Kind::Object(shape) => object(shape),
        Kind::Profiles => json!({"type": "object", "additionalProperties": {"$ref": "#/definitions/profile"}}),
    }
}
