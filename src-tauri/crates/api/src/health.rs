//! What `doctor`, `agents`, `clean` and the Health view show.

use reprise_core::transcript::Level;
use reprise_core::{Action, PieceAction, PieceId, Time};
use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Health {
    /// The host's readiness: git, each agent CLI and its login, who pays, the disk, the database, the engine.
    pub checks: Vec<HostCheck>,
    /// The most severe come first.
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct HostCheck {
    pub name: String,
    pub level: Level,
    pub detail: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Finding {
    /// A stable name, such as `worktree_missing`.
    pub code: String,
    pub level: Level,
    pub piece_id: Option<PieceId>,
    pub piece: Option<String>,
    pub task: Option<String>,
    /// The worktree that `Remedy::Clean` should remove, if the finding has no task to identify it.
    pub path: Option<String>,
    pub text: String,
    /// The exact shell command that resolves the finding.
    pub command: String,
    /// The button that does the same as `command`, if there is one.
    pub remedy: Option<Remedy>,
    /// The problem has already been fixed.
    pub fixed: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Remedy {
    /// An action on the finding's task.
    Task { action: Action },
    /// An action on the finding's piece.
    Piece { action: PieceAction },
    /// Run `reprise doctor --fix`.
    Fix,
    /// Choose worktrees to remove.
    Clean,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct LiveAgent {
    pub piece_id: PieceId,
    pub piece: String,
    pub repo: String,
    /// `None` if this launch checks the base.
    pub task: Option<String>,
    /// What is running: "Claude Code", "Shell command", "Setup", "Gate" or "Diagnosis".
    pub label: String,
    pub pid: u32,
    pub started_at: Option<Time>,
    pub stage: Option<String>,
    pub stalled: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct DiskUse {
    pub worktrees: Vec<WorktreeUse>,
    #[specta(type = u32)]
    pub transcript_bytes: u64,
    #[specta(type = u32)]
    pub free_bytes: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct WorktreeUse {
    pub path: String,
    /// `None` if the worktree belongs to no piece, as after a reset.
    pub piece: Option<String>,
    pub task: Option<String>,
    #[specta(type = u32)]
    pub bytes: u64,
    /// A few words on why the worktree exists: "failed", "left from before a reset".
    pub note: String,
    /// False while a task is working in the worktree.
    pub removable: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Cleaned {
    pub path: String,
    /// The snapshot of the worktree's contents. `None` if all of its work had landed.
    pub snapshot: Option<String>,
    /// The reason, if the worktree was not removed.
    pub kept: Option<String>,
}
