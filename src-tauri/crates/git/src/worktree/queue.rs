//! The landing queue's operations on a worktree whose work is sealed.

use std::collections::HashSet;

use bstr::ByteSlice;
use reprise_core::screening::Suspect;
use reprise_core::secrets::Secrets;
use reprise_core::{Failure, Stacked};

use super::seal::Sealed;
use super::{OpenWorktree, Worktree, diff};
use crate::command::{Call, Git};
use crate::error::unverifiable;

impl Worktree {
    /// Returns the base and the head of the sealed work, which is squashed first if it has a merge.
    pub(super) fn linear_sealed_work(&self) -> Result<(String, String), Failure> {
        let open = self.lock()?;
        let history = open.history(open.sealed_commit()?)?;
        let head = open.without_merges(&history)?.unwrap_or_else(|| history.head.clone());
        Ok((history.base, head))
    }

    /// The commit that the sealed work builds on, and the files that both it and the tip have
    /// changed.
    pub fn overlap_with_tip(&self) -> Result<(String, Vec<String>), Failure> {
        let open = self.open()?;
        let history = open.history(open.sealed_commit()?)?;
        let changed = |to: &str| diff::between(&open.git, &history.base, to).map(diff::paths);
        let landed: HashSet<_> = changed(&open.piece_tip()?)?.into_iter().collect();
        let shared = changed(&history.head)?.into_iter().filter(|path| landed.contains(path));
        Ok((history.base.clone(), shared.map(|path| path.to_str_lossy().into()).collect()))
    }

    /// Screens the sealed commits for what must not land.
    pub fn screen(&self, secrets: &Secrets) -> Result<Vec<Suspect>, Failure> {
        let open = self.open()?;
        let (history, merged) = (open.history(open.sealed_commit()?)?, open.merged_base()?);
        let bases = Vec::from_iter([&*history.base].into_iter().chain(merged.as_deref()));
        if history.commits.is_empty() {
            Ok(Vec::new())
        } else {
            self.repo.screen(&bases, &history.head, secrets)
        }
    }

    /// Moves the worktree from its sealed commits to their landed copies. A worktree that somebody
    /// has changed since the seal stays as it is.
    pub fn follow_landing(&self, landed: &Stacked) -> Result<(), Failure> {
        if !self.exists() {
            return Ok(());
        }
        let mut open = self.lock()?;
        let Some(Sealed { commit: sealed, .. }) = &open.state.sealed else { return Ok(()) };
        let (status, setup_output) = (open.status()?, open.setup_output(&open.state.base)?);
        let is_untouched = status.on_task_branch
            && status.head.as_ref() == Some(sealed)
            && open.half_done()?.is_none()
            && !open.has_edits(sealed, &status, &setup_output)?;
        if !is_untouched {
            return Ok(());
        }
        open.state.landed_copies = Some(landed.clone());
        open.save()?;
        open.finish_move_to_landed()
    }
}

impl OpenWorktree<'_> {
    /// Completes the move to the landed commits. If it stayed half done, other tasks' work would
    /// look like deletions by this task.
    pub(super) fn finish_move_to_landed(&mut self) -> Result<(), Failure> {
        let Some(Stacked { before, commit }) = self.state.landed_copies.take() else {
            return Ok(());
        };
        let open = self.with_long_grace();
        open.reset_and_clean(&commit, &self.setup_output(&self.state.base)?)?;
        open.reapply_setup_edits(&commit)?;
        self.state.base = before;
        self.state.sealed.iter_mut().for_each(|sealed| sealed.commit.clone_from(&commit));
        self.save()
    }

    fn sealed_commit(&self) -> Result<&str, Failure> {
        let sealed = self.state.sealed.as_ref().map(|sealed| &*sealed.commit);
        sealed.ok_or_else(|| unverifiable("Its work has not been committed for landing."))
    }
}

/// Builds a rebase of the commits after `base` that ignores the user's rebase settings. No hook
/// runs, since the commits have passed them already. Git signs the new commits if signing is on.
pub fn replay<'a>(git: &'a Git, base: &str, onto: &str) -> Call<'a> {
    let options = ["rebase", "--quiet", "--merge", "--empty=drop", "--no-fork-point"];
    let rest = ["--no-autostash", "--no-autosquash", "--strategy=ort", "--onto", onto, base];
    git.call(&[&options[..], &rest].concat())
        .setting("notes.rewrite.rebase=false")
        .setting("rebase.rebaseMerges=false")
        .setting("rebase.updateRefs=false")
        .no_retry()
}
