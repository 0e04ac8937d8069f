mod bindings;
mod keys;
mod management;
mod signing;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use super::samples;
use crate::wire::Writer;

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(22), failure_persistence: None, ..Config::default() }
}

/// The bytes with one of them changed, cut short or with one added.
fn damaged(bytes: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    (0..3, any::<Index>(), 1..=u8::MAX).prop_map(move |(kind, place, change)| {
        let (mut bytes, place) = (bytes.clone(), place.index(bytes.len()));
        match kind {
            0 => bytes[place] ^= change,
            1 => bytes.truncate(place),
            _ => bytes.push(change),
        }
        bytes
    })
}
