//! Attempts and waits over time.

use reprise_core::Time;
use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Timeline {
    /// The piece's own lanes come first, and then those of its tasks in order. An empty lane is
    /// left out.
    pub lanes: Vec<Lane>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Lane {
    /// `None` for the piece's own two lanes. One has its pauses, checkpoints and waits for a
    /// provider, and the other has the runs of its gate.
    pub task: Option<String>,
    pub title: String,
    /// Oldest first.
    pub stretches: Vec<Stretch>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Stretch {
    pub kind: StretchKind,
    pub from: Time,
    /// `None` while the stretch is still going on.
    pub to: Option<Time>,
    /// The attempt whose transcript covers this stretch.
    pub attempt: Option<u32>,
    /// The work, gate or review ended in a failure.
    pub failed: bool,
    /// How the work ended, or the reason for the wait.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum StretchKind {
    /// The task's agent or command is running.
    Work,
    /// A task's wait in the landing queue with its gate, or one run of the gate.
    Gate,
    /// A reviewer, or the verdict.
    Review,
    /// A wait that ends by itself.
    Wait,
    /// A wait that ends when the user acts.
    NeedsYou,
}
