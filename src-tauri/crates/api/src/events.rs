//! The stored events, and the feed of changes.

use reprise_core::transcript::Level;
use reprise_core::{PieceId, Time};
use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct EventView {
    pub seq: u32,
    pub at: Time,
    pub piece_id: PieceId,
    pub piece: String,
    pub task: Option<String>,
    /// A stable name, such as `task_failed`.
    pub kind: String,
    pub level: Level,
    /// A sentence that does not repeat the piece's name or the task's id.
    pub text: String,
}

/// Tells a watching client what to read again. It carries no state, so none can be missed.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Change {
    /// The piece's view, events or settings. `at_rest` saves a follower from reading the view.
    Piece { piece: PieceId, at_rest: bool },
    /// A live transcript grew, and the task's stage may have changed with it.
    Transcript { piece: PieceId, task: String },
    /// Anything may have changed.
    Everything,
}
