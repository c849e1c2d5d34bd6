//! What `doctor`, `agents`, `clean` and the Health view show.

use reprise_core::transcript::Level;
use reprise_core::{Action, PieceAction, PieceId, Time};
use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Health {
    /// The host's readiness: git, each agent CLI and its login, who pays, the disk, the database, the engine.
    pub checks: Vec<HostCheck>,
    /// The gravest first.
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
    pub text: String,
    /// The exact shell command that resolves it.
    pub command: String,
    /// The button that does the same, where there is one.
    pub remedy: Option<Remedy>,
    /// It has been put right already.
    pub fixed: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Remedy {
    /// On the finding's task.
    Task { action: Action },
    /// On the finding's piece.
    Piece { action: PieceAction },
    /// `reprise doctor --fix`.
    Fix,
    /// Choose worktrees to remove.
    Clean,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct LiveAgent {
    pub piece_id: PieceId,
    pub piece: String,
    pub repo: String,
    /// `None` for the check of the base.
    pub task: Option<String>,
    /// "Claude Code", "Shell command", "Setup", "Gate", "Diagnosis".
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
    /// `None` for one that no piece knows, as after a reset.
    pub piece: Option<String>,
    pub task: Option<String>,
    #[specta(type = u32)]
    pub bytes: u64,
    /// A few words on whose it is: "failed", "left from before a reset".
    pub note: String,
    /// False while its task is at work in it.
    pub removable: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Cleaned {
    pub path: String,
    /// What it held. `None` if it held nothing that had not landed.
    pub snapshot: Option<String>,
    /// Why it was not removed.
    pub kept: Option<String>,
}
