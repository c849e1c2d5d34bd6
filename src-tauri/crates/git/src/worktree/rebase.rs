//! Rebases the sealed work onto the piece's tip.

use bstr::ByteSlice;
use reprise_core::flow::Leftovers;
use reprise_core::{Failure, FailureKind};

use super::admin::INDEX_LOCK;
use super::history::History;
use super::seal::Sealed;
use super::setup_output::SetupOutput;
use super::status::Operation;
use super::{OpenWorktree, Worktree};
use crate::error::{GitError, name_paths};

const TRIES: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rebased {
    pub tip: String,
    /// The same as `tip` if nothing is left to land.
    pub commit: String,
}

impl Worktree {
    /// Returns the sealed commit if it is on the piece's tip already. Unlike `rebase` it does not
    /// look at the work tree, which is slow in a large one, so it suits only a seal of a moment ago.
    pub fn sealed_on_tip(&self) -> Result<Option<Rebased>, Failure> {
        let open = self.open()?;
        let tip = open.piece_tip()?;
        let sealed = open.state.sealed.filter(|_| open.state.base == tip);
        Ok(sealed.map(|sealed| Rebased { tip, commit: sealed.commit }))
    }

    /// Rebases the commit that was last sealed, so that no later change can land. Afterwards the
    /// work tree holds the result, plus setup output, ignored files and masked edits.
    pub fn rebase(&self) -> Result<Rebased, Failure> {
        let mut open = self.lock()?;
        let Sealed { commit: sealed, changed } = match open.state.sealed.clone() {
            Some(sealed) => sealed,
            None => open.seal("", Leftovers::Park, None)?,
        };
        let tip = open.piece_tip()?;
        open.return_to(&sealed)?;
        let moved = open.move_onto(&sealed, &tip);
        if let Ok(commit) = &moved {
            open.state.base.clone_from(&tip);
            open.state.sealed = Some(Sealed { commit: commit.clone(), changed });
        }
        open.state.rebasing &= open.half_done()?.is_some();
        open.save()?;
        open.with_long_grace().reapply_setup_edits(moved.as_ref().unwrap_or(&sealed))?;
        Ok(Rebased { tip, commit: moved? })
    }
}

impl OpenWorktree<'_> {
    pub fn undo_interrupted_rebase(&mut self) -> Result<(), Failure> {
        if !self.state.rebasing {
            return Ok(());
        }
        if let Some(Sealed { commit: sealed, .. }) = &self.state.sealed
            && matches!(self.half_done()?, Some(Operation::Rebase | Operation::Merge))
        {
            // A person may have worked in the worktree since.
            self.keep_snapshot()?;
            self.abort(sealed)?;
            self.reapply_setup_edits(sealed)?;
        }
        self.state.rebasing = false;
        self.save()
    }

    /// Resets the worktree to the sealed commit. Later changes do not land, and go into a snapshot.
    pub fn return_to(&self, sealed: &str) -> Result<(), Failure> {
        let setup_output = self.setup_output(&self.state.base)?;
        let status = self.status()?;
        if self.is_at(sealed, &status, &setup_output)? {
            return Ok(());
        }
        if status.head.as_deref() != Some(sealed)
            || self.has_edits(sealed, &status, &setup_output)?
        {
            self.keep_snapshot()?;
        }
        self.reset_and_clean(sealed, &setup_output)
    }

    fn move_onto(&mut self, sealed: &str, tip: &str) -> Result<String, Failure> {
        if self.state.base == tip {
            return Ok(sealed.to_owned());
        }
        let history = self.history(sealed)?;
        if history.base == tip {
            return Ok(sealed.to_owned());
        }
        self.state.rebasing = true;
        self.save()?;

        // Git will not overwrite setup output with a file of the same name from the tip.
        let setup_output = self.setup_output(tip)?;
        let is_there = |path: &&Vec<u8>| self.git.folder.join(path.to_path_lossy()).is_file();
        let in_the_way: Vec<_> = setup_output.adopted.iter().filter(is_there).cloned().collect();
        let aside = self.empty_index()?;
        aside.add(in_the_way.iter().cloned())?;
        self.set_hidden_aside()?;
        self.clear(&in_the_way)?;

        let replayed = self.replay(&history, tip, &setup_output);
        if replayed.is_err() && !in_the_way.is_empty() {
            aside.check_out()?;
        }
        replayed
    }

    /// Deletes those of the paths that are not tracked.
    fn clear(&self, paths: &[Vec<u8>]) -> Result<(), Failure> {
        if !paths.is_empty() {
            paths.iter().try_for_each(|path| self.delete(path))?;
            self.git.call(&["reset", "--quiet", "--hard"]).run()?;
        }
        Ok(())
    }

    fn replay(
        &self,
        history: &History,
        tip: &str,
        setup_output: &SetupOutput,
    ) -> Result<String, Failure> {
        if let Some(merged) = self.merged_base()? {
            return self.merge_again(&history.head, tip, &merged, setup_output);
        }
        let squashed = self.without_merges(history)?;
        let mut tries = 1;
        while let Err(error) = self.run_rebase(squashed.as_deref(), &history.base, tip) {
            let status = self.with_long_grace().status();
            self.abort(&history.head)?;
            let status = status?;
            let conflicted = status.unmerged();
            if !conflicted.is_empty() {
                return Err(conflict_with_tip(&conflicted));
            }
            if !error.is_contention() || tries == TRIES {
                return Err(error.context("The work could not be rebased."));
            }
            tries += 1;
            self.set_hidden_aside()?;
        }
        let open = self.with_long_grace();
        open.delete_untracked(setup_output)?;
        Ok(open.git.head_commit()?)
    }

    /// Squashes a history that has a merge. Returns `None` if it has none.
    pub fn without_merges(&self, history: &History) -> Result<Option<String>, Failure> {
        let has_merge = history.commits.iter().any(|commit| commit.parents.len() > 1);
        has_merge.then(|| self.squash(history)).transpose()
    }

    pub fn run_rebase(
        &self,
        squashed: Option<&str>,
        base: &str,
        tip: &str,
    ) -> Result<(), GitError> {
        if let Some(squashed) = squashed {
            self.git.call(&["reset", "--quiet", "--soft", squashed, "--"]).run()?;
        }
        // If the lock file stays, git's error names it.
        let _ = self.admin.await_lock(INDEX_LOCK, &self.git);
        super::queue::replay(&self.git, base, tip).run().map(drop)
    }

    fn abort(&self, sealed: &str) -> Result<(), Failure> {
        // Git cannot abort a rebase that was killed early. The reset below covers that.
        let open = self.with_long_grace();
        let _ = open.git.call(&["rebase", "--abort"]).no_retry().run();
        open.reset_and_clean(sealed, &open.setup_output(&open.state.base)?)
    }
}

pub fn conflict_with_tip(paths: &[&[u8]]) -> Failure {
    let reason =
        format!("The work conflicts with what has landed since, in {}.", name_paths(paths));
    Failure::new(FailureKind::Conflict, reason)
}
