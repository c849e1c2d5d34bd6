//! Trying a piece's result.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, specta::Type)]
pub struct TryView {
    pub folder: String,
    /// `None` if there is no worktree.
    pub commit: Option<String>,
    pub stage: TryStage,
    /// The value of `try_command`.
    pub command: Option<String>,
    /// How `setup` or the command has ended, unless it succeeded.
    pub problem: Option<String>,
    /// The end of what the present or last step has printed.
    pub output: String,
    pub output_end: u32,
    /// The snapshot of the edits in an earlier worktree, if this request has replaced one.
    pub kept: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, specta::Type)]
#[serde(rename_all = "snake_case")]
pub enum TryStage {
    /// There is no worktree, or its `setup` has not passed.
    Unprepared,
    SettingUp,
    /// It is set up, and the command has not been started.
    Ready,
    Running,
    Ended,
}
