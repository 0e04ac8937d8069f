//! A file is refused by name or loads whole. Saving it another way changes nothing, and nothing is admitted unasked.
#![no_main]

use std::path::Path;

use lend_fuzz::plant;
use lend_policy::{Policy, PolicyError};
use lend_protocol::ssh::{Fingerprint, PublicKey};
use serde_json::json;

fn load(bytes: &[u8]) -> Result<Policy, PolicyError> {
    Policy::from_bytes(bytes, Path::new("fuzzed.json"), None, Path::new("/home/user"))
}

fn check(bytes: &[u8]) {
    let policy = match load(bytes) {
        Ok(policy) => policy,
        Err(error) => return assert!(error.to_string().contains("fuzzed.json")),
    };
    assert!(policy.describe().iter().all(|section| !section.default.is_empty()));
    serde_json::to_vec(&policy.listing()).unwrap();
    let routes = serde_json::to_vec(&policy.routes()).unwrap();
    assert_eq!(serde_json::from_slice::<lend_http::Routes>(&routes).unwrap(), policy.routes());

    let Ok(text) = str::from_utf8(bytes) else { return };
    if text.starts_with('{') && !text.contains('\r') {
        let resaved = format!("\u{feff}// saved elsewhere\r\n{}", text.replace('\n', "\r\n"));
        assert_eq!(load(resaved.as_bytes()).ok().as_ref(), Some(&policy));
    }
    // An escape could spell the word another way, and a NUL means UTF-16.
    if !text.contains("allow") && !text.contains(['\\', '\0']) {
        assert!(!policy.lists_key(&PublicKey::describe(b"a key with no rule")));
        assert!(policy.topics.judge("a-topic-with-no-rule").is_err());
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let fingerprint = Fingerprint::of(b"key").to_string();
    let lease = json!({"duration": "1h30m", "uses": 20, "scope": "rule", "while_locked": true});
    let whole = json!({
        "default": "deny", "default_approval": "auto", "require_reason": true, "advertise": true,
        "secret_reader": "~/bin/op", "secret_reader_args": ["read"],
        "environment": {"inherit": ["PATH", "LC_*"], "set": {"PAGER": "cat"}},
        "commands": [{
            "executable": "/bin/gh", "args_prefix": ["pr"], "flags": ["--json"], "approval": "biometric", "lease": lease,
            "secrets": {"A": "op://a/b", "B": "keychain:a/b"}, "stdin": "deny", "redact": true, "description": "Read",
        }],
        "services": [{
            "name": "api", "hosts": ["api.test:8443", "*.a.test"], "credential": {"bearer": {"run": ["/bin/gh", "auth"]}},
            "git_user": "oauth2", "variables": ["TOKEN"], "ca_file": "~/ca.pem", "connect_to": "[::1]:443",
            "rules": [
                {"methods": ["GET"], "path": ["/a/**", "/@b%2F*"], "headers": ["x-a=1"], "query": ["page"], "lease": lease},
                {"git": "push", "path": "/a/*.git", "refs": ["refs/heads/**"], "delete": true},
                {"graphql": "mutation", "fields": ["add*"], "approval": "deny"},
            ],
        }, {
            "name": "aws", "hosts": ["*.amazonaws.com"], "rules": [{"actions": ["ec2:Describe*"]}],
            "credential": {"aws": {"keys": "op://a/b", "service": "s3", "region": "auto"}},
        }],
        "ssh": {
            "default": "allow", "default_lease": {"duration": "1.5h", "uses": 1},
            "keys": [{
                "fingerprint": fingerprint, "label": "Work", "purposes": ["ssh", "sshsig"], "namespaces": ["git"],
                "max_signatures": 3, "destinations": ["git@github.com", "[::1]:2222", fingerprint],
            }],
            "management": {"operations": [{"operation": "add-key", "fingerprints": [fingerprint], "providers": ["a"]}]},
        },
        "approvals": {"topics": [{"name": "deploy", "approval": "prompt"}]},
        "history": {"path": "~/history.jsonl", "log_arguments": true},
        "profiles": {"strict": {"default": "deny"}},
    });
    let examples = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples")).unwrap();
    let mut seeds: Vec<_> = examples.map(|example| std::fs::read(example.unwrap().path()).unwrap()).collect();
    seeds.push(format!("{whole:#}").into());
    load(&seeds[seeds.len() - 1]).unwrap();
    seeds
}

libfuzzer_sys::fuzz_target!(init: plant(seeds()), |bytes: &[u8]| check(bytes));
