//! Slow work that the core orders and the engine carries out, and what comes back of it.

mod report;
mod work;

use serde::{Deserialize, Serialize};

pub use self::report::*;
pub use self::work::*;
use crate::{Failure, PieceId, Time};

/// Unique in its piece, and greater than every earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct JobId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct JobRef {
    pub piece: PieceId,
    /// `None` for the piece's own job.
    pub task: Option<String>,
    pub id: JobId,
}

/// Every job may be carried out again after a restart, with no second effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub id: JobId,
    pub work: Work,
    pub pid: Option<u32>,
    /// What the task becomes when the job ends. It is set once the job has been asked to stop.
    pub stop: Option<AfterStop>,
    /// The operator pressed Force Quit.
    pub force: bool,
    pub stats: LiveStats,
}

/// What has been seen of a live launch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LiveStats {
    /// The cost so far, estimated from the tokens.
    pub spent_usd: f64,
    pub spent_tokens: u64,
    /// Set while it has been without output for `stall_after`.
    pub silent_since: Option<Time>,
    /// Set while it is silent, and Reprise cannot tell whether it hangs or is at work.
    pub unresponsive_since: Option<Time>,
    /// Weak signs of a loop.
    pub warning: Option<String>,
    pub ignores_stop: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AfterStop {
    /// The task has not failed, and resumes its conversation when the piece resumes.
    Requeued,
    Failed(Failure),
    Stopped,
    Skipped,
}

impl AfterStop {
    pub(crate) fn is_operators(&self) -> bool {
        matches!(self, Self::Stopped | Self::Skipped)
    }

    /// Which of two stops wins: a person's over the engine's, and a skip over a stop.
    pub(crate) fn rank(&self) -> u8 {
        match self {
            Self::Requeued | Self::Failed(_) => 0,
            Self::Stopped => 1,
            Self::Skipped => 2,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Carry the job out, unless that is under way.
    Run(JobRef),
    /// Ask its process to stop, or keep it from starting.
    Stop(JobRef),
    /// End its process at once. Only the operator's Force Quit leads to this.
    Kill(JobRef),
    /// Send the live launch the notes that came after its prompt. Each note is sent only once.
    SendNotes(JobRef),
}
