//! A policy and a day's history worth looking at.

use jiff::{SignedDuration, Timestamp};
use lend_tests::*;

pub const JOURNAL: &str = ".local/state/lend/history.jsonl";

pub fn policy(world: &World, key: &Key, make: &Gate) -> Value {
    json!({
        "secret_reader": world.script("op", "printf sample-token"),
        "commands": [
            {
                "executable": which("gh"), "args_prefix": ["pr", "view"], "flags": ["--repo", "--json"],
                "approval": "biometric", "lease": {"duration": "10m", "uses": 20, "scope": "rule"},
                "secrets": {"GH_TOKEN": "op://Work/GitHub/token"}, "stdin": "deny", "redact": true,
            },
            {"executable": which("git"), "args_prefix": ["push"], "approval": "deny"},
            {"executable": make.program(), "approval": "none", "description": "Builds on the laptop"},
            {"executable": which("sh"), "approval": "prompt"},
        ],
        "ssh": {"keys": [{
            "fingerprint": key.fingerprint, "label": "Work key", "purposes": ["ssh", "sshsig"], "namespaces": ["git"],
            "approval": "prompt", "lease": {"duration": "30m", "uses": 8, "scope": "rule"}, "max_signatures": 100,
        }]},
        "history": {"path": format!("~/{JOURNAL}"), "log_arguments": true},
    })
}

/// Its credential can't be read, so nothing is ever sent.
pub fn service_policy() -> Value {
    let lease = json!({"duration": "10m", "uses": 1000, "scope": "rule", "while_locked": true});
    json!({
        "services": [{
            "name": "github", "hosts": ["github.test"], "credential": {"bearer": {"run": [which("false")]}},
            "rules": [
                {"git": "fetch", "path": "/acme/*", "approval": "prompt", "lease": lease},
                {"git": "push", "path": "/acme/api", "refs": ["refs/heads/agent/**"], "delete": true, "approval": "prompt"},
                {"path": "/graphql", "graphql": "mutation", "approval": "prompt"},
                {"methods": ["POST"], "path": "/repos/acme/**", "approval": "prompt", "lease": lease},
            ],
        }],
        "history": {"path": format!("~/{JOURNAL}")},
    })
}

/// A name for its picture, a path, and the body of a `POST`.
pub fn service_requests() -> [(&'static str, &'static str, String); 4] {
    let [none, old, new] = ["0", "3f9a", "c41d"].map(|digits| digits.repeat(40 / digits.len()));
    let updates = [format!("{old} {new} refs/heads/agent/retry"), format!("{old} {none} refs/heads/agent/old")];
    let push = updates.map(|line| format!("{:04x}{line}", line.len() + 4)).concat() + "0000";
    let mutation = json!({
        "query": "mutation($input: CreatePullRequestInput!) { createPullRequest(input: $input) { pullRequest { url } } }",
        "variables": {"input": {"baseRefName": "main", "headRefName": "agent/retry", "title": "Retry uploads"}},
    });
    [
        ("fetch", "acme/api.git/git-upload-pack", "0000".to_owned()),
        ("push", "acme/api.git/git-receive-pack", push),
        ("graphql", "graphql", mutation.to_string()),
        (
            "body",
            "repos/acme/api/issues",
            format!("{:#}", json!({"title": "Flaky", "body": "It fails. ".repeat(4000)})),
        ),
    ]
}

pub fn journal() -> String {
    let command = |line: &str| json!({"kind": "command", "args": line.split(' ').collect::<Vec<_>>(), "exit_code": 0});
    let refused = |line: &str, code: &str| json!({"kind": "command", "args": line.split(' ').collect::<Vec<_>>(), "state": "denied", "refusal": code, "approval": null});
    let kinds = [
        command("gh pr view 118 --repo acme/api"),
        json!({"kind": "ssh-sign", "operation": "ssh", "destination_name": "github.com", "key_label": "Work key"}),
        json!({
            "kind": "service", "approval": "lease", "count": 14, "rule": "services[0].rules[0]",
            "service": {"name": "github", "method": "GET", "host": "api.github.com", "status": 200},
        }),
        command("make test"),
        json!({"kind": "ssh-sign", "operation": "sshsig", "key_label": "Work key", "approval": "lease"}),
        refused("git push --force", "not-allowed"),
        command("gh pr view 121 --json title"),
        refused("sh -c env", "denied"),
    ];
    let now = Timestamp::now();
    let line = |index: usize| {
        let started = now - SignedDuration::from_secs((600 + 2 * index * index + 97 * index) as i64);
        let mut record = json!({
            "id": format!("sample-{index}"), "session": if index % 5 == 3 { "default" } else { "agent-vm" },
            "state": "completed", "approval": "once", "started": started, "finished": started, "duration": 1_400_000_000,
        });
        record.as_object_mut().unwrap().extend(kinds[index % kinds.len()].as_object().unwrap().clone());
        format!("{record}\n")
    };
    (0..160).rev().map(line).collect()
}
