//! What a task's last job saw of its worktree. A look at a large one is slow, so a job that follows
//! at once does not repeat it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use reprise_git::Status;

use crate::workspace::lock;

pub enum Seen {
    AfterLaunch(Status),
    Sealed,
}

#[derive(Default)]
pub struct LastSeen(Mutex<HashMap<PathBuf, Seen>>);

impl LastSeen {
    pub fn keep(&self, worktree: &Path, seen: Seen) {
        lock(&self.0).insert(worktree.to_owned(), seen);
    }

    /// Every job calls this, so that none gets what an older one saw.
    pub fn take(&self, worktree: &Path) -> Option<Seen> {
        lock(&self.0).remove(worktree)
    }
}
