//! A piece's way from a goal to Review: its sprints, plans and checkpoints, and how it ended.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::spec::TaskSpec;
use crate::{Time, Verdict};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Type,
)]
#[serde(rename_all = "snake_case")]
pub enum SprintPhase {
    Spec,
    Architecture,
    Plan,
    Build,
    Integrate,
}

impl SprintPhase {
    pub const ALL: [Self; 5] =
        [Self::Spec, Self::Architecture, Self::Plan, Self::Build, Self::Integrate];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Spec => "spec",
            Self::Architecture => "architecture",
            Self::Plan => "plan",
            Self::Build => "build",
            Self::Integrate => "integrate",
        }
    }

    pub const fn label(self) -> &'static str {
        match self {
            Self::Spec => "Spec",
            Self::Architecture => "Architecture",
            Self::Plan => "Plan",
            Self::Build => "Build",
            Self::Integrate => "Integrate",
        }
    }
}

/// The part of a piece's record that sprints, checkpoints and Review keep.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lifecycle {
    /// The piece came with a goal or a spec file, and no tasks.
    pub planned: bool,
    /// Oldest first. The last is the present one.
    pub sprints: Vec<Sprint>,
    /// The open checkpoints, the most urgent first.
    pub checkpoints: Vec<Checkpoint>,
    pub deadline: Option<Deadline>,
    /// The clusters of evidence that the tripped breaker points to.
    pub tripped: Vec<crate::Signature>,
    /// A person went on to Review, so no further sprint opens until they set work going.
    pub cut_short: bool,
    /// Work has changed since the last verdict was asked for.
    pub verdict_due: bool,
    pub verdict: Option<Verdict>,
    /// The commit of the base that Update from Base last brought in.
    pub synced: Option<String>,
    pub conclusion: Option<Concluded>,
    /// The pull request is kept when the piece reopens, so that a later `pr` updates the same one.
    pub pull_request: Option<PullRequest>,
    /// `None` unless the forge has named that pull request. It stays when that is merged or closed.
    pub following: Option<crate::Following>,
}

impl Lifecycle {
    pub fn sprint(&self) -> Option<&Sprint> {
        self.sprints.last()
    }

    pub fn state_of(&self, sprint: &Sprint) -> SprintState {
        match sprint.end {
            Some(SprintEnd { aborted: true, .. }) => SprintState::Aborted,
            Some(_) => SprintState::Completed,
            None if self.checkpoints.is_empty() => SprintState::InProgress,
            None => SprintState::Checkpoint,
        }
    }

    pub(crate) fn has_open_sprint(&self) -> bool {
        self.sprint().is_some_and(|sprint| sprint.end.is_none())
    }

    pub(crate) fn abort_sprint(&mut self, now: Time) {
        if let Some(sprint) = self.sprints.last_mut().filter(|it| it.end.is_none()) {
            sprint.end = Some(SprintEnd { at: now, aborted: true });
        }
    }

    pub fn waits_at(&self, trigger: Trigger) -> bool {
        self.checkpoints.iter().any(|checkpoint| checkpoint.trigger == trigger)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sprint {
    pub phase: SprintPhase,
    pub started_at: Time,
    /// `None` while it is open, which only the last can be.
    pub end: Option<SprintEnd>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SprintEnd {
    pub at: Time,
    pub aborted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum SprintState {
    InProgress,
    Checkpoint,
    Completed,
    /// Its piece was closed or reset first.
    Aborted,
}

impl SprintState {
    pub fn name(self) -> &'static str {
        match self {
            Self::InProgress => "in_progress",
            Self::Checkpoint => "checkpoint",
            Self::Completed => "completed",
            Self::Aborted => "aborted",
        }
    }
}

/// The tasks that agents have proposed for a piece.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Planning {
    /// Oldest first. At most the last is still `proposed`.
    pub plans: Vec<Plan>,
    /// Approved tasks that wait for their sprint.
    pub backlog: Vec<Proposed>,
}

impl Planning {
    pub fn open_plan(&self) -> Option<&Plan> {
        self.plans.last().filter(|plan| plan.state == PlanState::Proposed)
    }

    pub(crate) fn open_plan_mut(&mut self) -> Option<&mut Plan> {
        self.plans.last_mut().filter(|plan| plan.state == PlanState::Proposed)
    }
}

/// Tasks that agents have proposed, and what became of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Plan {
    pub state: PlanState,
    pub proposed_at: Time,
    /// The ids of the tasks that proposed it.
    pub authors: Vec<String>,
    pub tasks: Vec<Proposed>,
    /// What a person said when they asked for another.
    pub feedback: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum PlanState {
    Proposed,
    Approved,
    Superseded,
    /// A person went on to Review, or closed the piece, without it.
    Dropped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Proposed {
    pub task: TaskSpec,
    pub phase: SprintPhase,
    /// The task that proposed it.
    pub parent: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub trigger: Trigger,
    pub at: Time,
}

/// The most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    CircuitBreaker,
    Deadline,
    Manual,
    PlanningComplete,
    SprintComplete,
    ManyToOneReady,
}

impl Trigger {
    pub fn title(self) -> &'static str {
        match self {
            Self::CircuitBreaker => "The circuit breaker tripped",
            Self::Deadline => "The deadline has passed",
            Self::Manual => "Held at your checkpoint",
            Self::PlanningComplete => "A plan waits for your approval",
            Self::SprintComplete => "The build sprint is over",
            Self::ManyToOneReady => "Ready to integrate",
        }
    }

    /// Whether no task starts at this checkpoint. At the others, only the creation of tasks waits.
    pub fn stops_starts(self) -> bool {
        !matches!(self, Self::PlanningComplete | Self::ManyToOneReady)
    }

    /// One of the two steps from a finished build sprint to the integrate sprint.
    pub(crate) fn leads_to_integrate(self) -> bool {
        matches!(self, Self::SprintComplete | Self::ManyToOneReady)
    }

    /// Whether the checkpoint interrupts the piece, rather than being a planned step. `auto_resume`
    /// passes none of these.
    pub(crate) fn interrupts(self) -> bool {
        matches!(self, Self::CircuitBreaker | Self::Deadline | Self::Manual)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Deadline {
    /// The setting that it was worked out from.
    pub setting: String,
    /// `None` once it has passed.
    pub at: Option<Time>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Concluded {
    pub how: Conclusion,
    /// The person waived a required run of the gate.
    pub skipped_gate: bool,
    /// `None` if an earlier release recorded the conclusion.
    pub at: Option<Time>,
    /// When the refs whose work had landed were removed.
    pub pruned_at: Option<Time>,
}

/// How a piece left Review.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "how", rename_all = "snake_case")]
pub enum Conclusion {
    Merged { into: String },
    Sent { pull_request: PullRequest },
    Closed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct PullRequest {
    pub remote: String,
    /// The branch that it asks to be merged into.
    pub target: String,
    /// Its page, or the compare page. `None` for a remote that has no web site.
    pub url: Option<String>,
    /// False if the branch was only pushed, or if its pull request has since been merged or closed.
    pub opened: bool,
    /// What `gh` or `glab` could not do at the last push.
    pub problem: Option<String>,
}

impl Concluded {
    pub(crate) fn new(how: Conclusion, skipped_gate: bool, at: Time) -> Self {
        Self { how, skipped_gate, at: Some(at), pruned_at: None }
    }
}
