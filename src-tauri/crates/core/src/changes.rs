//! What one input changed, in enough detail that the engine writes nothing else.

use std::collections::BTreeMap;

use crate::{Effect, LogEntry, PieceId, TaskKey};

/// The engine stores all of this, and only then carries out the effects.
#[derive(Debug, Default)]
pub struct Changes {
    pub pieces: BTreeMap<PieceId, PieceChanges>,
    /// The projects changed, or the settings of a project or the app did.
    pub app_or_projects: bool,
    pub providers: bool,
    pub deleted: Vec<PieceId>,
    pub effects: Vec<Effect>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PieceChanges {
    /// The piece is a new draft, which replaces all that was stored under its id but its events.
    pub is_new: bool,
    pub record: bool,
    pub settings: bool,
    pub planning: bool,
    /// The progress of each of these tasks changed.
    pub tasks: BTreeMap<TaskKey, TaskChange>,
    pub removed_tasks: Vec<String>,
    /// The piece's agents now inherit the environment of the client that sent the input.
    pub takes_environment: bool,
    pub events: Vec<LogEntry>,
}

/// What changed in a task besides its progress.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TaskChange {
    /// The task is new, or was edited or moved.
    pub spec: bool,
    /// The attempts before this position are unchanged.
    pub first_attempt: usize,
}
