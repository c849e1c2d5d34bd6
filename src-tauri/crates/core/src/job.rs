//! Slow work that the core orders and the engine carries out, and what comes back of it.

use serde::{Deserialize, Serialize};

use crate::task::Next;
use crate::{
    AgentReport, ChangedPath, Cue, Diagnosis, Ending, Failure, Note, PieceId, Snapshot, Time,
};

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
    /// Set once it has been asked to stop: what the task then becomes.
    pub stop: Option<AfterStop>,
    /// The operator pressed Force Quit.
    pub force: bool,
    pub signs: LiveSigns,
}

/// What has been seen of a live launch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LiveSigns {
    /// An estimate by its tokens.
    pub spent_usd: f64,
    #[serde(default)]
    pub spent_tokens: u64,
    /// Set while it has been without output for `stall_after`.
    pub silent_since: Option<Time>,
    /// Weak signs of a loop.
    pub warning: Option<String>,
    pub ignores_stop: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AfterStop {
    /// Interrupted, not failed: it resumes warm when the piece does.
    Requeued,
    Failed(Failure),
    Stopped,
    Skipped,
}

impl AfterStop {
    /// The operator's intent wins over the engine's, and a skip over a stop.
    pub(crate) fn rank(&self) -> u8 {
        match self {
            Self::Requeued | Self::Failed(_) => 0,
            Self::Stopped => 1,
            Self::Skipped => 2,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    /// Make or rebuild the worktree and run `setup`, unless that is done.
    Prepare(Next),
    /// Merge this commit of the base into the worktree, unless that is done or under way.
    Merge {
        commit: String,
        cue: Cue,
    },
    /// Run the agent or the command, then snapshot the worktree.
    Launch(LaunchOrder),
    /// Look at what the conversation left, and write the note for the next.
    Handoff(HandoffOrder),
    /// Commit the leftovers, and see whether there is work to land.
    Seal {
        denied: Vec<String>,
    },
    Rebase,
    /// Move the branch. The first task of a batch does so for all of it.
    Land {
        tip: String,
        commit: String,
    },
    /// Remove the worktree if it is clean and landed.
    Tidy(Option<Stacked>),
    /// Snapshot the worktree and remove it.
    Clean,
    /// Make the worktree sound, rebuilding it if it is lost.
    Recover,
    Diagnose,
    /// Bring the gate's checkout to the commit of the piece's [`crate::Run`], and stack its batch.
    CheckOut,
    /// Run `setup` in the gate's checkout.
    Setup,
    Gate,
    RemoveCheckout,
}

/// The commits `before..commit` are copies of a task's own, which were made in the gate's checkout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stacked {
    pub before: String,
    pub commit: String,
}

impl Work {
    /// It is done beside a task that rests, which cannot start until it is over.
    pub fn is_aside(&self) -> bool {
        matches!(self, Self::Tidy(_) | Self::Clean | Self::Recover | Self::Diagnose)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LaunchOrder {
    pub cue: Cue,
    pub resume: Option<String>,
    /// The inbox as it stood. These go into the prompt; later ones are posted to the live launch.
    pub notes: Vec<Note>,
    pub allowance: Option<Allowance>,
    /// What it may use, if its CLI reports no cost. The core stops it there.
    #[serde(default)]
    pub tokens: Option<u64>,
}

/// What one launch may spend.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Allowance {
    pub usd: f64,
    /// It is what the piece had left, rather than the task.
    pub of_piece: bool,
    /// The cap that it was taken from, which may change while the launch runs.
    pub cap_usd: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HandoffOrder {
    pub cause: Failure,
    /// For a wrap-up: a real commit is owed from this time on.
    pub commit_since: Option<Time>,
    /// The agent's own closing note, if it got to write one.
    pub words: Option<String>,
    /// The task is then stopped, and no new conversation starts.
    pub by_operator: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(
    clippy::large_enum_variant,
    reason = "one passes for each step of a task, and none is kept"
)]
pub enum Report {
    /// The job goes on.
    Sign(Sign),
    /// The worktree is prepared or recovered, the gate passed, the commit landed or the worktree is gone.
    Succeeded,
    Failed(Failure),
    /// A shutdown ended `setup` or the gate, or a pause kept a launch from starting. Neither says
    /// anything about the work.
    Interrupted,
    Ended {
        ending: Ending,
        snapshot: Option<Snapshot>,
    },
    /// Nothing was launched: after a restart, another account would have paid.
    AccountChanged {
        reason: String,
    },
    /// `shortfall` says why a wrap-up did not do what it owed, so that the note is the engine's.
    HandedOff {
        note: String,
        shortfall: Option<String>,
    },
    /// The paths that git could not merge, if any. The merge is then left under way.
    Merged {
        conflicts: Vec<String>,
    },
    /// Against the task's base.
    Sealed {
        changed: Vec<ChangedPath>,
        /// The files in which the task and `setup` edited the same lines.
        setup_overlaps: Vec<String>,
        suspects: Vec<crate::screening::Suspect>,
    },
    Rebased {
        tip: String,
        commit: String,
    },
    /// The work, which builds on `base`, does not go onto the tip. Both have changed `paths`.
    Conflicted {
        failure: Failure,
        base: String,
        paths: Vec<String>,
    },
    CheckedOut {
        /// What the run asked for.
        commit: String,
        /// For each task of a batch after the first, where its commits end. `None` if it is left out.
        stacked: Vec<Option<String>>,
        needs_setup: bool,
        is_fresh: bool,
    },
    TipMoved,
    Cleaned {
        snapshot: Option<String>,
    },
    Diagnosed {
        advice: Result<Diagnosis, String>,
        cost_usd: f64,
    },
}

/// A fact about a job's live process that affects a decision. Each may arrive more than once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Sign {
    Spawned {
        pid: Option<u32>,
    },
    /// The model has replied for the first time.
    Answered,
    /// The note of this id has reached the model.
    Received(u32),
    /// This launch's cost so far.
    Spent {
        usd: f64,
    },
    /// This launch's tokens so far, from a CLI that reports no cost.
    Counted {
        tokens: u64,
    },
    /// A decision or an anomaly, through `reprise report`.
    Reported(AgentReport),
    /// `None` when output has come again.
    Silent {
        since: Option<Time>,
    },
    /// Weak signs of a loop. `None` when they have passed.
    Warning(Option<String>),
    /// It is going in circles.
    Looping {
        seen: String,
    },
    /// It has outlived every signal of a graceful stop.
    IgnoresStop,
    /// Its output shows that the sandbox refused this, which is an item for `allow`.
    Refused(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Carry the job out, unless that is under way.
    Run(JobRef),
    /// Ask its process to stop, or keep it from starting.
    Stop(JobRef),
    /// End its process at once. Only the operator's Force Quit leads to this.
    Kill(JobRef),
    /// Pass on to the live launch the notes that came after its prompt. A note is posted only once.
    Post(JobRef),
}
