//! Where a piece's branches, refs, worktrees and launch folders are.
//!
//! Stored pieces are found again by these names, so they must never change.

use std::path::{Path, PathBuf};

use reprise_core::{JobId, Piece, PieceRecord, Task};
use reprise_git::{Repo, Worktree, slug};
use reprise_host::{DataFolder, Launch};
use serde::{Deserialize, Serialize};

/// How much of a task's id goes into its name. Windows needs worktree paths to be short.
const FOLDER_NAME_CHARS: usize = 24;

pub const GATE_CHECKOUT: &str = "gate";
pub const TRY_CHECKOUT: &str = "try";
pub const SNAPSHOTS: &str = "refs/reprise/snapshots/";

/// What a piece's folders and refs are named after.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PieceNames {
    pub name: String,
    /// Tells the piece's folders and refs from those of any other piece with the same name.
    pub token: String,
    pub branch: String,
}

impl From<&Piece> for PieceNames {
    fn from(piece: &Piece) -> Self {
        let PieceRecord { name, token, branch, .. } = piece.record();
        Self { name: name.clone(), token: token.clone(), branch: branch.clone() }
    }
}

/// The last part of the names of a task's worktree, branch and refs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TaskName(String);

impl TaskName {
    pub fn new(serial: u32, id: &str) -> Self {
        let start: String = id.chars().take(FOLDER_NAME_CHARS).collect();
        Self(format!("{serial}-{}", slug(&start)))
    }
}

impl From<&Task> for TaskName {
    fn from(task: &Task) -> Self {
        Self::new(task.progress.serial, &task.spec.id)
    }
}

impl From<&Self> for TaskName {
    fn from(name: &Self) -> Self {
        name.clone()
    }
}

/// Names a job's launch in whichever data folder holds it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LaunchRef {
    /// The piece's [token](PieceNames::token).
    pub token: String,
    pub job: JobId,
}

impl LaunchRef {
    pub fn locate(&self, folder: &DataFolder) -> Launch {
        launch_in(&folder.launches().join(&self.token), self.job)
    }
}

#[derive(Clone)]
pub struct Places {
    launches: PathBuf,
    worktrees: PathBuf,
    large_files: PathBuf,
    ref_name: String,
    piece_branch: String,
}

impl Places {
    pub fn of(piece: impl Into<PieceNames>, folder: &DataFolder) -> Self {
        let PieceNames { name, token, branch } = piece.into();
        Self {
            launches: folder.launches().join(&token),
            worktrees: folder.worktrees_of(&token),
            large_files: folder.large_files().join(&token),
            ref_name: format!("{}-{token}", slug(&name)),
            piece_branch: branch,
        }
    }

    /// The folder that holds the piece's launch folders. Each one's name begins with its job's id.
    pub fn launches(&self) -> &Path {
        &self.launches
    }

    /// The folder that holds the tasks' worktrees and the gate's checkout.
    pub fn worktrees(&self) -> &Path {
        &self.worktrees
    }

    /// The folder that holds the files that were too large for the piece's snapshots.
    pub fn large_files(&self) -> &Path {
        &self.large_files
    }

    pub fn launch(&self, job: JobId) -> Launch {
        launch_in(&self.launches, job)
    }

    pub fn worktree(&self, task: impl Into<TaskName>) -> PathBuf {
        self.worktrees.join(task.into().0)
    }

    pub fn task_worktree(&self, repo: &Repo, task: impl Into<TaskName>) -> Worktree {
        let task: TaskName = task.into();
        repo.worktree(&self.worktree(&task), &self.task_branch(&task), &self.piece_branch)
            .with_large_files(self.large_files.clone())
    }

    pub fn gate_checkout(&self) -> PathBuf {
        self.worktrees.join(GATE_CHECKOUT)
    }

    /// The worktree in which a person tries the result.
    pub fn try_checkout(&self) -> PathBuf {
        self.worktrees.join(TRY_CHECKOUT)
    }

    /// A task's branch is not under `reprise/<name>/`, since git cannot have a branch and a folder of one name.
    pub fn task_branch(&self, task: impl Into<TaskName>) -> String {
        self.task_branch_prefix() + &task.into().0
    }

    pub fn task_branch_prefix(&self) -> String {
        format!("reprise-task/{}/", self.ref_name)
    }

    pub fn snapshot(&self, task: impl Into<TaskName>, job: JobId) -> String {
        format!("{}{}", self.snapshots_of(task), job.0)
    }

    /// The snapshot from before a command's launch, to which its worktree returns if that is cut short.
    pub fn snapshot_before(&self, task: impl Into<TaskName>, launch: JobId) -> String {
        self.snapshot(task, launch) + "-before"
    }

    pub fn snapshots_of(&self, task: impl Into<TaskName>) -> String {
        format!("{}{}/", self.snapshot_prefix(), task.into().0)
    }

    /// The start of the name of every ref of the piece's tasks.
    pub fn ref_prefixes(&self) -> [String; 4] {
        let of_gate = reprise_git::kept_prefix(&self.gate_checkout());
        let kept =
            of_gate.strip_suffix(&format!("{GATE_CHECKOUT}/")).unwrap_or(&of_gate).to_owned();
        [
            self.snapshot_prefix(),
            kept,
            self.landed_prefix(),
            format!("refs/heads/{}", self.task_branch_prefix()),
        ]
    }

    pub fn snapshot_prefix(&self) -> String {
        format!("{SNAPSHOTS}{}/", self.ref_name)
    }

    /// The ref that points to the commit that the task last landed.
    pub fn landed(&self, task: impl Into<TaskName>) -> String {
        self.landed_prefix() + &task.into().0
    }

    pub fn landed_prefix(&self) -> String {
        format!("refs/reprise/landed/{}/", self.ref_name)
    }
}

fn launch_in(launches: &Path, job: JobId) -> Launch {
    Launch::at(launches.join(job.0.to_string()))
}
