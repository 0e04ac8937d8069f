//! A list of exchanges, held against the release's. A JSON key may be new; none may go or change.

use std::path::Path;
use std::process::Command;

use lend_protocol::wire::Reader;
use lend_tests::*;

use crate::{STORED_HOME, stored};

/// These differ between runs or systems, or are sentences for a person. Only their type is kept.
const OF_ANY_VALUE: &str = "id connection session_id pid started finished duration expires policy_loaded lease_tracking \
    cause error hint info summary caller text label";

pub struct Transcript {
    world: World,
    name: &'static str,
    steps: Vec<Value>,
}

impl Transcript {
    pub fn new(world: &World, name: &'static str) -> Self {
        Self { world: world.clone(), name, steps: Vec::new() }
    }

    pub fn note(&mut self, step: &str, mut exchange: Value) {
        steady(&mut exchange);
        let text = json!({step: exchange}).to_string().replace(utf8(&self.world.home()), STORED_HOME);
        self.steps.push(serde_json::from_str(&text.replace(utf8(self.world.root()), "")).unwrap());
    }

    /// Sends a frame, and notes it with the next `replies` frames. The connection's end counts as one.
    pub fn frames(&mut self, step: &str, client: &mut Client, body: &[u8], replies: usize) {
        client.send(body);
        let received: Vec<_> = (0..replies).map(|_| client.receive().as_deref().map(readable)).collect();
        self.note(step, json!({"sent": body.escape_ascii().to_string(), "received": received}));
    }

    /// Notes a command's exit status and the JSON that it prints.
    pub fn command(&mut self, step: &str, command: &mut Command) {
        let output = command.run();
        let printed: Result<Vec<Value>, _> = serde_json::Deserializer::from_str(&output.stdout).into_iter().collect();
        self.note(step, json!({"status": output.code, "printed": printed.unwrap()}));
    }

    pub fn finish(self) {
        if keep(self.name, self.steps.iter().map(|step| format!("{step}\n")).collect()) {
            return;
        }
        let text = stored(&self.world, self.name).replace(utf8(&self.world.home()), STORED_HOME);
        let released: Value = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect();
        let changes = changes(self.name, &released, &self.steps.into());
        assert!(changes.is_empty(), "{}", changes.join("\n"));
    }
}

/// Writes the file if a release is being recorded, and says whether one is.
pub fn keep(name: &str, text: String) -> bool {
    let directory = std::env::var_os("LEND_RECORD_RELEASE");
    directory.map(|directory| std::fs::write(Path::new(&directory).join(name), text).unwrap()).is_some()
}

fn changes(place: &str, released: &Value, now: &Value) -> Vec<String> {
    match (released, now) {
        (Value::Object(released), Value::Object(now)) => {
            let of_key = |(key, value)| match now.get(key) {
                Some(now) => changes(&format!("{place}/{key}"), value, now),
                None => vec![format!("{place}/{key} is gone")],
            };
            released.iter().flat_map(of_key).collect()
        }
        (Value::Array(released), Value::Array(now)) if released.len() == now.len() => {
            let pairs = released.iter().zip(now).enumerate();
            pairs.flat_map(|(index, (released, now))| changes(&format!("{place}/{index}"), released, now)).collect()
        }
        _ if released == now => Vec::new(),
        _ => vec![format!("{place} was {released}, and is {now}")],
    }
}

fn steady(value: &mut Value) {
    value.as_array_mut().into_iter().flatten().for_each(steady);
    for (key, value) in value.as_object_mut().into_iter().flatten() {
        let is_sentence = ["scope", "lease"].contains(&&**key) && value.as_str().is_some_and(|text| text.contains(' '));
        match value {
            // How many facts a prompt has is part of its wording.
            Value::Array(items) if ["sentence", "known", "claimed"].contains(&&**key) => items.truncate(1),
            Value::Array(lines) if ["values", "warnings"].contains(&&**key) => lines.fill(json!("*")),
            _ if !is_sentence && !OF_ANY_VALUE.split_whitespace().any(|name| name == key) => {}
            Value::String(text) => *text = "*".to_owned(),
            Value::Number(number) => *number = 0.into(),
            Value::Bool(flag) => *flag = false,
            _ => {}
        }
        steady(value);
    }
}

/// A frame's bytes, with its JSON or its list of extensions apart, since those may grow.
fn readable(body: &[u8]) -> Value {
    if let Some(names) = body.strip_prefix(b"\x1d\0\0\0\x05query") {
        let mut reader = Reader::new(names);
        let names = std::iter::from_fn(|| reader.string().ok());
        return names.map(|name| (name.escape_ascii().to_string(), true)).collect();
    }
    let json_start = body.iter().position(|byte| *byte == b'{').filter(|_| matches!(body[0], 28 | 29));
    let (bytes, json) = body.split_at(json_start.unwrap_or(body.len()));
    let bytes = bytes.escape_ascii().to_string();
    json_start.map_or(json!(bytes), |_| json!([bytes, serde_json::from_slice::<Value>(json).unwrap()]))
}

#[test]
fn a_new_key_passes_and_a_lost_or_changed_one_does_not() {
    let released = json!({"list": [{"kept": 1}]});
    assert_eq!(changes("", &released, &json!({"list": [{"kept": 1, "new": 2}], "new": 3})), [""; 0]);
    for now in [json!({}), json!({"list": []}), json!({"list": [{}]}), json!({"list": [{"kept": "1"}]})] {
        assert_eq!(changes("", &released, &now).len(), 1, "{now}");
    }
}
