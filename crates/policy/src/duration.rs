//! Durations as the policy and the command line write them.

use std::time::Duration;

use jiff::SignedDuration;

/// Far enough that no timeout is cut short, and near enough to add to any clock.
const LONGEST: SignedDuration = SignedDuration::from_hours(10 * 365 * 24);
pub(crate) const LONGEST_LEASE: Duration = Duration::from_hours(8);

pub fn parse_duration(text: &str) -> Result<Duration, String> {
    // "1,500s" is a second and a half to some, and 25 minutes to others.
    match text.parse::<SignedDuration>().ok().filter(|_| !text.contains(',')) {
        Some(duration) if !duration.is_positive() => Err("a duration must be more than zero".to_owned()),
        Some(duration) if duration > LONGEST => Err("that duration is over ten years".to_owned()),
        Some(duration) => Ok(duration.unsigned_abs()),
        None => Err("expected a duration with its unit, such as 90s, 5m, 1h30m, 1.5h or 250ms".to_owned()),
    }
}

pub fn parse_lease_duration(text: &str) -> Result<Duration, String> {
    match parse_duration(text)? {
        duration if duration > LONGEST_LEASE => Err("a lease lasts 8 hours at most".to_owned()),
        duration => Ok(duration),
    }
}
