//! Merges a piece into one of the user's branches. The commit is made in a temporary worktree, so
//! the user's branch and checkout see one fast-forward or nothing.

use std::collections::HashSet;

use bstr::ByteSlice;
use reprise_core::diff::MergeMethod;
use reprise_core::{Code, Refusal};

use super::PLAIN_MERGE;
use super::merge_worktree::MergeWorktree;
use crate::branch::{Ref, full_name};
use crate::command::Git;
use crate::error::{Cause, GitError, name_paths};
use crate::{Repo, layout};

pub struct MergeParams<'a> {
    /// The piece's branch, and the commit of it to merge.
    pub branch: &'a str,
    pub tip: &'a str,
    pub into: &'a str,
    /// The target's commit when the merge was previewed, and the squashed work that the preview
    /// found.
    pub onto: &'a str,
    pub squashed: Option<&'a str>,
    pub method: MergeMethod,
    pub message: &'a str,
}

impl Repo {
    /// Returns the commit of the local branch `into`, if `branch` can be merged there now.
    pub fn merge_target(&self, branch: &str, into: &str) -> Result<String, Refusal> {
        Ok(self.target(branch, into)?.commit)
    }

    /// Merges, and returns the target's new commit, or `None` if it already had the work. `check`
    /// is called with that commit, after the hooks and before anything has changed.
    pub fn merge(
        &self,
        params: &MergeParams<'_>,
        check: impl FnOnce(&str) -> Result<(), Refusal>,
    ) -> Result<Option<String>, Refusal> {
        let MergeParams { branch, tip, onto, method, .. } = *params;
        let made = if self.git.is_ancestor(tip, onto)? {
            None
        } else if method == MergeMethod::FastForward {
            self.check_can_fast_forward(params)?;
            Some(tip.to_owned())
        } else {
            MergeWorktree::at(self, branch, onto)?.merge(params)?
        };
        let Some(commit) = made else { return self.unmoved_target(params).map(|_| None) };
        // The check may take an hour, so anything that would stop the merge anyway is reported
        // first.
        if let Some(checkout) = &self.unmoved_target(params)?.checked_out_in {
            check_no_edits_in_the_way(&self.git.in_folder(checkout), onto, &commit)?;
        }
        check(&commit)?;
        // Hooks and the check take their time, and a person may have committed or switched
        // branches meanwhile.
        let now = self.unmoved_target(params)?;
        match &now.checked_out_in {
            Some(checkout) => fast_forward(&self.git.in_folder(checkout), &now.commit, &commit)?,
            None => {
                let why = format!("reprise: merge {branch}");
                let swap = ["update-ref", "-m", &why, &now.name, &commit, &now.commit];
                self.git.call(&swap).with_hooks().run()?;
            }
        }
        if method == MergeMethod::Squash
            && let Err(error) = self.remember_squash(params, &commit)
        {
            tracing::warn!(%error, "a second squash of this piece may conflict with this one");
        }
        Ok(Some(commit))
    }

    fn check_can_fast_forward(&self, params: &MergeParams<'_>) -> Result<(), Refusal> {
        if self.git.is_ancestor(params.onto, params.tip)? {
            return Ok(());
        }
        let message = format!(
            "{} has commits that the piece lacks, so it cannot be fast-forwarded. Nothing was changed.",
            params.into
        );
        Err(Refusal::new(Code::Conflict, message)
            .hint("Merge or squash instead, or first use Update from Base (`reprise sync`)."))
    }

    fn unmoved_target(&self, params: &MergeParams<'_>) -> Result<Ref, Refusal> {
        let now = self.target(params.branch, params.into)?;
        if now.commit != params.onto {
            let message = format!("{} moved during the merge. Nothing was changed.", params.into);
            return Err(Refusal::new(Code::StaleView, message).hint("Merge again."));
        }
        Ok(now)
    }

    fn target(&self, branch: &str, into: &str) -> Result<Ref, Refusal> {
        let found = self.git.find_ref(&full_name(into))?.filter(|_| into != branch);
        let Some(target) = found else {
            let message = format!("There is no branch `{into}` here to merge into.");
            let (known, fix) = (self.branches()?, "Name a local branch other than the piece's.");
            let refusal = Refusal::new(Code::BadUsage, message);
            return Err(refusal.suggest(into, known.iter().map(String::as_str), fix));
        };
        let (state, folder, fix) = match &target.checked_out_in {
            Some(folder) if folder.exists() => return Ok(target),
            Some(folder) => {
                ("checked out", folder.clone(), "It is gone: run `git worktree prune`.")
            }
            None => match layout::rebasing(self.root(), &target.name) {
                Some(folder) => ("being rebased", folder, "Finish or abort that, and merge again."),
                None => return Ok(target),
            },
        };
        let message = format!("{into} is {state} in {}. Nothing was changed.", folder.display());
        Err(Refusal::new(Code::RepositoryNotReady, message).hint(fix))
    }
}

fn fast_forward(checkout: &Git, from: &str, to: &str) -> Result<(), Refusal> {
    check_no_edits_in_the_way(checkout, from, to)?;
    let merge = checkout.call(&PLAIN_MERGE).arg("--ff-only").arg("--no-squash");
    let Err(error) = merge.arg("--no-overwrite-ignore").arg(to).with_hooks().run() else {
        return Ok(());
    };
    // If HEAD has moved, the merge succeeded and only a hook failed.
    if checkout.commit_of("HEAD")?.as_deref() == Some(to) {
        return Ok(());
    }
    Err(match &paths_named_by(&error)[..] {
        [] => Refusal::from(error)
            .hint(format!("Put that right in {}, and merge again.", checkout.folder.display())),
        paths => would_overwrite(checkout, paths),
    })
}

/// Refuses a merge that would touch a file with uncommitted changes. Git itself protects untracked
/// and ignored files, but would bring back a file that the user has deleted.
fn check_no_edits_in_the_way(checkout: &Git, from: &str, to: &str) -> Result<(), Refusal> {
    let changed = ["diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to, "--"];
    let changed = checkout.call(&changed).run()?;
    let changed: HashSet<_> = changed.split_str("\0").collect();
    let status = ["status", "--porcelain", "-z", "--no-renames", "-uno", "--ignore-submodules=all"];
    let status = checkout.call(&status).run()?;
    let edited = status.split_str("\0").filter_map(|record| record.get(3..));
    let edited: Vec<_> = edited.filter(|path| changed.contains(path)).map(<[u8]>::to_vec).collect();
    if edited.is_empty() { Ok(()) } else { Err(would_overwrite(checkout, &edited)) }
}

/// Extracts the paths that block a merge. Git prints each on its own line, after a tab.
fn paths_named_by(error: &GitError) -> Vec<Vec<u8>> {
    let Cause::Failed { stderr, .. } = &error.cause else { return Vec::new() };
    stderr.lines().filter_map(|line| line.strip_prefix('\t')).map(Into::into).collect()
}

fn would_overwrite(checkout: &Git, paths: &[Vec<u8>]) -> Refusal {
    let message = format!(
        "The merge would overwrite uncommitted work in {}: {}. Nothing was changed.",
        checkout.folder.display(),
        name_paths(paths)
    );
    Refusal::new(Code::Conflict, message).hint("Commit, stash or move that, and merge again.")
}
