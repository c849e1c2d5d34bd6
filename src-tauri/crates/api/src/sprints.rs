//! Planning, checkpoints and the circuit breaker.

use reprise_core::flow::Agent;
use reprise_core::{
    Cluster, Opinion, Pattern, PieceAction, SprintPhase, SprintState, Summary, Time, Trigger,
};
use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Analysis {
    /// The value of the `breaker` setting. Evidence is kept even while it is off.
    pub enabled: bool,
    pub tripped: bool,
    /// All six patterns.
    pub patterns: Vec<PatternView>,
    /// The tripped ones first, and then those nearest to tripping.
    pub clusters: Vec<Cluster>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct PatternView {
    pub pattern: Pattern,
    pub label: String,
    pub points_to: String,
    /// The count of the pattern's largest cluster.
    pub count: u32,
    pub threshold: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct SprintView {
    pub phase: SprintPhase,
    pub state: SprintState,
    pub started_at: Time,
    pub ended_at: Option<Time>,
    /// A later sprint has been opened.
    pub archived: bool,
}

/// The most urgent of a piece's open checkpoints.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct CheckpointView {
    pub trigger: Trigger,
    pub title: String,
    pub reason: String,
    pub at: Time,
    /// The action that passes the checkpoint, as `resume` also does. `button` is its label.
    pub action: PieceAction,
    pub button: String,
    /// Nothing starts while the checkpoint is open. If false, only the creation of tasks waits.
    pub stops_starts: bool,
    /// `action` takes the piece to Review.
    pub leads_to_review: bool,
    /// The other open checkpoints, which come after this one.
    pub behind: Vec<Trigger>,
    pub summary: Summary,
    /// The clusters that the breaker is tripped on.
    pub breaker: Vec<Cluster>,
}

/// One reviewer's conversation about a task's change.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct TaskReview {
    /// The attempt whose transcript holds the review.
    pub attempt: u32,
    pub agent: Agent,
    pub agent_label: String,
    pub model: Option<String>,
    /// `None` while the review is under way, or if it was abandoned.
    pub opinion: Option<Opinion>,
    #[specta(type = u32)]
    pub cost_usd: f64,
}
