//! Slow work that the core orders and the engine carries out, and what comes back of it.

use serde::{Deserialize, Serialize};

use crate::task::Next;
use crate::{Cue, Ending, Failure, PieceId, Snapshot};

/// Unique in its piece, and greater than every earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct JobId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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
    /// Set once the operator has asked it to stop: what the task then becomes.
    pub stop: Option<AfterStop>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AfterStop {
    Stopped,
    Skipped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    /// Make the worktree and run `setup`, unless that is done.
    Prepare(Next),
    /// Run the agent or the command, then snapshot the worktree.
    Launch {
        cue: Cue,
        resume: Option<String>,
    },
    /// Commit the leftovers, and see whether there is work to land.
    Seal {
        denied: Vec<String>,
    },
    Rebase,
    Gate {
        tip: String,
        commit: String,
        rerun: bool,
    },
    Land {
        tip: String,
        commit: String,
    },
    /// Remove the worktree if it is clean and landed.
    Tidy,
    /// Run `setup` and the gate on the untouched base.
    CheckBase,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Report {
    /// The job's process runs. The job goes on.
    Spawned {
        pid: Option<u32>,
    },
    /// The model has replied. The job goes on.
    Answered,
    /// The worktree is prepared, the gate passed, the commit landed or the worktree is gone.
    Succeeded,
    Failed(Failure),
    /// A shutdown ended `setup` or the gate, which says nothing about the work.
    Interrupted,
    Ended {
        ending: Ending,
        snapshot: Option<Snapshot>,
    },
    /// Nothing was launched: after a restart, another account would have paid.
    AccountChanged {
        reason: String,
    },
    Sealed {
        empty: bool,
    },
    Rebased {
        tip: String,
        commit: String,
    },
    TipMoved,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Carry the job out, unless that is under way.
    Run(JobRef),
    /// Ask its process to stop, or keep it from starting.
    Stop(JobRef),
}
