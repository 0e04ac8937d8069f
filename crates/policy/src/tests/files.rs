use std::path::{Path, PathBuf};

use nix::sys::stat::Mode;

use super::{Laptop, parse};
use crate::{MAX_POLICY_BYTES, Policy, PolicyError, PolicySource};

const CLEAN: &str = "{\n\"commands\": [{\"executable\": \"~/My Tools/café\"}],\n\"advertise\": false\n}\n";

fn load(path: PathBuf) -> Result<Policy, PolicyError> {
    PolicySource::File { path, profile: None }.load(Path::new("/home/u"))
}

#[track_caller]
fn refused(result: Result<Policy, PolicyError>, expected: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn a_file_as_people_save_it_is_the_same_policy() {
    let marked = format!("\u{feff}{CLEAN}");
    let variants: [Vec<u8>; 8] = [
        CLEAN.replace('\n', "\r\n").into(),
        CLEAN.replace('\n', " // “note”\r").into(),
        CLEAN.replace('\n', "\n\n\t/* a\nb */\u{a0}").into(),
        CLEAN.replace("}]", ",},]").replace("false", "false,").into(),
        CLEAN.replace("false", "false, \"ssh\": null, \"$schema\": \"s.json\"").into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into(),
    ];
    for variant in variants {
        assert_eq!(parse(variant).unwrap(), parse(CLEAN).unwrap());
    }
}

#[test]
fn a_mistake_has_the_same_place_with_any_line_end() {
    for end in ["\n", "\r\n", "\r"] {
        refused(parse(["{", "", "  \"nonsense\": 1", "}"].join(end)), ":3:3:");
    }
}

#[test]
fn another_encoding_is_named_rather_than_guessed() {
    refused(parse(CLEAN.chars().map(|letter| letter as u8).collect::<Vec<_>>()), "2:44: this isn't UTF-8");
    refused(parse(b"{\0}\0"), "Save the file as UTF-8");
}

#[test]
fn the_size_limit_admits_its_size_and_refuses_one_more() {
    let laptop = Laptop::with(&[]);
    let padded = |size: usize| load(laptop.file("p.json", format!("{{}}{}", " ".repeat(size - 2)), 0o600));
    assert!(padded(MAX_POLICY_BYTES).is_ok());
    refused(padded(MAX_POLICY_BYTES + 1), "over 4 MiB");
}

#[test]
fn only_a_regular_file_that_others_cannot_write_is_read() {
    let laptop = Laptop::with(&[]);
    assert!(load(laptop.file("readable.json", "{}", 0o644)).is_ok());
    for mode in [0o620, 0o602] {
        laptop.file("open.json", "{}", mode);
        refused(load(laptop.link("link.json", "open.json")), "chmod go-w");
    }
    nix::unistd::mkfifo(&laptop.home.join("pipe"), Mode::S_IRWXU).unwrap();
    refused(load(laptop.home.join("pipe")), "not a regular file");
    refused(load(laptop.home.clone()), "a directory");
}

#[test]
fn everything_asks_only_when_nothing_at_all_is_at_the_default_path() {
    let laptop = Laptop::with(&[]);
    let path = laptop.home.join("policy.json");
    let default = |profile: &str| {
        PolicySource::DefaultFile { path: path.clone(), profile: Some(profile.to_owned()) }.load(&laptop.home)
    };
    assert_eq!(default("").unwrap(), Policy::everything_asks());
    refused(default("work"), "no profile \"work\"");
    refused(load(path.clone()), "no such policy file");
    laptop.link("policy.json", "dotfiles/moved.json");
    refused(default(""), "moved.json, which doesn't exist");
}

#[test]
fn a_profile_inherits_nothing() {
    let text =
        br#"{"default": "allow", "history": {"path": "~/h"}, "profiles": {"empty": {}, "b": {"advertise": false}}}"#;
    let profile = |name| Policy::from_bytes(text, Path::new("p.json"), name, Path::new("/home/u"));
    assert_eq!(profile(None).unwrap().history.path.as_deref(), Some(Path::new("/home/u/h")));
    assert_eq!(profile(Some("empty")).unwrap(), parse("{}").unwrap());
    assert_eq!(profile(Some("b")).unwrap().listing(), None);
    refused(profile(Some("c")), r#"no profile "c". This file has "empty", "b""#);
}
