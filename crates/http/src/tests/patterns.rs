use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{get, parse};
use crate::{HostPattern, Pattern, fits};

#[test]
fn a_rule_admits_exactly_and_a_denial_reads_loosely() {
    for (pattern, path, admits, may_mean) in [
        ("/a/*", "/a/b", true, true),
        ("/a/*", "/a/b/c", false, false),
        ("/a/*", "/a/", false, false),
        ("/a/**", "/a", true, true),
        ("/a/**/z", "/a/b/z/c/z", true, true),
        ("/a/**", "/ab", false, false),
        ("/@acme%2F*", "/@acme%2fkit", true, true),
        ("/p/*/keys", "/p/a%2Fb/keys", true, true),
        ("/user/keys", "/user/%6Beys", true, true),
        ("/user/keys", "/User/KEYS", false, true),
        ("/user/keys", "/user/key%C5%BF", false, true),
        ("/user/keys", "/user/keys/", false, true),
        ("/user/keys/", "/user/keys", false, true),
        ("/user/keys", "/user%2Fkeys", false, true),
        ("/user/keys", "/user/%256Beys", false, true),
        ("/p/a%2Fb", "/p/a/b", false, true),
        ("/admin/**", "/admin%3bx/y", false, true),
        ("/admin/keys", "/admin%20/keys%3Fx", false, true),
        ("/admin/keys", "/admin./%3bx/keys.%20", false, true),
        ("/admin/**", "/admin.json", false, false),
        ("/a/*.", "/a/b", false, false),
    ] {
        let (pattern, request): (Pattern, _) = (pattern.parse().unwrap(), get(path));
        let found = (pattern.admits(request.segments()), pattern.may_mean(request.segments()));
        assert_eq!(found, (admits, may_mean), "{pattern} on {path}");
    }
}

#[test]
fn the_most_specific_host_wins() {
    let owners = ["*.test", "*.a.test", "x.a.test", "x.a.test:8443"].map(|text| [text.parse::<HostPattern>().unwrap()]);
    let owner = |host: &str| HostPattern::owner(&host.parse().unwrap(), owners.iter().map(|one| one.as_slice()));
    let found = ["a.test", "z.y.a.test", "x.a.test", "x.a.test:8443", "y.a.test:8443", "test", "atest"].map(owner);
    assert_eq!(found, [Some(0), Some(1), Some(2), Some(3), None, None, None]);
}

fn fits_by_definition(pattern: &[u8], text: &[u8]) -> bool {
    match pattern.split_first() {
        None => text.is_empty(),
        Some((b'*', rest)) => (0..=text.len()).any(|taken| fits_by_definition(rest, &text[taken..])),
        Some((first, rest)) => text.first() == Some(first) && fits_by_definition(rest, &text[1..]),
    }
}

fn text_of(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 0..8).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 2000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn wildcards_fit_as_defined(pattern in text_of(&["a", "b", "*"]), text in text_of(&["a", "b"])) {
        prop_assert_eq!(fits(&pattern, &text), fits_by_definition(pattern.as_bytes(), text.as_bytes()));
    }

    #[test]
    fn a_pattern_that_covers_another_admits_all_that_it_does(
        wide in text_of(&["/a", "/*", "/**", "/a*"]),
        narrow in text_of(&["/a", "/b", "/*", "/**", "/a*"]),
        path in text_of(&["/a", "/b", "/ab"]),
    ) {
        let [wide, narrow] = [wide, narrow].map(|text| format!("/x{text}").parse::<Pattern>().unwrap());
        let request = get(&format!("/x{path}"));
        prop_assert!(wide.covers(&wide));
        prop_assert!(!wide.covers(&narrow) || !narrow.admits(request.segments()) || wide.admits(request.segments()));
    }

    #[test]
    fn a_denial_sees_every_path_that_a_lenient_server_routes_to_it(
        rest in text_of(&["/", "%2F", "%2f", "keys", "KEYS", "%6Beys", "x", ".", "%2e", ";"]),
    ) {
        let Ok(request) = parse(&format!("GET /user{rest}"), &[]) else { return Ok(()) };
        let mut routed = Vec::new();
        let decoded = percent_encoding::percent_decode_str(request.path()).decode_utf8_lossy().to_lowercase();
        for segment in decoded.split('/').map(|segment| segment.split(';').next().unwrap()) {
            match segment {
                "" | "." => {}
                ".." => drop(routed.pop()),
                name => routed.push(name),
            }
        }
        if request.ensure_plain_path().is_ok() && routed == ["user", "keys"] {
            prop_assert!("/user/keys".parse::<Pattern>().unwrap().may_mean(request.segments()));
        }
    }
}
