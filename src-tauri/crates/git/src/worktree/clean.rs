//! `reprise clean`: snapshots a worktree and then removes it, whatever it holds.

use std::fs;
use std::path::{Path, PathBuf};

use reprise_core::{Failure, Snapshot};

use super::{OpenWorktree, Worktree};
use crate::error::{could_not, unverifiable};

impl Worktree {
    /// Snapshots the worktree to `reference`, if it exists, and removes it. The task's branch
    /// stays.
    pub fn clean(&self, reference: &str) -> Result<Option<Snapshot>, Failure> {
        self.repo.repair(&self.path)?;
        if self.exists() {
            self.ensure()?;
            self.remove_after_snapshot(reference)?;
        }
        self.repo.forget_missing_worktree(&self.path)?;
        if self.path.exists() {
            return Err(unverifiable(format!(
                "{} is no worktree of the repository, so no snapshot can be taken of it. Delete \
                 it yourself if you need nothing in it.",
                self.path.display()
            )));
        }
        Ok(self.repo.stored_snapshot(reference))
    }

    pub(super) fn remove_after_snapshot(&self, reference: &str) -> Result<(), Failure> {
        let mut open = self.lock()?;
        open.apply_pending_snapshot()?;
        open.undo_gate_bypass()?;
        let kept = open.commit_snapshot()?.store_or_keep(&open.git, reference, &self.path)?;
        open.check_inner_repositories()?;
        // Windows cannot delete the lock file while it is open.
        drop(open);
        // One `--force` only allows changed files. If git still refuses, as for a lock, that is
        // final.
        let git = self.repo.git.uninterruptible();
        let remove = git.call(&["worktree", "remove", "--force", "--"]).arg(&self.path);
        let what = format!("What it holds is also in {kept}, but git did not remove it.");
        remove.run().map(drop).map_err(|error| error.context(&what))
    }
}

impl OpenWorktree<'_> {
    /// Fails if a nested repository has commits of its own, or a submodule has edits. A snapshot
    /// holds neither.
    pub fn check_inner_repositories(&self) -> Result<(), Failure> {
        let root = &self.git.folder;
        let held = |place: &Path, what: &str| {
            Err(unverifiable(format!(
                "The repository in {} holds {what}. Push what you need, or move it away.",
                place.display()
            )))
        };
        for folder in folders_with(".git", root)?.iter().filter(|folder| *folder != root) {
            if self.has_own_commits(&folder.join(".git"))? {
                return held(folder, "commits of its own");
            }
            let status = ["status", "--porcelain", "--untracked-files=normal"];
            if folder.join(".git").is_file()
                && !self.git.in_nested(folder).call(&status).run()?.is_empty()
            {
                return held(folder, "uncommitted changes");
            }
        }
        // A submodule that is no longer checked out still has its commits here.
        let modules = self.admin.git_file("modules");
        for folder in folders_with("objects", &modules)? {
            if folder.join("HEAD").is_file() && self.has_own_commits(&folder)? {
                return held(&folder, "commits of its own");
            }
        }
        Ok(())
    }

    fn has_own_commits(&self, git_folder: &Path) -> Result<bool, Failure> {
        let own = ["rev-list", "-1", "--ignore-missing", "HEAD", "refs/stash", "--branches"];
        let call = self.git.call(&own).arg("--not").arg("--remotes").arg("--");
        match call.env("GIT_DIR", git_folder).env("GIT_WORK_TREE", &self.git.folder).run() {
            Err(error) if error.stderr_has("not a git repository") => Ok(false),
            commits => Ok(!commits?.is_empty()),
        }
    }
}

/// Lists the folders at or beneath `root` that have an entry of this name. It follows no link.
fn folders_with(name: &str, root: &Path) -> Result<Vec<PathBuf>, Failure> {
    let mut found = Vec::new();
    let mut pending = Vec::from_iter(root.is_dir().then(|| root.to_owned()));
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(&folder).map_err(could_not("read", &folder))?.flatten() {
            if entry.file_name() == name {
                found.push(folder.clone());
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                pending.push(entry.path());
            }
        }
    }
    Ok(found)
}
