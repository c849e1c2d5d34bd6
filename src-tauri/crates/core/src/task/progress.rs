//! Where a task stands, as it is stored.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::flow::Agent;
use crate::job::{Job, JobId};
use crate::spec::TaskSpec;
use crate::{
    ChangedPath, Cue, Diagnosis, Evidence, Failure, FailureKind, Landing, Note, Origin, Resolving,
    Review, Role, Time,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// Names its branch and worktree. Unlike its position, it never changes.
    pub serial: u32,
    pub phase: Phase,
    /// The slow work that is under way for it. Stored before it starts.
    pub job: Option<Job>,
    /// Grows whenever an action taken on an earlier view could mean something else.
    pub revision: u32,
    /// The policy's retries since a person last stepped in.
    pub retries: u32,
    /// How often the engine has dealt with each cause by itself.
    pub counters: BTreeMap<FailureKind, u32>,
    pub inbox: Vec<Note>,
    pub wrap_up: Option<WrapUp>,
    /// Changes to protected paths that a person has approved, each as it then stood.
    pub approved: Vec<ChangedPath>,
    /// The snapshot that a lost worktree is rebuilt from.
    pub saved: Option<String>,
    /// A person has looked at its block and cannot resolve it yet.
    pub acknowledged: bool,
    pub diagnosis: Option<Diagnosis>,
    pub diagnoses_usd: f64,
    /// Why the last Recover, Diagnose or clean did not work.
    pub mishap: Option<String>,
    /// A person's choice at a retry, which wins over the task's and the flow's.
    pub chosen_agent: Option<Agent>,
    pub chosen_model: Option<String>,
    /// The commit that it last landed, which a Run Again that changes nothing leaves standing.
    #[serde(default)]
    pub landed: Option<String>,
    pub has_worktree: bool,
    /// An agent has been in the worktree, so it may hold work.
    pub has_work: bool,
    #[serde(default)]
    pub origin: Origin,
    /// The tasks that it proposes, until it lands.
    #[serde(default)]
    pub proposal: Vec<TaskSpec>,
    /// Each id that it has proposed, with the id that the task was given.
    #[serde(default)]
    pub children: BTreeMap<String, String>,
    /// The change that is with its reviewer. While there is one, its launches are the reviewer's.
    #[serde(default)]
    pub under_review: Option<Vec<ChangedPath>>,
    /// The change that its reviewer let through, until it is sealed again.
    #[serde(default)]
    pub approval: Option<Vec<ChangedPath>>,
    /// Oldest first.
    #[serde(default)]
    pub reviews: Vec<Review>,
    /// For the circuit breaker.
    #[serde(default)]
    pub evidence: Vec<Evidence>,
    /// The change with which it last joined the landing queue.
    pub queued: Vec<ChangedPath>,
    pub resolving: Option<Resolving>,
    /// It is failed because the tip is red, and goes back to the gate when that turns green.
    pub failed_on_red: bool,
    pub landing: Option<Landing>,
    /// Its gate failed once, and then passed on the same work.
    pub passed_second_run: bool,
    /// What the sandbox refused its last process, as an item for `allow`.
    pub refused: Option<String>,
    /// The files in which it edited the same lines as `setup`, so that its version lands with them.
    pub setup_overlaps: Vec<String>,
}

impl Progress {
    /// It waits for a person, who may have taken its work in hand.
    pub fn is_parked(&self) -> bool {
        self.job.is_none()
            && self.origin.role != Role::Judge
            && matches!(
                self.phase,
                Phase::Failed { .. } | Phase::Blocked(_) | Phase::Stopped { .. }
            )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// Waits for its needs, its provider and a free slot.
    Pending(Next),
    /// `is_retry` if it is the policy's, and not a first step's.
    Backoff {
        until: Time,
        failure: Failure,
        next: Next,
        is_retry: bool,
    },
    /// Holds a slot. `spawned` once its present job has a process.
    Working {
        spawned: bool,
    },
    /// `ticket` is its place in the landing queue, which it joins once its work is committed.
    Landing {
        ticket: Option<JobId>,
        by: Lander,
    },
    /// It failed the gate on a tip that fails by itself, which another task is to repair.
    AwaitingGreen {
        failure: Failure,
    },
    Failed {
        failure: Failure,
        fate: Fate,
    },
    Blocked(Block),
    /// `unstarted` if a stop of the whole piece caught it before its turn. A resume frees those.
    Stopped {
        unstarted: Option<Next>,
    },
    Done {
        commit: Option<String>,
        by_hand: bool,
    },
    /// `with_need` if it was left out on another task's account, and returns when that one does.
    Skipped {
        with_need: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub failure: Failure,
    /// Set if the work was on its way to land, and can go on from there.
    pub landing: Option<Lander>,
    /// What Approve would approve.
    pub protected: Vec<ChangedPath>,
}

/// On whose word work lands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lander {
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
    Caught,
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
}

impl Next {
    pub(crate) fn attempt(cue: Cue) -> Self {
        Self { cue, same_attempt: false, fresh: false, rebase: false }
    }

    pub(crate) fn launch(cue: Cue) -> Self {
        Self { same_attempt: true, ..Self::attempt(cue) }
    }
}
