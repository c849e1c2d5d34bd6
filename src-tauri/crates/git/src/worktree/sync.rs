//! Update from Base: a task whose work is a merge of the base, which must land as a merge.

use std::collections::HashSet;

use bstr::ByteSlice;
use reprise_core::flow::Leftovers;
use reprise_core::{ChangedPath, Failure, FailureKind};

use super::rebase::conflict_with_tip;
use super::rewrite::Committer;
use super::setup_output::SetupOutput;
use super::status::Operation;
use super::{OpenWorktree, Worktree, diff, markers};
use crate::error::name_paths;
use crate::review::PLAIN_MERGE;

/// The file that names the commit of the base that this worktree merges.
const MERGED_BASE: &str = "merged-base";

impl Worktree {
    /// Merges `commit`, unless that is done or under way. On a conflict it leaves the merge under
    /// way, and returns the conflicting paths.
    pub fn merge_from_base(&self, commit: &str, message: &str) -> Result<Vec<String>, Failure> {
        let mut open = self.lock()?;
        open.admin.write(MERGED_BASE, commit.as_bytes())?;
        if open.half_done()?.is_none() && !open.git.is_ancestor(commit, "HEAD")? {
            open.begin_merge(commit, message)?;
        }
        let status = open.status()?;
        Ok(status.unmerged().iter().map(|path| path.to_str_lossy().into()).collect())
    }

    /// Like `seal`, but it first commits a resolved merge, and returns only the changes that
    /// neither the piece nor the base has.
    pub fn seal_merge(
        &self,
        commit: &str,
        message: &str,
        leftovers: Leftovers,
    ) -> Result<Vec<ChangedPath>, Failure> {
        let mut open = self.lock()?;
        // A rebuilt worktree has no record of the merge.
        open.admin.write(MERGED_BASE, commit.as_bytes())?;
        open.mark_as_work(&open.files_added_by(commit)?)?;
        if open.half_done()? == Some(Operation::Merge) {
            open.commit_merge(message)?;
        }
        let sealed = open.seal(message, leftovers, None)?;
        if !open.git.is_ancestor(commit, &sealed.commit)? {
            open.state.sealed = None;
            open.save()?;
            let reason = format!(
                "The merge of the base is missing from the work. Run `git merge {commit}`, resolve \
                 its conflicts and commit it. Do not rebase it."
            );
            return Err(Failure::new(FailureKind::Conflict, reason));
        }
        let own = diff::paths(diff::between(&open.git, commit, &sealed.commit)?);
        let own: HashSet<_> = own.iter().map(|path| path.to_str_lossy()).collect();
        Ok(sealed.changed.into_iter().filter(|changed| own.contains(&*changed.path)).collect())
    }
}

impl OpenWorktree<'_> {
    pub fn merged_base(&self) -> Result<Option<String>, Failure> {
        Ok(self.admin.read(MERGED_BASE)?.map(|commit| commit.to_str_lossy().into()))
    }

    /// The files that the base has and the piece lacks.
    fn files_added_by(&self, commit: &str) -> Result<Vec<diff::Change>, Failure> {
        let changes = diff::between(&self.git, &self.state.base, commit)?;
        Ok(changes.into_iter().filter(|change| change.old.is_absent()).collect())
    }

    fn begin_merge(&mut self, commit: &str, message: &str) -> Result<(), Failure> {
        // Git merges only into a clean work tree. Setup output that the base now tracks is deleted
        // too.
        let head = self.git.head_commit()?;
        let (status, setup_output) = (self.status()?, self.setup_output(&self.state.base)?);
        if self.has_edits(&head, &status, &setup_output)? {
            let kept = self.keep_snapshot()?;
            self.handle.remark(format!("Uncommitted changes made way for the merge, into {kept}."));
        }
        self.mark_as_work(&self.files_added_by(commit)?)?;
        self.reset_and_clean(&head, &self.setup_output(&self.state.base)?)?;
        // The base may make the same edit as setup, and that must land.
        let shared = self.git.merge_base(&head, commit)?.unwrap_or_else(|| head.clone());
        let incoming = diff::paths(diff::between(&self.git, &shared, commit)?);
        self.state.setup_edits.retain(|change| !incoming.contains(&change.path));
        self.save()?;

        self.set_hidden_aside()?;
        let merged = self.git.run_with_hooks(&self.handle.task_ref, |git| {
            let merge = git.call(&PLAIN_MERGE).arg("--no-ff").arg("--commit").arg("--no-squash");
            merge.arg("-m").arg(message).arg(commit).no_retry()
        });
        let open = self.with_long_grace();
        match merged {
            Ok(_) => open.reapply_setup_edits("HEAD"),
            Err(_) if !open.status()?.unmerged().is_empty() => open.put_back_hidden(),
            Err(error) => {
                open.reset(&head)?;
                open.reapply_setup_edits(&head)?;
                Err(error.context("The base could not be merged."))
            }
        }
    }

    fn commit_merge(&self, message: &str) -> Result<(), Failure> {
        let status = self.status()?;
        if let unmerged @ [_, ..] = &status.unmerged()[..] {
            let reason = format!(
                "Conflicts with the base are unresolved in {}. Resolve them, and `git add` each.",
                name_paths(unmerged)
            );
            return Err(Failure::new(FailureKind::Conflict, reason));
        }
        markers::check(&self.git, "HEAD", &self.own_index().write_tree()?)?;
        let commit = self.git.run_with_hooks(&self.handle.task_ref, |git| {
            git.call(&["commit", "--quiet", "-m", message])
        });
        commit.map(drop).map_err(|error| {
            error.context("The merge could not be committed; check the hooks and signing.")
        })
    }

    /// Takes the place of a rebase. It makes one merge of the base into `tip`, which holds the
    /// sealed work with its conflict resolutions.
    pub fn merge_again(
        &self,
        sealed: &str,
        tip: &str,
        merged: &str,
        setup_output: &SetupOutput,
    ) -> Result<String, Failure> {
        let made = self.combine(sealed, tip, merged);
        self.with_long_grace().reset_and_clean(made.as_deref().unwrap_or(sealed), setup_output)?;
        made
    }

    fn combine(&self, sealed: &str, tip: &str, merged: &str) -> Result<String, Failure> {
        let merge = self.git.call(&PLAIN_MERGE).arg("--no-ff").arg("--no-commit");
        if let Err(error) = merge.arg("--no-squash").arg(tip).no_retry().run() {
            return Err(match &self.with_long_grace().status()?.unmerged()[..] {
                [] => error.context("The work could not be put on the piece's tip."),
                conflicted => conflict_with_tip(conflicted),
            });
        }
        let history = self.history(sealed)?;
        let message = history.commits.first().map_or("", |commit| &commit.subject);
        let tree = self.own_index().write_tree()?;
        let signing = if self.user()? == Committer::SigningUser { "-S" } else { "--no-gpg-sign" };
        let commit = self.git.call(&["commit-tree", signing, "-p", tip, "-p", merged, &tree]);
        Ok(commit.input(format!("{message}\n")).text()?)
    }
}
