//! A push that is read has just the updates that git would find in it, and each can be refused by name.
#![no_main]

use lend_fuzz::plant;
use lend_http::git::{read_push, refusal_report};
use lend_http::{Body, Request};

/// As `git receive-pack` reads them.
fn commands(mut body: &[u8]) -> Vec<String> {
    let mut commands = Vec::new();
    while !body.starts_with(b"0000") {
        let (packet, rest) = body.split_at(usize::from_str_radix(str::from_utf8(&body[..4]).unwrap(), 16).unwrap());
        let line = packet[4..].strip_suffix(b"\n").unwrap_or(&packet[4..]);
        commands.push(String::from_utf8(line.split(|byte| *byte == 0).next().unwrap().to_vec()).unwrap());
        body = rest;
    }
    commands.retain(|command| !command.starts_with("shallow "));
    commands
}

fn check(body: &[u8]) {
    let request = Request::parse("POST", "git.test".parse().unwrap(), "/a/git-receive-pack", [], None).unwrap();
    let report = refusal_report(body, "no");
    let Ok(updates) = read_push(&request, Body::whole(body)) else { return };
    let lines: Vec<_> = updates.iter().map(|update| format!("{} {} {}", update.old, update.new, update.name)).collect();
    assert_eq!(lines, commands(body));
    assert_eq!(report.is_some(), !updates.is_empty());
}

fn seeds() -> [String; 2] {
    let (old, new, none) = ("a".repeat(40), "b".repeat(40), "0".repeat(40));
    let lines = [
        format!("shallow {old}\n"),
        format!("{old} {new} refs/heads/a\0 report-status side-band-64k"),
        format!("{old} {none} refs/tags/v1\n"),
    ];
    [lines.map(|line| format!("{:04x}{line}", line.len() + 4)).concat() + "0000PACK", "0000".to_owned()]
}

libfuzzer_sys::fuzz_target!(init: plant(seeds()), |bytes: &[u8]| check(bytes));
