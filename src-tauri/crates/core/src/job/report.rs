//! What comes back from a job, while it runs and when it ends.

use serde::{Deserialize, Serialize};

use super::JobResult;
use crate::screening::Suspect;
use crate::{AgentReport, ChangedPath, Diagnosis, Failure, LaunchEnding, Snapshot, Time};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "one passes for each step, and none is kept")]
pub enum JobReport {
    /// The job goes on.
    Update(JobUpdate),
    Finished(JobResult),
    Failed(Failure),
}

impl JobReport {
    pub fn is_final(&self) -> bool {
        !matches!(self, Self::Update(_))
    }

    /// Whether the job failed because the host ran out of processes or file descriptors.
    pub fn is_shortage(&self) -> bool {
        self.failure().is_some_and(|failure| failure.is(crate::FailureKind::OutOfResources))
    }

    /// The failure of the job, or of its launch.
    pub fn failure(&self) -> Option<&Failure> {
        match self {
            Self::Failed(failure)
            | Self::Finished(JobResult::Launch(LaunchResult::Ended {
                ending: LaunchEnding { outcome: crate::Outcome::Failed(failure), .. },
                ..
            })) => Some(failure),
            _ => None,
        }
    }
}

/// How a job that may run `setup` or the gate ended, if it did not fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Completion {
    Done,
    /// A shutdown ended its process, which says nothing about the work.
    Interrupted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "one passes for each launch, and none is kept")]
pub enum LaunchResult {
    Ended {
        ending: LaunchEnding,
        snapshot: Option<Snapshot>,
    },
    /// Nothing was launched, because a pause came first.
    HeldBack,
    /// Nothing was launched, because another account would have paid since the engine restarted.
    AccountChanged {
        reason: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Merged {
    /// The paths that git could not merge. If there are any, the merge is left under way.
    pub conflicts: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HandedOff {
    pub note: String,
    /// What a wrap-up failed to do. The engine then writes the note itself.
    pub shortfall: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sealed {
    /// What the task's commits change, compared with its base.
    pub changed: Vec<ChangedPath>,
    /// The files in which the task and `setup` edited the same lines.
    pub setup_overlaps: Vec<String>,
    pub suspects: Vec<Suspect>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RebaseResult {
    /// The task's commits now end in `commit`, on top of `tip`.
    Rebased(super::LandOrder),
    /// The work, which builds on `base`, does not go onto the tip. Both have changed `paths`.
    Conflicted { failure: Failure, base: String, paths: Vec<String> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LandResult {
    Landed,
    TipMoved,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cleaned {
    pub snapshot: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnosed {
    pub advice: Result<Diagnosis, String>,
    pub cost_usd: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckedOut {
    /// The commit that the run asked for.
    pub commit: String,
    /// For each task of a batch after the first, where its commits end. `None` if it is left out.
    pub stacked: Vec<Option<String>>,
    pub needs_setup: bool,
    pub is_fresh: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Opened {
    pub base_name: String,
    pub base_commit: String,
}

/// A fact about a job's live process that affects a decision. Each may arrive more than once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum JobUpdate {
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
    /// It is silent, and cannot be interrupted as stalled. `None` when that is over.
    Unresponsive(Option<Time>),
    /// Weak signs of a loop. `None` when they have passed.
    Warning(Option<String>),
    /// The agent is in a loop.
    Looping {
        seen: String,
    },
    /// The process has survived every signal of a graceful stop.
    IgnoresStop,
    /// The output shows that the sandbox refused this item, which `allow` could open.
    Refused(String),
    /// The job cannot get to its Pod. `None` when it has.
    RunnerWait(Option<crate::RunnerWait>),
}
