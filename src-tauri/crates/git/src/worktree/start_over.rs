//! Retry Fresh: keeps everything in a snapshot, and makes the worktree as new.

use std::fs;

use bstr::ByteSlice;
use reprise_core::Failure;

use super::admin::State;
use super::snapshot::{self, Capture};
use super::{OpenWorktree, Worktree};
use crate::error::could_not;

impl Worktree {
    /// Snapshots to `reference`, and starts again from the piece's tip with setup owed. With no
    /// worktree, the snapshot holds the task's branch.
    pub fn start_over(&self, reference: &str) -> Result<(), Failure> {
        let tip = self.piece_tip()?;
        if !self.exists() {
            return self.retire_branch(reference, &tip);
        }
        self.ensure()?;
        // In place, since removing the worktree would take its submodules' commits with it.
        let open = self.claim()?;
        self.preserve(&open.capture()?, reference)?;
        open.reset(&tip)?;
        open.move_nested_repositories()?;
        open.git.call(&["clean", "--quiet", "--force", "--force", "-d", "-x"]).run()?;
        let state = State { start: tip.clone(), base: tip, ..State::default() };
        self.repo.furnish(&open.git, &open.admin, state)
    }

    fn retire_branch(&self, reference: &str, tip: &str) -> Result<(), Failure> {
        let git = &self.repo.git;
        self.repo.forget_missing_worktree(&self.path);
        let Some(own) = git.commit_of(&self.task_ref)? else { return Ok(()) };
        let base = git.merge_base(&own, tip)?.unwrap_or_else(|| tip.to_owned());
        let commits = git.call(&["rev-list", &own, "--not", tip, "--"]).line()?.lines().count();
        let tree = git.tree_of(&own)?;
        let capture = Capture::new(git, &tree, std::slice::from_ref(&own), base, commits, 0)?;
        self.preserve(&capture, reference)?;
        self.delete_branch(&own)
    }

    /// A reference that exists stays as it is, but may be older than the work.
    fn preserve(&self, capture: &Capture, reference: &str) -> Result<(), Failure> {
        let git = &self.repo.git;
        match snapshot::stored(git, reference) {
            Some(_) => Ok(capture.keep(git)?),
            None => Ok(capture.store(git, reference).map(drop)?),
        }
    }
}

impl OpenWorktree<'_> {
    /// A snapshot holds the files of a repository that the agent made, but not its commits. So it
    /// moves to a folder beside the worktree.
    fn move_nested_repositories(&self) -> Result<(), Failure> {
        let root = &self.git.folder;
        let entries = self.residue(&self.state.base)?.sift(&self.status()?);
        for entry in entries.iter().filter(|entry| entry.untracked && entry.repository) {
            let nested = root.join(entry.path.to_path_lossy());
            let name = nested.file_name().unwrap_or_default();
            let move_out = || {
                let beside = root.parent().unwrap_or(root);
                let kept = tempfile::Builder::new().prefix("kept+").tempdir_in(beside)?.keep();
                tracing::info!(to = %kept.display(), "kept a repository from the worktree");
                fs::rename(&nested, kept.join(name))
            };
            move_out().map_err(could_not("move", &nested))?;
        }
        Ok(())
    }
}
