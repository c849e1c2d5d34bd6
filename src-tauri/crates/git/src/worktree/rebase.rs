//! Puts the sealed work on the piece's tip.

use bstr::ByteSlice;
use reprise_core::flow::Leftovers;
use reprise_core::{Failure, FailureKind};

use super::admin::INDEX_LOCK;
use super::history::History;
use super::residue::Residue;
use super::seal::Sealed;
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
    /// Rebases the commit that was last sealed, so nothing that came since can land.
    /// Afterwards the work tree is the clean result, plus residue, ignored files and masked edits.
    pub fn rebase(&self) -> Result<Rebased, Failure> {
        let mut open = self.claim()?;
        let Sealed { commit: sealed, changed } = match open.state.sealed.clone() {
            Some(sealed) => sealed,
            None => open.seal("", Leftovers::Park)?,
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
        open.patient().put_back_touched(moved.as_ref().unwrap_or(&sealed))?;
        Ok(Rebased { tip, commit: moved? })
    }
}

impl OpenWorktree<'_> {
    pub fn undo_cut_short_rebase(&mut self) -> Result<(), Failure> {
        if !self.state.rebasing {
            return Ok(());
        }
        if let Some(Sealed { commit: sealed, .. }) = &self.state.sealed
            && matches!(self.half_done()?, Some(Operation::Rebase | Operation::Merge))
        {
            // A person may have taken it up since.
            self.keep_snapshot()?;
            self.abort(sealed)?;
            self.put_back_touched(sealed)?;
        }
        self.state.rebasing = false;
        self.save()
    }

    /// What came after the seal is no part of the work that lands, and goes into a snapshot.
    pub fn return_to(&self, sealed: &str) -> Result<(), Failure> {
        let residue = self.residue(&self.state.base)?;
        let status = self.status()?;
        if self.is_at(sealed, &status, &residue)? {
            return Ok(());
        }
        if status.head.as_deref() != Some(sealed) || self.has_edits(sealed, &status, &residue)? {
            self.keep_snapshot()?;
        }
        self.restore(sealed, &residue)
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

        // Git will not write a file of the tip's over residue of the same name.
        let residue = self.residue(tip)?;
        let is_there = |path: &&Vec<u8>| self.git.folder.join(path.to_path_lossy()).is_file();
        let in_the_way: Vec<_> = residue.adopted.iter().filter(is_there).cloned().collect();
        let aside = self.empty_index()?;
        aside.add(in_the_way.iter().cloned())?;
        self.set_hidden_aside()?;
        self.clear(&in_the_way)?;

        let replayed = self.replay(&history, tip, &residue);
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

    fn replay(&self, history: &History, tip: &str, residue: &Residue) -> Result<String, Failure> {
        if let Some(merged) = self.merged_base()? {
            return self.merge_again(&history.head, tip, &merged, residue);
        }
        let squashed = self.without_merges(history)?;
        let mut tries = 1;
        while let Err(error) = self.run_rebase(squashed.as_deref(), &history.base, tip) {
            let status = self.patient().status();
            self.abort(&history.head)?;
            let status = status?;
            let conflicted = status.unmerged();
            if !conflicted.is_empty() {
                return Err(conflict_with_tip(&conflicted));
            }
            if !error.is_contention() || tries == TRIES {
                return Err(error.during("The work could not be rebased."));
            }
            tries += 1;
            self.set_hidden_aside()?;
        }
        let open = self.patient();
        open.sweep(residue)?;
        Ok(open.git.head_commit()?)
    }

    /// `None` if the history has no merge.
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
        // If the lock stays, git names it.
        let _ = self.admin.await_lock(INDEX_LOCK, &self.git);
        super::queue::replay(&self.git, base, tip).run().map(drop)
    }

    fn abort(&self, sealed: &str) -> Result<(), Failure> {
        // Git cannot abort a rebase that was killed early. The restore covers that.
        let open = self.patient();
        let _ = open.git.call(&["rebase", "--abort"]).once().run();
        open.restore(sealed, &open.residue(&open.state.base)?)
    }
}

pub fn conflict_with_tip(paths: &[&[u8]]) -> Failure {
    let reason =
        format!("The work conflicts with what has landed since, in {}.", name_paths(paths));
    Failure::new(FailureKind::Conflict, reason)
}
