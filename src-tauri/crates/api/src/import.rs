//! Plans from other tools, spec files, and checking a piece as it is edited.

use reprise_core::Refusal;
use reprise_core::spec::PieceSpec;
use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct PlanPreview {
    /// What the file was taken for: "Kiro plan", "piece file".
    pub format: String,
    pub spec: PieceSpec,
    /// What the file says and the piece does not, a sentence for each cause.
    pub dropped: Vec<String>,
    /// What the piece says and the file does not.
    pub assumed: Vec<String>,
    /// Task Master's tags, the one that was read first.
    pub tags: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct SpecCheck {
    /// The first of each task, and then the first of the graph.
    pub faults: Vec<TaskFault>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct TaskFault {
    /// Its index, from 0.
    pub task: u32,
    /// The key of the task that is at fault.
    pub key: String,
    pub refusal: Refusal,
}
