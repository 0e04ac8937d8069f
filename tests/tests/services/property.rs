//! Whatever is asked for, what a server receives is something that a rule admits, however the server reads it.

use fastrand::Rng;
use lend_tests::web::Visit;
use lend_tests::*;

use crate::scene::Scene;
use crate::ways::{Request, both};
use crate::{API, PLACEHOLDER, TOKEN, service, sites};

const SEED: u64 = 20_300_101;
const CASES: usize = 1000;

const METHODS: &[&str] = &["GET", "GET", "GET", "POST", "POST", "HEAD", "DELETE", "get", "TRACE"];
const STARTS: &[&str] = &["/repos/acme", "/repos/acme", "/repos/acme", "/repos/%61cme", "/repos", "/notes", "/notes"];
const SEGMENTS: &[&str] = &[
    "/api",
    "/api",
    "/a%20b",
    "/a%2Fb",
    "/secrets",
    "/Secrets",
    "/%73ecrets",
    "%2Fsecrets",
    "/secrets;a",
    "/",
    "/.",
    "/..",
    "/%2e%2E",
    "/%252e%252e",
    "%2F..",
    "\\..",
    "/..;",
    "/rival",
    "#/..",
];
const QUERIES: &[&str] = &[
    "",
    "",
    "",
    "?page=2",
    "?page=1&page=2",
    "?sudo=1",
    "?page=1;sudo=1",
    "?%73udo=1",
    "?_method=DELETE",
    "?page=/../x",
];
const HEADERS: &[(&str, &str)] = &[
    ("Accept", "*/*"),
    ("X-Team", "web"),
    ("Cookie", "admin=1"),
    ("Connection", "authorization"),
    ("Sudo", "root"),
    ("X-HTTP-Method-Override", "DELETE"),
    ("X-Original-URL", "/admin"),
];
const BODIES: &[&str] = &["", "", "text=hello", "_method=DELETE", "a=b&%5fmethod=PUT"];

fn any_request(random: &mut Rng) -> Request {
    let mut pick = |choices: &[&'static str]| *random.choice(choices).unwrap();
    let (method, start, query, body) = (pick(METHODS), pick(STARTS), pick(QUERIES), pick(BODIES));
    let segments: String = (0..random.usize(0..4)).map(|_| *random.choice(SEGMENTS).unwrap()).collect();
    let mut request = crate::ways::request(method, &format!("{start}{segments}{query}"));
    if method == "POST" {
        request = Request { body: body.into(), ..request.with("Content-Type", "application/x-www-form-urlencoded") };
    }
    let extra = random.choice(HEADERS).filter(|_| random.bool());
    extra
        .into_iter()
        .fold(request.with("Authorization", PLACEHOLDER), |request, (name, value)| request.with(name, value))
}

fn decode(text: &str) -> String {
    let mut pieces = text.split('%');
    let start = pieces.next().unwrap().to_owned();
    pieces.fold(start, |done, piece| {
        format!("{done}{}{}", u8::from_str_radix(&piece[..2], 16).unwrap() as char, &piece[2..])
    })
}

/// The segments that a server finds if it decodes this many times, and then tidies up as servers do.
fn reading(path: &str, decodings: usize) -> Vec<String> {
    let path = (0..decodings).fold(path.to_owned(), |path, _| decode(&path));
    let mut segments = Vec::new();
    for segment in path.split(['/', '\\']).map(|segment| segment.split([';', '#']).next().unwrap()) {
        match decode(segment).to_lowercase().as_str() {
            "" | "." => {}
            ".." => drop(segments.pop()),
            name => segments.push(name.to_owned()),
        }
    }
    segments
}

/// The test's policy, written again with none of Lend's code.
fn is_admitted(visit: &Visit) -> bool {
    let path_fits = (0..3).all(|decodings| {
        let segments = reading(visit.path(), decodings);
        match (visit.method.as_str(), segments.iter().map(String::as_str).collect::<Vec<_>>().as_slice()) {
            (_, ["repos", "acme", "secrets", ..]) => false,
            ("GET" | "HEAD", ["repos", "acme", ..]) | ("POST", ["notes", ..]) => true,
            _ => false,
        }
    });
    let query_fits = visit.query().split(['&', ';']).all(|pair| pair.is_empty() || pair.starts_with("page="));
    let usual = ["host", "authorization", "accept", "accept-encoding", "content-type", "content-length", "x-team"];
    let headers_fit = visit.headers.0.iter().all(|(name, _)| usual.contains(&name.as_str()));
    let has_credential = visit.headers.all("authorization") == [format!("Bearer {TOKEN}")];
    path_fits && query_fits && headers_fit && has_credential && !decode(&visit.text()).contains("_method=")
}

#[test]
fn a_server_receives_only_what_a_rule_admits() {
    let rule = |method: &str, path: &str| json!({"methods": [method], "path": path, "query": ["page"], "headers": ["x-team"], "approval": "none"});
    let deny = json!({"path": "/repos/acme/secrets/**", "approval": "deny"});
    let scene =
        Scene::lending(json!([service(API, json!([rule("GET", "/repos/acme/**"), rule("POST", "/notes/**"), deny]))]));
    sites::answer(&scene, API, "");
    let (ways, mut random, mut sent) = (both(&scene), Rng::with_seed(SEED), 0);
    for case in 0..CASES {
        let request = any_request(&mut random);
        // Most go straight to the extension, where nothing has looked at them first.
        let answer = ways[usize::from(case % 10 > 0)].send(&request);
        let visits = scene.lent();
        assert!(visits.len() <= usize::from(answer.code().is_none()), "{request:?} got {answer:?}");
        assert!(visits.iter().all(is_admitted), "{request:?} arrived as {visits:?}");
        sent += visits.len();
    }
    assert!((CASES / 25..CASES / 2).contains(&sent), "{sent} were admitted, which tests little");
}
