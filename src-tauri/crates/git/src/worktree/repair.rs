//! Repairs the link between a worktree and its repository after either was moved or deleted.

use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use reprise_core::Failure;

use super::admin::AdminFolder;
use super::snapshot::SnapshotContents;
use super::{Worktree, diff};
use crate::error::could_not;
use crate::{Repo, layout};

/// The name prefix of a folder that holds files that no snapshot could hold.
pub const SET_ASIDE_PREFIX: &str = "kept+";

impl Repo {
    /// Whether the folder is a worktree of this repository, or would be after a repair.
    pub fn owns(&self, path: &Path) -> bool {
        AdminFolder::of(self, path).is_some() || self.unlinked_admin_folder(path).is_some()
    }

    /// Points a worktree at its repository again after the repository was moved. `git worktree
    /// repair` is not used, since it would rewrite the user's own worktrees too.
    pub fn repair(&self, path: &Path) -> Result<(), Failure> {
        self.unlinked_admin_folder(path).map_or(Ok(()), |admin| self.relink(path, &admin))
    }

    fn unlinked_admin_folder(&self, path: &Path) -> Option<PathBuf> {
        layout::dangling_link(path).and_then(|_| layout::registered_admin(self.root(), path))
    }

    /// Relinks a work tree and its submodules, whose git folders have moved with `git_folder`.
    fn relink(&self, work_tree: &Path, git_folder: &Path) -> Result<(), Failure> {
        layout::link(work_tree, git_folder).map_err(could_not("write in", work_tree))?;
        let modules = git_folder.join("modules");
        if !modules.is_dir() {
            return Ok(());
        }
        let git = self.git.in_worktree(work_tree);
        for entry in diff::records(&git.call(&["ls-files", "-z", "--stage"]).run()?) {
            let submodule = entry.strip_prefix(b"160000").and_then(|e| e.split_once_str("\t"));
            let Some((_, path)) = submodule else { continue };
            let folder = work_tree.join(path.to_path_lossy());
            let Some(old) = layout::dangling_link(&folder) else { continue };
            let starts = old.ancestors().filter(|start| start.ends_with("modules"));
            let mut moved =
                starts.filter_map(|start| Some(modules.join(old.strip_prefix(start).ok()?)));
            if let Some(new) = moved.find(|new| new.join("HEAD").is_file()) {
                let config = git.call(&["config", "--file"]).arg(new.join("config"));
                config.arg("core.worktree").arg(&folder).run()?;
                self.relink(&folder, &new)?;
            }
        }
        Ok(())
    }

    /// Returns the last HEAD of a worktree whose folder was deleted.
    pub(super) fn last_head(&self, path: &Path) -> Option<String> {
        let admin = layout::registered_admin(self.root(), path)?;
        let head = format!("worktrees/{}/HEAD", admin.file_name()?.to_str()?);
        self.git.commit_of(&head).ok()?
    }

    /// Drops git's record of a worktree whose folder was deleted, and returns whether there was
    /// one. `git worktree prune` is not used, since it would drop the records of the user's
    /// worktrees too.
    pub(super) fn forget_missing_worktree(&self, path: &Path) -> Result<bool, Failure> {
        let _ = fs::remove_dir(path);
        let admin = layout::registered_admin(self.root(), path).filter(|_| !path.exists());
        let Some(admin) = admin else { return Ok(false) };
        // The record may be the only reference to a detached HEAD's commits, or to a submodule's.
        if let Some(head) = self.last_head(path) {
            let holders = ["for-each-ref", "--count=1", "--contains", &head];
            if self.git.call(&holders).text()?.is_empty() {
                let contents = SnapshotContents::of_commit(&self.git, &head, &head)?;
                SnapshotContents { commits: 1, ..contents }
                    .commit(&self.git)?
                    .keep(&self.git, path)?;
            }
        }
        if admin.join("modules").exists() {
            set_aside(&admin.join("modules"), path)?;
        }
        self.git.call(&["worktree", "remove", "--"]).arg(path).run()?;
        Ok(true)
    }
}

impl Worktree {
    /// Repairs the worktree, or else moves its folder aside if git no longer knows it.
    pub(super) fn repair_or_move_aside(&self) -> Result<(), Failure> {
        self.repo.repair(&self.path)?;
        let holds_files = fs::read_dir(&self.path).is_ok_and(|mut files| files.next().is_some());
        let was_ours = || {
            layout::dangling_link(&self.path).is_some()
                || (!self.path.join(".git").exists()
                    && layout::registered_admin(self.repo.root(), &self.path).is_some())
        };
        if holds_files && was_ours() {
            // This fails if the repository itself is missing, in which case nothing should move.
            self.piece_tip()?;
            let kept = set_aside(&self.path, &self.path)?;
            let kept = kept.display();
            self.remark(format!("Git no longer knew its worktree. The files are now in {kept}."));
        }
        Ok(())
    }
}

/// Moves files that no snapshot can hold to a new folder beside a worktree. Returns their new path.
pub fn set_aside(path: &Path, worktree: &Path) -> Result<PathBuf, Failure> {
    let move_out = || {
        let beside = worktree.parent().unwrap_or(worktree);
        fs::create_dir_all(beside)?;
        let kept = tempfile::Builder::new().prefix(SET_ASIDE_PREFIX).tempdir_in(beside)?.keep();
        let kept = kept.join(path.file_name().unwrap_or_default());
        tracing::info!(from = %path.display(), to = %kept.display(), "set a folder aside");
        fs::rename(path, &kept).map(|()| kept)
    };
    move_out().map_err(could_not("move", path))
}
