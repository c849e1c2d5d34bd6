//! Attempts and waits over time.

use reprise_core::Time;
use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Timeline {
    /// The piece's own first, and then its tasks in their order. One with nothing to show is left out.
    pub lanes: Vec<Lane>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Lane {
    /// `None` for the piece's two: its pauses, checkpoints and waits for a provider, and the runs of its gate.
    pub task: Option<String>,
    pub title: String,
    /// Oldest first.
    pub stretches: Vec<Stretch>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Stretch {
    pub kind: StretchKind,
    pub from: Time,
    /// `None` while it lasts.
    pub to: Option<Time>,
    /// The attempt whose transcript tells of it.
    pub attempt: Option<u32>,
    /// Work, a gate or a review that ended in a failure.
    pub failed: bool,
    /// How the work ended, or why it waits.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum StretchKind {
    /// The agent or the command.
    Work,
    /// A task's wait in the landing queue with its gate, or one run of the gate.
    Gate,
    /// A reviewer, or the verdict.
    Review,
    /// It ends by itself.
    Wait,
    /// It ends when a person acts.
    NeedsYou,
}
