//! Plans from other tools, spec files, and checking a piece as it is edited.

use reprise_core::Refusal;
use reprise_core::spec::PieceSpec;
use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct PlanPreview {
    /// The format that was detected: "Kiro plan", "piece file".
    pub format: String,
    pub spec: PieceSpec,
    /// What the file contains but the piece leaves out, with one sentence for each cause.
    pub dropped: Vec<String>,
    /// What the piece contains but the file did not specify.
    pub assumed: Vec<String>,
    /// The parts of each sentence in `dropped`.
    pub dropped_notes: Vec<ImportNote>,
    /// The parts of each sentence in `assumed`.
    pub assumed_notes: Vec<ImportNote>,
    /// The tags of a Task Master file. The one that was read comes first.
    pub tags: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct ImportNote {
    pub cause: String,
    /// What the cause applies to. `None` means the whole plan.
    pub subjects: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct SpecCheck {
    /// The first fault of each task, followed by the first fault of the graph.
    pub faults: Vec<TaskFault>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct TaskFault {
    /// The task's index, from 0.
    pub task: u32,
    /// The piece-file key, such as `needs`, whose value is wrong.
    pub key: String,
    pub refusal: Refusal,
}
