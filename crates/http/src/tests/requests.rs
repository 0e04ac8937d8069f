use super::{assert_refused, get, parse};
use crate::Host;

#[test]
fn a_path_with_two_readings_is_refused() {
    let dots =
        ["/a/../b", "/a/.", "/%2e%2E/b", "/a/.%2e", "/%252e%252e/", "/a%2F..%2Fb", "/..%3Bx/", "/..%20/", "/%EF%BC%8E"];
    for target in dots {
        assert_refused(parse(&format!("GET {target}"), &[]), ". or ..");
    }
    for (target, cause) in [
        ("/a\\b", "backslash"),
        ("/a%5Cb", "backslash"),
        ("/a%00", "control"),
        ("/%c0%ae%c0%ae/", "UTF-8"),
        ("/%u002e", "isn't an escape"),
        ("/%2525252525", "many times"),
        ("//other.test/a", "//"),
        ("*", "start with /"),
        ("http://other.test/", "start with /"),
        ("/a#b", "escaped"),
        ("/a b", "escaped"),
    ] {
        assert_refused(parse(&format!("GET {target}"), &[]), cause);
    }
    assert_refused(get("/a//b").ensure_plain_path(), "//");
    assert_refused(get("/a;b").ensure_plain_path(), "semicolon");
}

#[test]
fn ordinary_targets_are_kept_byte_for_byte() {
    for target in ["/", "/@acme%2fkit", "/a/.github/x..y", "/compare/a...b", "/caf%C3%A9?q=a+b&u=//x;y", "/100%25"] {
        assert_eq!((get(target).target(), get(target).ensure_plain_path()), (target, Ok(())));
    }
}

#[test]
fn overrides_are_refused() {
    for name in ["X-HTTP-Method-Override", "x_http_method", "X-Method-Override", "X-Original-URL", "X-Rewrite-Url"] {
        assert_refused(parse("GET /", &[(name, "DELETE")]), "overrides");
    }
    for query in ["_method=PUT", "a=1&%5Fmethod=PUT", "a=1;_METHOD=PUT", ".method=PUT", "$httpMethod=PUT"] {
        assert_refused(parse(&format!("GET /?{query}"), &[]), "overrides");
    }
    assert!(parse("GET /?payment_method=card&method=x", &[]).is_ok());
    assert_refused(parse("TRACE /", &[]), "never lent");
    assert_refused(parse("CONNECT /", &[]), "never lent");
    assert_refused(parse("delete /", &[]), "capital");
}

#[test]
fn an_override_in_a_body_is_seen_wherever_the_chunks_divide() {
    let padding = "x".repeat(300);
    for (kind, body, overrides) in [
        ("application/x-www-form-urlencoded", format!("a={padding}&%5fmethod=DELETE"), true),
        ("", "_method=DELETE".to_owned(), true),
        ("", format!("a=_method=1&{padding}_method=2"), false),
        ("multipart/form-data; boundary=b", format!("{padding}; NAME=\"_method\"\r\n\r\nPUT{padding}"), true),
        ("multipart/form-data; boundary=b", "name=\"_methods\"\r\n\r\ndef _method(): pass".to_owned(), false),
        ("", format!("{}_method=DELETE", "+%20".repeat(100)), true),
        ("multipart/mixed; boundary=b", "name=\"_\\method\"\r\n\r\nPUT".to_owned(), true),
        ("multipart/form-data; boundary=b", "name*=utf-8''%5Fmethod\r\n\r\nPUT".to_owned(), true),
        ("application/json", format!(r#"{{"a": "\\", "\u005fmethod"{}: "PUT"}}"#, " ".repeat(300)), true),
        ("application/json", r#"{"a": 1, "_method" : "PUT"}"#.to_owned(), true),
        ("application/json", r#"{"a": "say \"_method\": x", "b": "_method"}"#.to_owned(), false),
    ] {
        for size in [1, 7, 100, 305, 1000] {
            let mut watch = parse("POST /", &[("content-type", kind)]).unwrap().override_watch().unwrap();
            let seen = body.as_bytes().chunks(size).any(|chunk| watch.feed(chunk).is_err());
            assert_eq!(seen, overrides, "{body} in chunks of {size}");
        }
    }
    assert_refused(parse("POST /", &[("content-encoding", "gzip")]), "encoded");
}

#[test]
fn a_deciding_header_comes_once() {
    for name in ["content-type", "content-length", "content-encoding", "host", "x-amz-target"] {
        assert_refused(parse("PUT /", &[(name, "1"), (&name.to_uppercase(), "1")]), "repeated");
    }
    assert_refused(parse("PUT /", &[("content_type", "a/b")]), "repeated");
    assert_refused(parse("PUT /", &[("content-type", "a/b, c/d")]), "two types");
    assert_refused(parse("PUT /", &[("content-length", "1"), ("transfer-encoding", "chunked")]), "both");
    assert_refused(parse("PUT /", &[("a", "1\r\nb: 2")]), "control");
}

#[test]
fn identity_and_hop_by_hop_headers_never_pass() {
    let dropped = ["Host", "Authorization", "Cookie", "Proxy-Authorization", "TE", "Expect", "X-Hop", "Upgrade"];
    let mut headers = dropped.map(|name| (name, "x")).to_vec();
    headers.extend([("Connection", "close, X-Hop"), ("Accept", "*/*"), ("X-Own", "1")]);
    let request = parse("GET /", &headers).unwrap();
    assert_eq!(request.headers().keys().map(|name| name.as_str()).collect::<Vec<_>>(), ["accept", "x-own"]);
    assert_eq!(request.shown_headers().map(|(name, _)| name.as_str()).collect::<Vec<_>>(), ["x-own"]);
    assert!(request.wants_upgrade() && !request.carries_placeholder());
    assert_eq!(request.without_headers(&["X_Own"]).headers().len(), 1);
}

#[test]
fn the_placeholder_is_noticed_and_dropped() {
    for header in [("Private-Token", "lend-placeholder"), ("Authorization", "Basic dTpsZW5kLXBsYWNlaG9sZGVy")] {
        let request = parse("GET /", &[header]).unwrap();
        assert!(request.carries_placeholder() && request.headers().is_empty());
    }
}

#[test]
fn a_head_past_its_limits_is_refused() {
    assert!(parse("GET /", &[("a", "1"); 100]).is_ok());
    assert_refused(parse("GET /", &[("a", "1"); 101]), "100 headers");
    assert_refused(parse("GET /", &[("a", &"x".repeat(64 << 10))]), "64 KiB");
    assert_refused(parse(&format!("GET /{}", "x".repeat(8 << 10)), &[]), "8 KiB");
}

#[test]
fn a_host_has_one_spelling() {
    assert_eq!("API.Test:443".parse::<Host>().unwrap().to_string(), "api.test");
    for host in ["", "a.test.", "u@a.test", "a.test:0", "a.test:+443", "a.test:65536", "a.test/x", "é.test", "a..test"]
    {
        assert!(host.parse::<Host>().is_err(), "{host}");
    }
}
