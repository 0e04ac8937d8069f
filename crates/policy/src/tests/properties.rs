use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::{Laptop, outcome, parse};

const SAMPLE: &str = r#"{"default": "allow", // é
    "commands": [{"executable": "~/x", "args_prefix": ["a"], "lease": {"duration": "1.5h", "uses": 3}}],
    "profiles": {"p": {"approvals": {"topics": [{"name": "t", "approval": "deny"}]}}}}"#;

const DAMAGE: &[&str] = &["", "\"", "”", "\\", "{", "]", "\n", "\0", "/*", "9", "\u{1b}"];

fn arguments(most: usize) -> impl Strategy<Value = Vec<&'static str>> {
    vec(select(&["a", "b", "-x"][..]), 0..=most)
}

/// Tries every way of leaving words out, which is slow and plainly right.
fn appears_in_order(words: &[&str], arguments: &[&str]) -> bool {
    words == arguments
        || (0..arguments.len())
            .any(|skip| appears_in_order(words, &[&arguments[..skip], &arguments[skip + 1..]].concat()))
}

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_damaged_file_loads_or_gets_one_located_line(
        edits in vec((any::<Index>(), 0..4usize, select(DAMAGE)), 1..4),
    ) {
        let mut bytes = SAMPLE.as_bytes().to_vec();
        for (at, removed, inserted) in edits {
            let at = at.index(bytes.len() - removed);
            bytes.splice(at..at + removed, inserted.bytes());
        }
        if let Err(error) = parse(&bytes) {
            let message = error.to_string();
            let line: usize = message.split(':').nth(1).unwrap().parse().unwrap();
            prop_assert!(line <= bytes.split(|&byte| byte == b'\n').count());
            prop_assert!(!message.contains(char::is_control), "{message:?}");
        }
    }

    #[test]
    fn the_longest_match_decides_in_any_order_and_explain_agrees(
        rules in btree_map(arguments(3), select(&["none", "prompt", "deny"][..]), 0..8)
            .prop_flat_map(|rules| Just(Vec::from_iter(rules)).prop_shuffle()),
        request in arguments(5),
    ) {
        let laptop = Laptop::with(&["tool"]);
        let written = rules.iter().map(|(prefix, approval)| {
            json!({"executable": "~/bin/tool", "args_prefix": prefix, "approval": approval})
        });
        let policy = laptop.policy(json!({"default": "allow", "commands": Vec::from_iter(written)}));
        let expected = (0..=request.len()).rev().find_map(|length| {
            let of_length = || rules.iter().filter(|(prefix, _)| prefix.len() == length);
            let mut denials = of_length().filter(|(_, approval)| *approval == "deny");
            let denial = denials.find(|(prefix, _)| appears_in_order(prefix, &request));
            denial.or(of_length().find(|(prefix, _)| *prefix == request[..length])).map(|(_, approval)| *approval)
        });
        let expected = expected.unwrap_or("auto");

        let args: Vec<String> = ["tool"].iter().chain(&request).map(ToString::to_string).collect();
        let verdict = laptop.judge_with_reason(&policy, &args, "");
        prop_assert!(outcome(&verdict).starts_with(&expected.replace("deny", "not-allowed")), "{verdict:?}");
        let explanation = policy.explain_command(&args, "", &laptop.lookup());
        prop_assert_eq!(explanation.allowed, verdict.is_ok());
        prop_assert_eq!(explanation.approval.as_deref(), Some(expected));
    }

    #[test]
    fn no_refusal_holds_the_requesters_words(
        name in select(&["tool", "other", "MARK", "MARK/../bin/tool"][..]),
        request in vec(select(&["a", "b", "MARK", "--MARK", "-x=MARK"][..]), 0..4),
    ) {
        let laptop = Laptop::with(&["tool", "other"]);
        let policy = laptop.policy(json!({"commands": [
            {"executable": "~/bin/tool", "args_prefix": ["a"], "flags": ["-x"]},
            {"executable": "~/bin/tool", "args_prefix": ["b"], "approval": "deny"},
        ]}));
        let args: Vec<String> = [name].iter().chain(&request).map(ToString::to_string).collect();
        let shown = format!("{:?}", laptop.judge_with_reason(&policy, &args, "MARK").err());
        prop_assert!(!shown.contains("MARK"), "{shown}");
    }
}
