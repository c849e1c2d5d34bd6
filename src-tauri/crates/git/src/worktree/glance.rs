//! What one step saw of a worktree, so that the step which follows at once need not look again.
//!
//! It is never stored. After a wait or a restart anyone may have been at the worktree.

use std::sync::{Arc, Mutex, PoisonError};

use super::Worktree;
use super::hidden::Hidden;
use super::index::Staged;
use super::status::Status;
use crate::config::Config;

#[derive(Debug)]
pub struct Glance(Seen);

#[derive(Debug)]
enum Seen {
    Finished(Finished),
    /// Nothing but residue lies on this commit.
    CleanAt(String),
}

/// The worktree as a snapshot found it.
#[derive(Debug)]
pub struct Look {
    pub status: Status,
    pub staged: Option<Staged>,
    pub hidden: Vec<Hidden>,
}

/// The worktree as a launch left it, with all that sealing would ask.
#[derive(Debug)]
pub struct Finished {
    pub look: Look,
    pub config: Config,
}

/// A handle's own glance never serves its later calls, between which time may pass.
#[derive(Clone, Debug, Default)]
pub struct Glances {
    given: Slot,
    left: Slot,
}

type Slot = Arc<Mutex<Option<Seen>>>;

impl Worktree {
    /// `glance` is of this worktree, from a step that has only just ended.
    #[must_use]
    pub fn after(self, glance: Option<Glance>) -> Self {
        let given = Arc::new(Mutex::new(glance.map(|glance| glance.0)));
        Self { glances: Glances { given, left: Slot::default() }, ..self }
    }

    /// What the last call on this handle, or on a clone of it, saw.
    pub fn take_glance(&self) -> Option<Glance> {
        swap(&self.glances.left, None).map(Glance)
    }
}

impl Glances {
    pub fn leave_finished(&self, finished: Finished) {
        swap(&self.left, Some(Seen::Finished(finished)));
    }

    pub fn leave_clean_at(&self, commit: &str) {
        swap(&self.left, Some(Seen::CleanAt(commit.to_owned())));
    }

    pub fn take_finished(&self) -> Option<Finished> {
        match swap(&self.given, None)? {
            Seen::Finished(finished) => Some(finished),
            Seen::CleanAt(_) => None,
        }
    }

    pub fn shows_clean_at(&self, commit: &str) -> bool {
        matches!(swap(&self.given, None), Some(Seen::CleanAt(seen)) if seen == commit)
    }
}

fn swap(slot: &Slot, seen: Option<Seen>) -> Option<Seen> {
    std::mem::replace(&mut slot.lock().unwrap_or_else(PoisonError::into_inner), seen)
}
