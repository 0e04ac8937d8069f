use super::{assert_refused, parse};
use crate::git::{Call, Step, Update, read_push, refusal_report};
use crate::{Body, Invalid};

fn packets(lines: &[&str]) -> String {
    let (old, new, none) = ("a".repeat(40), "b".repeat(40), "0".repeat(40));
    let lines = lines.iter().map(|line| line.replace("OLD", &old).replace("NEW", &new).replace("NONE", &none));
    lines.map(|line| format!("{:04x}{line}", line.len() + 4)).collect::<String>() + "0000"
}

fn read(body: &str) -> Result<Vec<Update>, Invalid> {
    read_push(&parse("POST /a/git-receive-pack", &[]).unwrap(), Body::whole(body.as_bytes()))
}

#[test]
fn each_call_names_its_repository() {
    let call =
        |line| Call::of(&parse(line, &[]).unwrap()).map(|call| call.map(|call| (call.step, call.repository.name())));
    for (line, step) in [
        ("GET /acme/api.git/info/refs?service=git-upload-pack", Step::Fetch),
        ("POST /acme/api/git-upload-pack", Step::Fetch),
        ("GET /acme/api/info/refs?service=git-receive-pack", Step::PushListing),
        ("POST /acme/api.git/git-receive-pack", Step::Push),
        ("POST /acme/api.git/info/lfs/objects/batch", Step::Lfs),
    ] {
        assert_eq!(call(line), Ok(Some((step, "acme/api".to_owned()))), "{line}");
    }
    assert_eq!(call("GET /acme/api/blob/main/git-receive-pack"), Ok(None));
    for line in [
        "POST /a/git-receive-pack/",
        "POST /a/Git-Receive-Pack",
        "POST /a%2Fgit-receive-pack",
        "POST /a/git-receive-pack.json",
        "POST /a/git-receive-pack?x=1",
        "PUT /a/git-receive-pack",
        "GET /a/info/refs?service=git-upload-pack&service=git-receive-pack",
        "POST /a/INFO/lfs/objects/batch",
    ] {
        assert_refused(call(line), "not as git sends it");
    }
    assert_refused(call("POST /a.git.git/git-receive-pack"), "two ways");
}

#[test]
fn a_push_is_read_as_far_as_its_pack() {
    let lines = ["shallow OLD\n", "NONE NEW refs/heads/a\0 report-status side-band-64k", "OLD NONE refs/tags/v1\n"];
    let updates = read(&(packets(&lines) + "PACK…")).unwrap();
    let found: Vec<_> = updates.iter().map(|one| (one.name.as_str(), one.is_creation(), one.is_deletion())).collect();
    assert_eq!(found, [("refs/heads/a", true, false), ("refs/tags/v1", false, true)]);
    assert_eq!(read("0000"), Ok(vec![]));
}

#[test]
fn any_other_push_is_refused() {
    let update = "OLD NEW refs/heads/a";
    for (body, cause) in [
        (packets(&["push-cert\0report-status", update]), "signed push"),
        (packets(&["OLD NEW refs/heads/a\0report-status push-options"]), "push options"),
        (packets(&[update, "OLD NEW refs/heads/b\0atomic"]), "capabilities twice"),
        (packets(&[update]) + &packets(&["merge_request.create"]), "isn't a pack"),
        (packets(&[update, update]), "twice"),
        (packets(&[update, "hello"]), "isn't a ref update"),
        (packets(&["OLD NEW refs/heads/a/../main"]), "isn't a ref update"),
        (packets(&["OLD NEW refs/heads/a\nOLD NEW refs/heads/main"]), "isn't a ref update"),
        (packets(&["OLD NEW HEAD"]), "isn't a ref update"),
        ("0000".to_owned() + &packets(&[update]), "no ref updates"),
        ("0001".to_owned(), "isn't a ref update"),
        ("zzzz".to_owned(), "packet format"),
        (packets(&[update])[..50].to_owned(), "ends before"),
        (packets(&["shallow OLD"; 6000]), "256 KiB"),
    ] {
        assert_refused(read(&body), cause);
    }
    let gzipped = parse("POST /a/git-receive-pack", &[("content-type", "a/b"), ("content-encoding", "gzip")]).unwrap();
    assert_refused(read_push(&gzipped, Body::whole(b"0000")), "encoded");
}

#[test]
fn a_refusal_is_reported_for_each_ref_in_the_band_that_was_asked_for() {
    let report = |first| {
        let body = packets(&[first, "OLD NEW refs/heads/b"]);
        String::from_utf8(refusal_report(body.as_bytes(), "no\nway").unwrap()).unwrap()
    };
    let plain = "000eunpack ok\n001bng refs/heads/a no way\n001bng refs/heads/b no way\n0000";
    assert_eq!(report("OLD NEW refs/heads/a\0report-status"), plain);
    assert_eq!(report("OLD NEW refs/heads/a\0side-band-64k push-options"), format!("004d\x01{plain}0000"));
    assert_eq!(refusal_report(b"0000", "no"), None);
}
