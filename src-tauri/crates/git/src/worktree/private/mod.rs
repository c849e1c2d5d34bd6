//! The git folder that a sandbox has in place of its worktree's own.
//!
//! It is a repository by itself, which borrows the user's objects and settings. It is made anew for
//! each launch, and afterwards only data is taken from it: git outside never runs in it, so no hook
//! or setting of the task's has any effect there. That it exists shows that it is still to be collected.

mod collect;
mod create;
mod files;
mod objects;
mod refs;

use std::path::{Path, PathBuf};

use reprise_core::Failure;
use serde::{Deserialize, Serialize};

use self::refs::{Head, Refs};
use super::admin::Admin;
use super::{GateCheckout, OpenWorktree, Worktree};
use crate::command::Git;
use crate::layout;

const FOLDER: &str = "git";
const GIVEN: &str = "given.json";
const OWN: &str = "own.json";

/// A rebase, a merge or the like that is half done, and the state that goes with the index.
const STATE: [&str; 15] = [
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
    admin: Admin,
    common: PathBuf,
    /// The task's branch. The gate's checkout has none, and keeps nothing but its settings.
    branch: Option<String>,
}

/// What a launch began with.
#[derive(Serialize, Deserialize)]
struct Given {
    refs: Refs,
    head: Head,
    commit: Option<String>,
}

/// What the task keeps from one launch to the next, and the user's repository never sees.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Own {
    refs: Refs,
    /// The branch among those that it is on, while the real HEAD is detached there.
    branch: Option<String>,
    stash_log: String,
    config: Option<String>,
    worktree_config: Option<String>,
}

impl PrivateGit {
    pub(crate) fn of(git: &Git, branch: Option<&str>) -> Option<Self> {
        Some(Self {
            admin: Admin::at(&git.folder)?,
            common: layout::common_folder(&git.folder)?,
            git: Box::new(Git { objects: None, ..git.unconfined().patient() }),
            branch: branch.map(str::to_owned),
        })
    }

    pub fn folder(&self) -> PathBuf {
        self.admin.git_file("reprise").join(FOLDER)
    }

    /// The task's commits that are on a branch or in the stash of its own.
    fn side_commits(admin: &Admin) -> Vec<String> {
        let own: Own = admin.read_json(OWN).ok().flatten().unwrap_or_default();
        let branches = own.refs.into_iter().filter(|(name, _)| name.starts_with("refs/heads/"));
        let stashed = own.stash_log.lines().filter_map(|line| line.split(' ').nth(1));
        branches
            .map(|(_, commit)| commit)
            .chain(stashed.filter(|it| refs::is_id(it)).map(str::to_owned))
            .collect()
    }
}

/// The folders of git's that a sandbox has to show, each without symbolic links.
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

    /// Takes in what a launch did with git. No launch may be alive in the worktree.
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
    pub(super) fn side_commits(&self) -> Vec<String> {
        PrivateGit::side_commits(&self.admin)
    }
}
