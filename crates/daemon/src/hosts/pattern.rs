//! OpenSSH's host patterns: `*` and `?`, and `!` to leave hosts out. Case doesn't matter.

/// Whether a pattern matches, and no negated one does.
pub fn matches_patterns<'a>(patterns: impl IntoIterator<Item = &'a str>, host: &str) -> bool {
    let mut is_listed = false;
    for pattern in patterns {
        match pattern.strip_prefix('!') {
            Some(negated) if matches_pattern(negated, host) => return false,
            Some(_) => {}
            None => is_listed = is_listed || matches_pattern(pattern, host),
        }
    }
    is_listed
}

pub(super) fn matches_pattern(pattern: &str, host: &str) -> bool {
    wildmatch::WildMatch::new(&pattern.to_ascii_lowercase()).matches(&host.to_ascii_lowercase())
}
