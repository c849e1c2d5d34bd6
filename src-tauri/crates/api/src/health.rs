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
    /// `None` if it runs in a Pod.
    pub pid: Option<u32>,
    pub pod: Option<String>,
    pub started_at: Option<Time>,
    pub stage: Option<String>,
    pub stalled: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct DiskUse {
    pub worktrees: Vec<WorktreeUse>,
    #[specta(type = u32)]
    pub transcript_bytes: u64,
    /// Packages that tasks have downloaded, and the homes of their sandboxes.
    #[specta(type = u32)]
    pub cache_bytes: u64,
    /// What snapshots and tasks' branches add to the repositories.
    #[specta(type = u32)]
    pub snapshot_bytes: u64,
    /// Files that were too large for a snapshot, and are kept in the data folder.
    #[specta(type = u32)]
    pub large_file_bytes: u64,
    /// The database, its backups, the logs, spare worktrees and the engine's programs. These are never one project's.
    #[specta(type = u32)]
    pub other_bytes: u64,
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct SnapshotView {
    pub reference: String,
    pub taken_at: Time,
    pub commits: u32,
    pub edits: u32,
    /// The attempt that ended with it. `None` if it was taken before some other step.
    pub attempt: Option<u32>,
}

/// What a piece has left in its repository, beyond what a plain delete removes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Purge {
    pub branches: Vec<String>,
    pub snapshots: u32,
    /// Says which work would then be nowhere else. `None` if all of it is in the base.
    pub warning: Option<String>,
}

/// How sending a notice through one channel went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Delivery {
    pub channel: reprise_core::attention::NoticeChannel,
    pub error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct ServiceView {
    pub installed: bool,
    /// The file that defines it, or would.
    pub file: String,
    /// Why the engine would end at logout, if it would.
    pub warning: Option<String>,
}
