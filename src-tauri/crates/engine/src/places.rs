//! Where a piece's branches, refs, worktrees and launch folders are.
//!
//! Stored pieces are found again by these names, so they must never change.

use std::path::{Path, PathBuf};

use reprise_core::{JobId, Piece, Task, Time};
use reprise_git::{Repo, Worktree, slug};
use reprise_host::{DataFolder, Launch};

/// Keeps worktree paths short, which Windows needs.
const FOLDER_NAME_CHARS: usize = 24;

pub const GATE_CHECKOUT: &str = "gate";
pub const SNAPSHOTS: &str = "refs/reprise/snapshots/";

pub fn piece_branch(name: &str) -> String {
    format!("reprise/{}", slug(name))
}

/// For a piece whose plain name an earlier one has used.
pub fn numbered_branches(name: &str, first: u32) -> impl Iterator<Item = String> + use<> {
    let plain = piece_branch(name);
    (first..).map(move |number| format!("{plain}-{number}"))
}

/// For a worktree that no task knows.
pub fn stray_snapshot(worktree: &Path, at: Time) -> String {
    let name = |path: &Path| slug(&path.file_name().unwrap_or_default().to_string_lossy());
    let token = worktree.parent().map(name).unwrap_or_default();
    format!("{SNAPSHOTS}{token}/{}/{}", name(worktree), at.unix_ms())
}

#[derive(Clone)]
pub struct Places {
    launches: PathBuf,
    worktrees: PathBuf,
    ref_name: String,
    piece_branch: String,
}

impl Places {
    pub fn of(piece: &Piece, folder: &DataFolder) -> Self {
        let record = piece.record();
        Self {
            launches: folder.launches().join(&record.token),
            worktrees: folder.worktrees_of(&record.token),
            ref_name: format!("{}-{}", slug(&record.name), record.token),
            piece_branch: record.branch.clone(),
        }
    }

    /// Holds a folder for each launch, whose name begins with its job's id.
    pub fn launches(&self) -> &Path {
        &self.launches
    }

    /// Holds the tasks' worktrees and the gate's checkout.
    pub fn worktrees(&self) -> &Path {
        &self.worktrees
    }

    pub fn launch(&self, job: JobId) -> Launch {
        Launch::at(self.launches.join(job.0.to_string()))
    }

    pub fn worktree(&self, task: &Task) -> PathBuf {
        self.worktrees.join(task_name(task))
    }

    pub fn task_worktree(&self, repo: &Repo, task: &Task) -> Worktree {
        repo.worktree(&self.worktree(task), &self.task_branch(task), &self.piece_branch)
    }

    pub fn gate_checkout(&self) -> PathBuf {
        self.worktrees.join(GATE_CHECKOUT)
    }

    /// Not under `reprise/<name>/`, since git cannot have a branch and a folder of one name.
    pub fn task_branch(&self, task: &Task) -> String {
        self.task_branch_prefix() + &task_name(task)
    }

    pub fn task_branch_prefix(&self) -> String {
        format!("reprise-task/{}/", self.ref_name)
    }

    pub fn snapshot(&self, task: &Task, job: JobId) -> String {
        format!("{}{}/{}", self.snapshot_prefix(), task_name(task), job.0)
    }

    pub fn snapshot_prefix(&self) -> String {
        format!("{SNAPSHOTS}{}/", self.ref_name)
    }

    /// Points to the commit that the task last landed.
    pub fn landed(&self, task: &Task) -> String {
        self.landed_prefix() + &task_name(task)
    }

    pub fn landed_prefix(&self) -> String {
        format!("refs/reprise/landed/{}/", self.ref_name)
    }
}

fn task_name(task: &Task) -> String {
    let start: String = task.spec.id.chars().take(FOLDER_NAME_CHARS).collect();
    format!("{}-{}", task.progress.serial, slug(&start))
}
