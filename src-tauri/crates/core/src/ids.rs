//! The ids of projects and pieces, none of which is given twice, and the keys of tasks.

use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Type,
)]
#[serde(transparent)]
pub struct ProjectId(pub u32);

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Type,
)]
#[serde(transparent)]
pub struct PieceId(pub u32);

/// Names a task within its piece. A position changes when tasks are removed or reordered, so keys
/// are not stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TaskKey {
    /// A position in the list of tasks that people see, from 0.
    Listed(usize),
    /// The task that gives the verdict, which is neither listed nor counted.
    Verdict,
}

impl TaskKey {
    /// The number that people see, from 1. The verdict has none.
    pub fn number(self) -> Option<usize> {
        match self {
            Self::Listed(position) => Some(position + 1),
            Self::Verdict => None,
        }
    }
}
