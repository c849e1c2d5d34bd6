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
    pub kind: reprise_core::EventKind,
    pub level: Level,
    /// A sentence that does not repeat the piece's name or the task's id.
    pub text: String,
}

/// Tells a watching client what to read again. A change carries no state, so a client that misses
/// one loses no data.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Change {
    /// The piece's view, events or settings changed. `at_rest` is included so that a follower need
    /// not read the view to learn it.
    Piece { piece: PieceId, at_rest: bool },
    /// A live transcript grew, and the task's stage may have changed with it.
    Transcript { piece: PieceId, task: String },
    /// Anything may have changed.
    Everything,
}
