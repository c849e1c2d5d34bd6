//! Where a task stands, as it is stored.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::flow::Agent;
use crate::job::{Job, JobId};
use crate::spec::TaskSpec;
use crate::{
    ChangedPath, Cue, Diagnosis, Evidence, Failure, FailureKind, Note, Origin, Resolving, Review,
    Time,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// The number in the names of the task's branch and worktree. Unlike a position, it never changes.
    pub serial: u32,
    pub origin: Origin,
    pub status: TaskStatus,
    /// The slow work that is under way for the task. It is stored before it starts.
    pub job: Option<Job>,
    /// This grows whenever an action taken on an earlier view could mean something else.
    pub revision: u32,
    /// The policy's retries since a person last stepped in.
    pub retries: u32,
    /// How often its conversation has gone to a stand-in since a person last stepped in.
    pub moves: u32,
    /// How often the engine has dealt with each kind of failure by itself.
    pub counters: BTreeMap<FailureKind, u32>,
    pub inbox: Vec<Note>,
    pub wrap_up: Option<WrapUp>,
    /// The changes to protected paths that a person has approved, each as it then stood.
    pub approved: Vec<ChangedPath>,
    pub has_worktree: bool,
    /// This is set once an agent has been in the worktree, and outlasts the worktree's removal.
    pub unlanded: Option<UnlandedWork>,
    /// What the task landed last. A Run Again that changes nothing leaves it standing.
    pub landed: Option<Landed>,
    pub resolving: Option<Resolving>,
    pub review: ReviewState,
    /// Every review so far, oldest first.
    pub reviews: Vec<Review>,
    /// The tasks that this one proposes, until it lands.
    pub proposal: Vec<TaskSpec>,
    /// Each id that this task has proposed, with the id that the new task was given.
    pub children: BTreeMap<String, String>,
    /// What the circuit breaker counts.
    pub evidence: Vec<Evidence>,
    pub cautions: Cautions,
    pub diagnoses_usd: f64,
    /// Why the last Recover, Diagnose or clean did not work.
    pub last_error: Option<String>,
    /// What the sandbox refused the task's last process, as an item for `allow`.
    pub refused: Option<String>,
    /// A person's choice at a retry, which wins over the task's and the flow's.
    pub chosen_agent: Option<Agent>,
    pub chosen_model: Option<String>,
}

/// Work that may be in a task's worktree and is not on the piece's branch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct UnlandedWork {
    /// The snapshot that a lost worktree is rebuilt from.
    pub snapshot: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Landed {
    pub commit: String,
    /// The commit beneath the task's own. `None` if Reprise did not see them land.
    pub before: Option<String>,
    pub by_hand: bool,
}

/// Where a task's change stands with its reviewer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReviewState {
    #[default]
    Unreviewed,
    /// The reviewer has this change, and the task's launches are the reviewer's.
    UnderReview(Vec<ChangedPath>),
    /// The reviewer let this change through. That holds until the work has been sealed again.
    Approved(Vec<ChangedPath>),
}

/// Reasons to take a second look at work that has landed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cautions {
    /// The gate failed once, and then passed on the same work.
    pub passed_second_run: bool,
    /// The files in which the task edited the same lines as `setup`. The task's version lands.
    pub setup_overlaps: Vec<String>,
    /// Says how the CLI's permissions differed from those that Reprise asked for.
    pub other_permissions: Option<String>,
}

impl Progress {
    pub fn has_work(&self) -> bool {
        self.unlanded.is_some()
    }

    /// The snapshot that a lost worktree is rebuilt from.
    pub fn saved(&self) -> Option<&str> {
        self.unlanded.as_ref()?.snapshot.as_deref()
    }

    pub(crate) fn mark_worked_in(&mut self) {
        self.unlanded.get_or_insert_default();
    }

    /// Without work in the worktree there is nothing to rebuild, so the snapshot is not kept.
    pub(crate) fn set_snapshot(&mut self, snapshot: Option<String>) {
        if let (Some(work), Some(snapshot)) = (&mut self.unlanded, snapshot) {
            work.snapshot = Some(snapshot);
        }
    }

    /// Ends a review that is under way. An approval is kept.
    pub(crate) fn leave_review(&mut self) {
        if let ReviewState::UnderReview(_) = self.review {
            self.review = ReviewState::Unreviewed;
        }
    }

    /// The task's place in the landing queue, if it is in the queue.
    pub fn place(&self) -> Option<&QueuePlace> {
        if let TaskStatus::Landing { place, .. } = &self.status { place.as_ref() } else { None }
    }

    /// Whether the task waits for a person, who may be working in its worktree.
    pub fn is_parked(&self) -> bool {
        self.job.is_none()
            && matches!(
                self.status,
                TaskStatus::Failed { .. } | TaskStatus::Blocked(_) | TaskStatus::Stopped { .. }
            )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskStatus {
    /// Waits for its needs, its provider and a free slot.
    Pending(Next),
    /// Waits out a delay. `is_retry` is true for a retry by the policy, and false for a first step.
    Backoff {
        until: Time,
        failure: Failure,
        next: Next,
        is_retry: bool,
    },
    /// Holds a slot. `spawned` is true once the current job has a process.
    Working {
        spawned: bool,
    },
    /// The task gets a place in the landing queue once its work is committed.
    Landing {
        place: Option<QueuePlace>,
        by: LandedBy,
    },
    /// It failed the gate on a tip that fails by itself, which another task is to repair.
    AwaitingGreen {
        failure: Failure,
    },
    Failed {
        failure: Failure,
        fate: Fate,
        /// The tip fails the gate by itself, so the task goes back to the gate when that passes.
        on_red_tip: bool,
        diagnosis: Option<Diagnosis>,
    },
    Blocked(Block),
    /// `unstarted` is set if the piece was stopped before the task started. Resume starts such
    /// tasks.
    Stopped {
        unstarted: Option<Next>,
    },
    Done {
        commit: Option<String>,
        by_hand: bool,
    },
    /// `with_need` is true if it was skipped because of a need, and comes back when that task does.
    Skipped {
        with_need: bool,
    },
}

impl TaskStatus {
    pub(crate) fn failed(failure: Failure, fate: Fate) -> Self {
        Self::Failed { failure, fate, on_red_tip: false, diagnosis: None }
    }

    pub fn diagnosis(&self) -> Option<&Diagnosis> {
        match self {
            Self::Failed { diagnosis, .. } | Self::Blocked(Block { diagnosis, .. }) => {
                diagnosis.as_ref()
            }
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueuePlace {
    /// Lower tickets land first.
    pub ticket: JobId,
    pub change: Vec<ChangedPath>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub failure: Failure,
    /// Set if the work was on its way to land, and can go on from there.
    pub landing: Option<LandedBy>,
    /// The changes that Approve would allow.
    pub protected: Vec<ChangedPath>,
    /// A person has looked at the block and cannot resolve it yet.
    pub acknowledged: bool,
    pub diagnosis: Option<Diagnosis>,
}

/// Who decided that the work should land.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LandedBy {
    Agent,
    /// Land: a person hands the work back, through the gate.
    Operator,
    /// Mark Completed: without the gate.
    Hand,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WrapUp {
    pub note: Note,
    pub at: Time,
    pub by_operator: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    AwaitsPerson,
    /// Its failure holds the provider. It goes on when the hold lifts.
    OnHold,
    PassedOver,
}

/// How a task starts when its turn comes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Next {
    pub cue: Cue,
    /// Goes on in its latest attempt, and in that attempt's conversation if there is one.
    pub same_attempt: bool,
    /// Starts from the piece's tip, after a snapshot of the worktree.
    pub fresh: bool,
    /// Brings the worktree up to the piece's tip first, keeping uncommitted changes.
    pub rebase: bool,
    /// Returns the worktree to how it stood before this launch, after a snapshot.
    pub undo: Option<JobId>,
}

impl Next {
    pub(crate) fn attempt(cue: Cue) -> Self {
        Self { cue, same_attempt: false, fresh: false, rebase: false, undo: None }
    }

    pub(crate) fn launch(cue: Cue) -> Self {
        Self { same_attempt: true, ..Self::attempt(cue) }
    }
}
