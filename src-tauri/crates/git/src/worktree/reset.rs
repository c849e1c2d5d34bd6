//! Resets a worktree to a commit, keeping setup output, ignored files and masked edits.

use std::path::Path;
use std::{fs, io};

use bstr::ByteSlice;
use reprise_core::Failure;

use super::OpenWorktree;
use super::admin::INDEX_LOCK;
use super::setup_output::SetupOutput;
use super::status::{Entry, Status};
use crate::error::{could_not, name_paths, unverifiable};
use crate::submodules::Submodule;

/// How often untracked files are deleted. Deleting a `.gitignore` uncovers the files that it hid,
/// and those may include another `.gitignore`.
const MAX_DELETE_PASSES: usize = 8;

impl OpenWorktree<'_> {
    /// Whether HEAD is on the task's branch at `commit`, with nothing that could be a change.
    pub fn is_at(
        &self,
        commit: &str,
        status: &Status,
        setup_output: &SetupOutput,
    ) -> Result<bool, Failure> {
        Ok(status.on_task_branch
            && status.head.as_deref() == Some(commit)
            && setup_output.possible_work(status).is_empty()
            && self.half_done()?.is_none())
    }

    /// Resets to `commit` and deletes untracked work. Setup's edits to tracked files are undone
    /// too, until `reapply_setup_edits`.
    pub fn reset_and_clean(&self, commit: &str, setup_output: &SetupOutput) -> Result<(), Failure> {
        self.clear_stale_locks()?;
        self.set_hidden_aside()?;
        self.reset(commit)?;
        self.delete_untracked(setup_output)?;
        self.put_back_hidden()
    }

    /// Resets the task's branch and the tracked files to `commit`. It does not protect hidden work.
    pub fn reset(&self, commit: &str) -> Result<(), Failure> {
        self.clear_stale_locks()?;
        // `--quit` would move an autostash into the stash, which is shared with the user.
        self.delete_git_files(&["rebase-apply", "sequencer", "MERGE_AUTOSTASH"])?;
        self.attach_head()?;
        // A hard reset alone would delete setup output and ignored files that have been staged.
        let git = self.git.with_long_grace();
        git.call(&["reset", "--quiet", "--mixed", commit, "--"]).run()?;
        git.call(&["reset", "--quiet", "--hard"]).run()?;
        // This goes last, so that a rebase counts as half done until its files are gone.
        self.delete_git_files(&["rebase-merge"])
    }

    /// Deletes git's lock files. The last process here may have been killed during a git command.
    pub fn clear_stale_locks(&self) -> Result<(), Failure> {
        for lock in [INDEX_LOCK, "HEAD.lock"] {
            if !self.admin.await_lock(lock, &self.git)? {
                self.delete_git_files(&[lock])?;
                self.handle.remark(format!("A stale {lock} was deleted."));
            }
        }
        Ok(())
    }

    fn delete_git_files(&self, git_files: &[&str]) -> Result<(), Failure> {
        let mut paths = git_files.iter().map(|name| self.admin.git_file(name));
        paths.try_for_each(|path| delete(&path).map_err(could_not("delete", &path)))
    }

    /// Deletes the untracked files that are neither setup output nor ignored.
    pub fn delete_untracked(&self, setup_output: &SetupOutput) -> Result<(), Failure> {
        let mut stray = Vec::new();
        for _ in 0..MAX_DELETE_PASSES {
            let (untracked, tracked): (Vec<_>, Vec<_>) = setup_output
                .possible_work(&self.status()?)
                .into_iter()
                .partition(|entry| entry.untracked);
            if untracked.is_empty() {
                return self.update_submodules(&tracked, setup_output);
            }
            stray = untracked.into_iter().map(|entry| entry.path).collect();
            stray.iter().try_for_each(|path| self.delete(path))?;
        }
        Err(unverifiable(format!(
            "Something still writes to {} in the worktree. End it, and retry.",
            name_paths(&stray)
        )))
    }

    /// Updates submodules, since a reset or a rebase moves a submodule's pointer but not its files.
    pub fn update_submodules(
        &self,
        entries: &[Entry],
        setup_output: &SetupOutput,
    ) -> Result<(), Failure> {
        let submodules = entries.iter().filter(|entry| entry.repository && !entry.untracked);
        for entry in submodules.filter(|entry| !setup_output.was_edited(&entry.path)) {
            for moved in
                Submodule::all(&self.git)?.iter().filter(|s| s.path.as_bytes() == entry.path)
            {
                if let Some((source, own)) =
                    moved.git_in(&self.handle.repo.git).zip(moved.git_in(&self.git))
                {
                    moved.fetch(&source, &own);
                }
            }
            let call = self.git.call(&["submodule", "update", "--checkout", "--"]);
            call.arg(entry.path.to_os_str_lossy()).env("GIT_LITERAL_PATHSPECS", "1").run()?;
        }
        Ok(())
    }

    /// Deletes a path in the work tree, and the folders that this leaves empty.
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

/// Deletes a file, a folder or a link, but never a link's target.
pub fn delete(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_file() => fs::remove_file(path),
        Ok(_) => fs::remove_dir_all(path),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
    }
}
