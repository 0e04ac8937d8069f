//! Allowed and refused requests over time.

use jiff::Timestamp;
use lend_protocol::record::Record;
use serde::Serialize;
use ts_rs::TS;

use super::recent::requests_in;

const MAX_BARS: i64 = 48;
/// A few records in one wide bar would show nothing of when they came.
const MIN_BARS: i64 = 24;
const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
const ROUND_WIDTHS: [i64; 8] = [MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY];

#[derive(Debug, Default, Serialize, TS)]
pub struct Chart {
    #[ts(type = "number")]
    bar_seconds: i64,
    /// Oldest first.
    bars: Vec<Bar>,
}

#[derive(Debug, Serialize, TS)]
pub struct Bar {
    #[ts(type = "string")]
    start: Timestamp,
    allowed: usize,
    refused: usize,
}

impl Chart {
    /// Bars start on round times of the zone that is `utc_offset` seconds ahead.
    pub fn of(records: &[&Record], utc_offset: i32) -> Self {
        let local = |record: &&Record| record.started.as_second() + i64::from(utc_offset);
        let (Some(first), Some(last)) = (records.iter().map(local).min(), records.iter().map(local).max()) else {
            return Self::default();
        };
        let least = (last - first) / (MAX_BARS - 1) + 1;
        let width = ROUND_WIDTHS.into_iter().find(|&width| width >= least).unwrap_or((least / DAY + 1) * DAY);
        let last_bar = last.div_euclid(width);
        let first_bar = first.div_euclid(width).min(last_bar - MIN_BARS + 1);

        let start = |bar: i64| Timestamp::from_second(bar * width - i64::from(utc_offset)).unwrap_or(Timestamp::MIN);
        let mut bars: Vec<Bar> =
            (first_bar..=last_bar).map(|bar| Bar { start: start(bar), allowed: 0, refused: 0 }).collect();
        for record in records {
            let bar = &mut bars[(local(record).div_euclid(width) - first_bar) as usize];
            *if record.allowed_by.is_some() { &mut bar.allowed } else { &mut bar.refused } += requests_in(record);
        }
        Self { bar_seconds: width, bars }
    }
}

#[cfg(test)]
mod tests {
    use lend_protocol::refusal::RefusalCode::NotAllowed;

    use super::*;
    use crate::history::samples::{allowed, at, refused};

    #[test]
    fn requests_are_counted_in_bars_that_start_at_local_midnight() {
        let flood = Record { count: Some(40), ..refused("b", 130 * DAY, NotAllowed) };
        let chart = Chart::of(&[&allowed("a", 100 * DAY), &flood, &allowed("c", 130 * DAY + 5)], 2 * 3600);
        assert_eq!((chart.bar_seconds, chart.bars.len()), (DAY, 31));
        assert_eq!((chart.bars[0].start, chart.bars[0].allowed), (at(100 * DAY - 2 * HOUR), 1));
        assert_eq!((chart.bars[30].allowed, chart.bars[30].refused), (1, 40));
    }

    #[test]
    fn any_span_of_time_fits() {
        let extremes = (Timestamp::MIN.as_second(), Timestamp::MAX.as_second());
        for (first, last) in [(0, 0), (59, 47 * MINUTE + 58), (-5, 9 * DAY), extremes] {
            let bars = Chart::of(&[&allowed("a", first), &allowed("b", last)], -3600).bars;
            assert!((MIN_BARS..=MAX_BARS).contains(&(bars.len() as i64)), "{first}..{last}: {}", bars.len());
            assert_eq!(bars.iter().map(|bar| bar.allowed).sum::<usize>(), 2);
        }
    }
}
