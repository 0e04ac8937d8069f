//! What the fuzz targets share.

#[cfg(not(test))]
#[path = "../../cli/src/remote/hooks/mod.rs"]
pub mod hooks;

use std::path::PathBuf;

pub use lend_protocol::ssh::samples;
pub use lend_protocol::wire::{Reader, Writer};
use tokio::runtime::{Builder, Runtime};

/// Writes a target's seeds where `fuzz/run` keeps its corpus, before the fuzzer reads that.
pub fn plant(seeds: impl IntoIterator<Item = impl AsRef<[u8]>>) {
    let Some(corpus) = std::env::var_os("LEND_FUZZ_CORPUS").map(PathBuf::from) else { return };
    for (index, seed) in seeds.into_iter().enumerate() {
        std::fs::write(corpus.join(format!("seed-{index}")), seed).unwrap();
    }
}

/// Nothing in it can move a terminal's cursor, start a line or turn the text round.
#[track_caller]
pub fn assert_inert(text: &str) {
    let is_active = |c: char| c.is_control() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}');
    assert!(!text.contains(is_active), "{text:?}");
}

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    thread_local! {
        static RUNTIME: Runtime = Builder::new_current_thread().enable_time().build().unwrap();
    }
    RUNTIME.with(|runtime| runtime.block_on(future))
}
