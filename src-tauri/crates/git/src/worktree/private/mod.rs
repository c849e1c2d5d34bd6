//! The private git folder that a sandbox sees in place of its worktree's admin folder.
//!
//! It is a separate repository that borrows the user's objects and settings. It is created for each
//! launch, and afterwards only data is copied out of it. Git never runs in it outside the sandbox,
//! so the task's hooks and settings have no effect there. While the folder exists, it still has to
//! be collected.

mod collect;
mod create;
mod export;
mod exported;
mod files;
mod objects;
mod refs;

use std::path::{Path, PathBuf};

use reprise_core::Failure;
use serde::{Deserialize, Serialize};

pub use self::export::{ExportFacts, GitExport};
pub use self::exported::ExportedWorktree;
use self::refs::{Head, Refs};
use super::admin::AdminFolder;
use super::{GateCheckout, OpenWorktree, Worktree};
use crate::command::Git;
use crate::layout;

const FOLDER: &str = "git";
const LAUNCH_START: &str = "given.json";
const TASK_STATE: &str = "own.json";

/// The files of a half-done rebase, merge or similar, and other state that belongs with the index.
const GIT_STATE_FILES: [&str; 15] = [
    "AUTO_MERGE",
    "CHERRY_PICK_HEAD",
    "MERGE_AUTOSTASH",
    "MERGE_HEAD",
    "MERGE_MODE",
    "MERGE_MSG",
    "ORIG_HEAD",
    "REBASE_HEAD",
    "REVERT_HEAD",
    "SQUASH_MSG",
    "info/sparse-checkout",
    "logs/HEAD",
    "rebase-apply",
    "rebase-merge",
    "sequencer",
];

#[derive(Clone, Debug)]
pub struct PrivateGit {
    git: Box<Git>,
    admin: AdminFolder,
    common: PathBuf,
    /// The task's branch. The gate's checkout has none, and keeps nothing but its settings.
    branch: Option<String>,
}

/// The refs and HEAD that a launch began with.
#[derive(Serialize, Deserialize)]
struct LaunchStart {
    refs: Refs,
    head: Head,
    commit: Option<String>,
}

/// The git state that a task keeps between launches, and that the user's repository never sees.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct TaskState {
    refs: Refs,
    /// The branch in `refs` that the task is on, while the real HEAD is detached at its commit.
    branch: Option<String>,
    stash_log: String,
    config: Option<String>,
    worktree_config: Option<String>,
}

impl PrivateGit {
    pub(crate) fn of(git: &Git, branch: Option<&str>) -> Option<Self> {
        Some(Self {
            admin: AdminFolder::at(&git.folder)?,
            common: layout::common_folder(&git.folder)?,
            git: Box::new(Git { objects: None, ..git.unconfined().with_long_grace() }),
            branch: branch.map(str::to_owned),
        })
    }

    pub fn folder(&self) -> PathBuf {
        self.admin.git_file("reprise").join(FOLDER)
    }
}

/// The git folders that a sandbox has to show, as canonical paths.
pub struct GitFolders {
    pub common: PathBuf,
    /// `None` for the user's own checkout.
    pub admin: Option<PathBuf>,
}

impl GitFolders {
    pub fn of(work_tree: &Path) -> Option<Self> {
        let admin = layout::admin_folder(work_tree).and_then(|it| it.canonicalize().ok());
        Some(Self { common: layout::common_folder(work_tree)?, admin })
    }
}

impl Worktree {
    pub fn private_git(&self) -> Option<PrivateGit> {
        PrivateGit::of(&self.repo.git.in_worktree(&self.path), Some(&self.task_ref))
    }

    /// Imports the results of a launch's git commands. No launch may be running in the worktree.
    pub fn collect_git(&self) -> Result<(), Failure> {
        let remarks = self.private_git().map(|private| private.collect()).transpose()?;
        remarks.into_iter().flatten().for_each(|text| self.remark(text));
        Ok(())
    }
}

impl GateCheckout {
    pub fn private_git(&self) -> Option<PrivateGit> {
        PrivateGit::of(&self.git(), None)
    }
}

impl OpenWorktree<'_> {
    /// Lists the commits on the task's private branches and in its private stash.
    pub(super) fn private_commits(&self) -> Vec<String> {
        let state: TaskState = self.admin.read_json(TASK_STATE).ok().flatten().unwrap_or_default();
        let branches = state.refs.into_iter().filter(|(name, _)| name.starts_with("refs/heads/"));
        let stashed = state.stash_log.lines().filter_map(|line| line.split(' ').nth(1));
        branches
            .map(|(_, commit)| commit)
            .chain(stashed.filter(|it| refs::is_id(it)).map(str::to_owned))
            .collect()
    }
}
