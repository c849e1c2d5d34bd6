//! Passes news of live launches' output to the clients. It changes nothing that is stored, and comes
//! so often that it does not wake the loop.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use reprise_api::Change;
use reprise_core::JobRef;
use tokio::sync::broadcast;

#[derive(Clone)]
pub struct LiveOutput {
    feed: broadcast::Sender<Change>,
    /// What each live agent is doing.
    stages: Arc<Mutex<HashMap<JobRef, String>>>,
}

impl LiveOutput {
    pub fn new(feed: broadcast::Sender<Change>) -> Self {
        Self { feed, stages: Arc::default() }
    }

    pub fn note(&self, job: JobRef, stage: Option<String>) {
        let change = job.task.clone().map(|task| Change::Transcript { piece: job.piece, task });
        self.stages.lock().extend(stage.map(|stage| (job, stage)));
        // This fails only if no client watches.
        let _ = change.map(|change| self.feed.send(change));
    }

    pub fn stage(&self, job: &JobRef) -> Option<String> {
        self.stages.lock().get(job).cloned()
    }

    pub fn forget(&self, job: &JobRef) {
        self.stages.lock().remove(job);
    }
}
