//! Work that may block or take long, kept off the session's thread.

use std::sync::Arc;

use lend_protocol::refusal::RefusalCode;
use tokio::sync::Semaphore;

use crate::stop::Stop;

/// Runs a few jobs at a time. One that hangs keeps its place, so it can hold up only its own lane.
#[derive(Clone)]
pub struct Lane(Arc<Semaphore>);

impl Lane {
    pub fn new(width: usize) -> Self {
        Self(Arc::new(Semaphore::new(width)))
    }

    pub fn is_busy(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    pub async fn run<T: Send + 'static>(&self, job: impl FnOnce() -> T + Send + 'static) -> Result<T, Stop> {
        let place = self.0.clone().acquire_owned().await;
        let running = tokio::task::spawn_blocking(move || {
            let _until_done = place;
            job()
        });
        running.await.map_err(|_| Stop::new(RefusalCode::Failed, "a step of the request crashed"))
    }
}
