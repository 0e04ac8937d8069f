//! A control request is one short JSON object of known keys, and a prompt from another daemon is safe to show.
#![no_main]

use lend_fuzz::{assert_inert, block_on, plant};
use lend_protocol::control::{Action, MAX_PROMPT_BYTES, read_json_line, read_request};
use lend_protocol::prompt::Prompt;
use serde_json::{Value, json};
use strum::VariantArray;

async fn check(input: &[u8]) {
    let mut rest = input;
    let Ok(request) = read_request(&mut rest).await else { return };
    let line = input.split(|&byte| byte == b'\n').next().unwrap();
    assert!(line.len() <= 4_096);
    assert_eq!(rest, input.get(line.len() + 1..).unwrap_or_default());

    let written: Value = serde_json::from_slice(line).unwrap();
    assert!(written.as_object().unwrap().keys().all(|key| key == "action" || key == "id"));
    assert!(written["action"].to_string().contains(&request.action.to_string()));
    assert_eq!(written["id"], json!(request.id));

    if let Ok(Some(prompt)) = read_json_line::<Prompt>(&mut rest, MAX_PROMPT_BYTES).await {
        let text = prompt.description.to_string();
        text.split('\n').for_each(assert_inert);
        let headings = text.lines().filter(|line| !line.is_empty() && !line.starts_with(' '));
        assert!(headings.count() <= 3, "{text}");
    }
}

fn seeds() -> Vec<String> {
    let fact = json!({"label": "Origin", "values": ["vm", "a\nb"], "style": "plain", "trust": "verified"});
    let sentence = json!([{"text": "vm wants", "strong": true}]);
    let prompt = json!({
        "id": "r1", "socket": "/agent.sock", "session": "vm", "requirement": "prompt", "lease": "Allow",
        "expires": "2030-01-01T00:00:00Z",
        "description": {"sentence": sentence, "warnings": ["\u{1b}[2J"], "known": [fact], "claimed": [fact]},
    });
    let mut seeds: Vec<_> =
        Action::VARIANTS.iter().map(|action| json!({"action": action, "id": "r1"}).to_string()).collect();
    seeds.push(format!("{}\n{prompt}\n", json!({"action": "prompt"})));
    seeds
}

libfuzzer_sys::fuzz_target!(init: plant(seeds()), |input: &[u8]| block_on(check(input)));
