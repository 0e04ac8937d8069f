use lend_http::{Body, Meaning, Request, split_url};
use serde_json::{Value, json};

use super::parse;
use crate::{Credential, Policy, UrlQuestion};

fn service(credential: Value, hosts: &[&str], rules: Value) -> Value {
    json!({"services": [{"name": "s", "hosts": hosts, "credential": credential, "rules": rules}]})
}

fn with_rules(rules: Value) -> Policy {
    parse(service(json!({"bearer": "keychain:a/b"}), &["api.test"], rules).to_string()).unwrap()
}

fn request(line: &str, headers: &[(&str, &str)]) -> Request {
    let (method, url) = line.split_once(' ').unwrap();
    let (host, target) =
        split_url(&format!("https://{}{url}", if url.starts_with('/') { "api.test" } else { "" })).unwrap();
    let last = url.rsplit('/').next().filter(|last| last.starts_with("git-") && headers.is_empty());
    let git_type = last.map(|service| format!("application/x-{service}-request"));
    let headers = headers.iter().copied().chain(git_type.as_deref().map(|kind| ("content-type", kind)));
    Request::parse(
        method,
        host,
        &target,
        headers.map(|(name, value)| (name, value.as_bytes())),
        (method == "GET").then_some(0),
    )
    .unwrap()
}

/// Also checks that a remote would have sent the laptop whatever it doesn't call unmatched.
fn judge(policy: &Policy, line: &str, headers: &[(&str, &str)], body: &str) -> String {
    let request = request(line, headers);
    let start = &body.as_bytes()[..body.len().min(policy.body_needed(&request))];
    let verdict = policy.judge_service(&request, Body { start, is_whole: start.len() == body.len() });
    let is_unmatched = verdict.as_ref().is_err_and(|rejection| rejection.is_unmatched);
    assert!(policy.routes().concerns(&request) || is_unmatched, "{line}");
    let (word, rule) = match verdict {
        Ok(permit) if matches!(permit.grant.meaning, Meaning::PushProbe { .. }) => ("probe".to_owned(), None),
        Ok(permit) => (permit.terms.requirement.to_string(), permit.terms.rule),
        Err(_) if is_unmatched => ("unmatched".to_owned(), None),
        Err(rejection) => (rejection.code.to_string(), rejection.rule),
    };
    word + &rule.map_or(String::new(), |place| place.to_string().replace("services[0].rules", ""))
}

#[test]
fn any_denial_refuses_and_otherwise_the_first_match_decides() {
    let policy = with_rules(json!([
        {"methods": ["GET"], "path": "/repos/acme/**", "approval": "none"},
        {"path": "/repos/**", "approval": "biometric"},
        {"path": "/repos/*/*/keys", "approval": "deny"},
    ]));
    for (line, expected) in [
        ("HEAD /repos/acme/api", "none[0]"),
        ("PUT /repos/acme/api", "biometric[1]"),
        ("GET /repos/acme/api/keys", "not-allowed[2]"),
        ("GET /repos/acme/api%2FKeys/", "not-allowed[2]"),
        ("GET /repos/acme//api", "invalid"),
        ("GET /user;x", "invalid"),
        ("GET /user", "unmatched"),
        ("GET other.test/repos/acme", "unmatched"),
        ("GET api.test:8443/repos/acme", "unmatched"),
    ] {
        assert_eq!(judge(&policy, line, &[], ""), expected, "{line}");
    }
    assert_eq!(judge(&policy, "GET /user", &[("authorization", "token lend-placeholder")], ""), "not-allowed");
    assert!(!policy.routes().concerns(&request("GET /user", &[])));
}

#[test]
fn an_unlisted_header_or_parameter_never_falls_through_to_a_laxer_rule() {
    let policy = with_rules(json!([{"headers": ["X-Version"], "query": ["page", "state=open"]}, {"approval": "none"}]));
    assert_eq!(judge(&policy, "GET /?page=2&state=open", &[("x-version", "1"), ("accept", "*/*")], ""), "auto[0]");
    assert_eq!(judge(&policy, "GET /", &[("sudo", "root")], ""), "flag-not-allowed[0]");
    for query in ["sudo=root", "page=1;sudo=root", "state=open&state=all"] {
        assert_eq!(judge(&policy, &format!("GET /?{query}"), &[], ""), "flag-not-allowed[0]");
    }
}

#[test]
fn only_a_git_rule_admits_a_push_and_every_ref_must_fit() {
    let policy = with_rules(json!([
        {"git": "fetch", "path": "/acme/*", "approval": "prompt"},
        {"git": "push", "path": "/acme/api.git", "refs": ["refs/heads/agent/**"], "approval": "biometric"},
        {"git": "push", "path": "/acme/tmp", "delete": true},
        {"git": "push", "path": "/acme/**", "refs": ["refs/tags/v*"], "approval": "deny"},
        {"path": "/acme/secret", "approval": "deny"},
        {"approval": "none"},
    ]));
    for (line, body, expected) in [
        ("GET /acme/api.git/info/refs?service=git-upload-pack", "", "prompt[0]"),
        ("POST /acme/secret.git/git-upload-pack", "", "not-allowed[4]"),
        ("GET /acme/api/info/refs?service=git-receive-pack", "", "none[1]"),
        ("POST /acme/api/git-receive-pack", "0000", "probe"),
        ("GET /acme/web/info/refs?service=git-receive-pack", "", "not-allowed"),
        ("POST /other/web/git-receive-pack", "0000", "unmatched"),
        ("POST /acme/api.git/info/lfs/objects/batch", "", "not-allowed"),
    ] {
        assert_eq!(judge(&policy, line, &[], body), expected, "{line}");
    }
    for (repository, refs, rule, allowed) in [
        ("api", "agent/a agent/b/c", Some(1), true),
        ("api", "agent/a main", None, false),
        ("api", ":agent/a", None, false),
        ("tmp", ":main", Some(2), true),
        ("tmp", "main :refs/tags/V1", Some(3), false),
    ] {
        let (url, refs) = (format!("https://api.test/acme/{repository}"), super::words(refs));
        let explanation = policy.explain_url(&UrlQuestion { url, refs, ..UrlQuestion::default() });
        let rule = rule.map(|index| format!("services[0].rules[{index}]"));
        assert_eq!((&explanation.rule, explanation.allowed), (&rule, allowed), "{explanation:?}");
    }
}

#[test]
fn only_a_graphql_rule_admits_a_path_that_one_names() {
    let policy = with_rules(json!([
        {"approval": "none"},
        {"path": "/graphql", "graphql": "query", "approval": "prompt"},
        {"path": "/graphql", "graphql": "mutation", "fields": ["addComment", "close*"]},
        {"path": "/graphql", "graphql": "mutation", "fields": ["closeAccount"], "approval": "deny"},
    ]));
    for (line, query, expected) in [
        ("POST /graphql", "{ viewer }", "prompt[1]"),
        ("POST /graphql", "mutation { addComment closeIssue }", "auto[2]"),
        ("POST /graphql", "mutation { addComment: deleteRepo }", "unmatched"),
        ("POST /graphql", "mutation { addComment closeAccount }", "not-allowed[3]"),
        ("POST /GraphQL/", "mutation { deleteRepo }", "unmatched"),
        ("GET /graphql?query=mutation", "", "invalid"),
    ] {
        let body = json!({"query": query}).to_string();
        assert_eq!(judge(&policy, line, &[("content-type", "application/json")], &body), expected, "{query}");
    }
}

#[test]
fn aws_goes_by_action_and_s3_by_plain_requests() {
    let rules = json!([
        {"actions": ["ec2:Describe*"], "approval": "none"},
        {"actions": ["iam:CreateAccessKey"], "approval": "deny"},
        {"methods": ["GET", "PUT"], "path": "/logs/**"},
    ]);
    let policy =
        parse(service(json!({"aws": {"keys": "keychain:a/b"}}), &["*.amazonaws.com"], rules).to_string()).unwrap();
    let form = [("content-type", "application/x-www-form-urlencoded"), ("x-amz-date", "1"), ("amz-sdk-request", "1")];
    assert_eq!(judge(&policy, "POST ec2.us-east-1.amazonaws.com/", &form, "Action=DescribeVpcs"), "none[0]");
    assert_eq!(judge(&policy, "POST ec2.us-east-1.amazonaws.com/", &form, "Action=RunInstances"), "unmatched");
    assert_eq!(judge(&policy, "POST iam.amazonaws.com/", &form, "Action=createaccesskey"), "not-allowed[1]");
    assert_eq!(judge(&policy, "GET x.execute-api.us-east-1.amazonaws.com/logs/a", &[], ""), "invalid");
    for (target, header, expected) in [
        ("/logs/a//b;c?partNumber=1&uploadId=2", ("x-amz-trailer", "x-amz-checksum-crc32"), "auto[2]"),
        ("/logs/a?acl", ("x-amz-meta-a", "1"), "flag-not-allowed[2]"),
        ("/logs/a", ("x-amz-acl", "public-read"), "flag-not-allowed[2]"),
        ("/logs/a", ("x-amz-copy-source", "/other/key"), "flag-not-allowed[2]"),
        ("/logs/a?X-Amz-Signature=1", ("accept", "*/*"), "unmatched"),
    ] {
        assert_eq!(judge(&policy, &format!("PUT b.s3.amazonaws.com{target}"), &[header], ""), expected, "{target}");
    }
}

#[test]
fn a_remote_learns_no_reference_and_no_rule_that_is_not_advertised() {
    let mut text = service(json!({"bearer": {"run": ["/bin/vault"]}}), &["api.test"], json!([{"path": "/acme/**"}]));
    let told = |text: &Value| {
        let policy = parse(text.to_string()).unwrap();
        json!([policy.routes(), policy.listing()]).to_string()
    };
    assert!(told(&text).contains("/acme/**") && !told(&text).contains("vault"));
    text["advertise"] = json!(false);
    assert!(told(&text).contains("api.test") && !told(&text).contains("acme"));
}

#[test]
fn a_rule_may_have_several_paths() {
    let policy = with_rules(json!([{"path": ["/@acme%2F*", "/@acme/**"]}]));
    let verdicts = ["GET /@acme%2fkit", "GET /@acme/kit/-/kit.tgz", "GET /@acme2/kit"];
    assert_eq!(verdicts.map(|line| judge(&policy, line, &[], "")), ["auto[0]", "auto[0]", "unmatched"]);
}

#[test]
fn with_a_git_user_only_git_rules_send_basic() {
    let mut text = service(json!({"bearer": "keychain:a/b"}), &["api.test"], json!([{"git": "fetch"}, {}]));
    text["services"][0]["git_user"] = json!("oauth2");
    let policy = parse(text.to_string()).unwrap();
    let credential =
        |line| policy.judge_service(&request(line, &[]), Body::whole(b"")).unwrap().grant.service.credential.clone();
    let Credential::Bearer(password) = credential("GET /api/v4/user") else { panic!("the API takes a bearer") };
    let expected = Credential::Basic { user: "oauth2".to_owned(), password };
    assert_eq!(credential("GET /a/b.git/info/refs?service=git-upload-pack"), expected);
}

#[test]
fn connect_to_changes_only_what_is_dialled() {
    for (written, name, port) in [
        ("10.0.0.5:8", "10.0.0.5", 8),
        ("[::1]", "::1", 443),
        ("::b.test:", "b.test", 443),
        ("x.test:443:b.test:8", "api.test", 443),
    ] {
        let mut text = service(json!({"bearer": "keychain:a/b"}), &["api.test"], json!([]));
        text["services"][0]["connect_to"] = json!(written);
        let address = parse(text.to_string()).unwrap().services[0].service.address(&"api.test".parse().unwrap());
        assert_eq!(address, (name.to_owned(), port));
    }
}

#[test]
fn a_mistake_in_a_service_is_named() {
    let good = service(json!({"bearer": "keychain:a/b"}), &["api.test"], json!([{}]));
    for (key, value, message) in [
        ("hosts", json!(["https://api.test"]), "host alone"),
        ("hosts", json!(["api.test", "API.test:443"]), "one service"),
        ("credential", json!({}), "exactly one"),
        ("credential", json!({"bearer": "ghp_secret"}), "nothing reads this secret"),
        ("credential", json!({"bearer": {"run": ["gh"]}}), "whole path"),
        ("credential", json!({"header": {"name": "Host", "value": "keychain:a/b"}}), "another use"),
        ("credential", json!({"aws": {"keys": "keychain:a/b"}}), "isn't Amazon's"),
        ("rules/0", json!({"methods": ["get"]}), "capital letters"),
        ("rules/0", json!({"path": "repos/**"}), "start with /"),
        ("rules/0", json!({"path": "/a?b=c"}), "\"query\""),
        ("rules/0", json!({"path": "/a**"}), "whole segments"),
        ("rules/0", json!({"refs": ["refs/heads/a"]}), "limits a push"),
        ("rules/0", json!({"git": "push", "refs": ["main"]}), "whole name"),
        ("rules/0", json!({"git": "push", "graphql": "query"}), "only one of"),
        ("rules/0", json!({"actions": ["ec2:*"]}), "for AWS"),
        ("rules/0", json!({"approval": "deny", "query": ["a"]}), "admits nothing"),
    ] {
        let mut text = good.clone();
        *text.pointer_mut(&format!("/services/0/{key}")).unwrap() = value;
        let error = parse(text.to_string()).unwrap_err().to_string();
        assert!(error.contains(message) && error.contains("services[0].") && !error.contains("ghp_"), "{error}");
    }
}
