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
    let (mut pattern, mut host) = (pattern.as_bytes(), host.as_bytes());
    // Only the latest star ever needs to take more, which keeps the time quadratic at worst.
    let mut after_star: Option<(&[u8], &[u8])> = None;
    loop {
        (pattern, host) = match (pattern, host, after_star) {
            ([], [], _) => return true,
            ([b'*', rest @ ..], _, _) => *after_star.insert((rest, host)),
            ([wanted, rest @ ..], [found, left @ ..], _) if *wanted == b'?' || wanted.eq_ignore_ascii_case(found) => {
                (rest, left)
            }
            (_, _, Some((rest, [_, left @ ..]))) => *after_star.insert((rest, left)),
            _ => return false,
        };
    }
}
