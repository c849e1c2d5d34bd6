//! Brings a worktree back to a clean commit, sparing residue, ignored files and masked edits.

use std::path::Path;
use std::{fs, io};

use bstr::ByteSlice;
use reprise_core::Failure;

use super::OpenWorktree;
use super::admin::INDEX_LOCK;
use super::residue::Residue;
use super::status::{Entry, Status};
use crate::error::{could_not, name_paths, unverifiable};
use crate::submodules::Submodule;

/// Deleting a stray `.gitignore` uncovers the files that it hid, and another may be among those.
const SWEEPS: usize = 8;

impl OpenWorktree<'_> {
    /// On the task's branch at `commit`, with nothing that could be a change.
    pub fn is_at(&self, commit: &str, status: &Status, residue: &Residue) -> Result<bool, Failure> {
        Ok(status.on_task_branch
            && status.head.as_deref() == Some(commit)
            && residue.sift(status).is_empty()
            && self.half_done()?.is_none())
    }

    /// Tracked files that setup changed are reset too, until `put_back_touched`.
    pub fn restore(&self, commit: &str, residue: &Residue) -> Result<(), Failure> {
        self.clear_stale_locks()?;
        self.set_hidden_aside()?;
        self.reset(commit)?;
        self.sweep(residue)?;
        self.put_back_hidden()
    }

    /// Spares no hidden work.
    pub fn reset(&self, commit: &str) -> Result<(), Failure> {
        self.clear_stale_locks()?;
        // `--quit` would move an autostash into the stash, which is shared with the user.
        self.forget(&["rebase-apply", "sequencer", "MERGE_AUTOSTASH"])?;
        self.attach_head()?;
        // A hard reset alone would delete residue and ignored files that have been staged.
        let git = self.git.patient();
        git.call(&["reset", "--quiet", "--mixed", commit, "--"]).run()?;
        git.call(&["reset", "--quiet", "--hard"]).run()?;
        // Last, so that a rebase counts as half done until its files are gone.
        self.forget(&["rebase-merge"])
    }

    /// What ran here has been ended, perhaps in the middle of a git command.
    pub fn clear_stale_locks(&self) -> Result<(), Failure> {
        for lock in [INDEX_LOCK, "HEAD.lock"] {
            if !self.admin.await_lock(lock, &self.git)? {
                self.forget(&[lock])?;
                self.handle.remark(format!("A stale {lock} was deleted."));
            }
        }
        Ok(())
    }

    fn forget(&self, git_files: &[&str]) -> Result<(), Failure> {
        let mut paths = git_files.iter().map(|name| self.admin.git_file(name));
        paths.try_for_each(|path| delete(&path).map_err(could_not("delete", &path)))
    }

    /// Deletes the untracked files that are neither residue nor ignored.
    pub fn sweep(&self, residue: &Residue) -> Result<(), Failure> {
        let mut stray = Vec::new();
        for _ in 0..SWEEPS {
            let (untracked, tracked): (Vec<_>, Vec<_>) =
                residue.sift(&self.status()?).into_iter().partition(|entry| entry.untracked);
            if untracked.is_empty() {
                return self.update_submodules(&tracked, residue);
            }
            stray = untracked.into_iter().map(|entry| entry.path).collect();
            stray.iter().try_for_each(|path| self.delete(path))?;
        }
        Err(unverifiable(format!(
            "Something still writes to {} in the worktree. End it, and retry.",
            name_paths(&stray)
        )))
    }

    /// A reset or a rebase moves a submodule's pointer, but not its files.
    pub fn update_submodules(&self, entries: &[Entry], residue: &Residue) -> Result<(), Failure> {
        let submodules = entries.iter().filter(|entry| entry.repository && !entry.untracked);
        for entry in submodules.filter(|entry| !residue.was_touched(&entry.path)) {
            for moved in
                Submodule::all(&self.git)?.iter().filter(|s| s.path.as_bytes() == entry.path)
            {
                if let Some((source, own)) =
                    moved.within(&self.handle.repo.git).zip(moved.within(&self.git))
                {
                    moved.fetch(&source, &own);
                }
            }
            let call = self.git.call(&["submodule", "update", "--checkout", "--"]);
            call.arg(entry.path.to_os_str_lossy()).env("GIT_LITERAL_PATHSPECS", "1").run()?;
        }
        Ok(())
    }

    /// Also deletes the folders that this leaves empty.
    pub fn delete(&self, path: &[u8]) -> Result<(), Failure> {
        let root = &self.git.folder;
        let path = root.join(path.to_path_lossy());
        let folders = || path.ancestors().skip(1).take_while(|folder| folder != root);
        if folders().any(|folder| folder.is_symlink()) {
            return Ok(());
        }
        delete(&path).map_err(could_not("delete", &path))?;
        let _ = folders().try_for_each(fs::remove_dir);
        Ok(())
    }
}

/// A file, a folder or a link, but never what a link leads to.
pub fn delete(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_file() => fs::remove_file(path),
        Ok(_) => fs::remove_dir_all(path),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
    }
}
