//! Merges a piece into a branch of the user's. The commit is made elsewhere first, so all that
//! happens to their branch and checkout is one fast-forward, or nothing.

use std::collections::HashSet;

use bstr::ByteSlice;
use reprise_core::diff::MergeMethod;
use reprise_core::{Code, Refusal};

use super::PLAIN_MERGE;
use super::rehearsal::Rehearsal;
use crate::branch::{Ref, full_name};
use crate::command::Git;
use crate::error::{Cause, GitError, name_paths};
use crate::{Repo, layout};

pub struct MergeOrder<'a> {
    /// The piece's branch, and the commit of it to merge.
    pub branch: &'a str,
    pub tip: &'a str,
    pub into: &'a str,
    /// Where the target stood when the merge was previewed, and what the preview found squashed.
    pub onto: &'a str,
    pub squashed: Option<&'a str>,
    pub method: MergeMethod,
    pub message: &'a str,
}

impl Repo {
    /// The commit of the local branch `into`, if `branch` can be merged there now.
    pub fn merge_target(&self, branch: &str, into: &str) -> Result<String, Refusal> {
        Ok(self.target(branch, into)?.commit)
    }

    /// Returns where the target now stands, or `None` if it held the work already. `check` gets the
    /// commit that the target is to be at, after the hooks and before anything has changed.
    pub fn merge(
        &self,
        order: &MergeOrder<'_>,
        check: impl FnOnce(&str) -> Result<(), Refusal>,
    ) -> Result<Option<String>, Refusal> {
        let MergeOrder { branch, tip, onto, method, .. } = *order;
        let made = if self.git.is_ancestor(tip, onto)? {
            None
        } else if method == MergeMethod::FastForward {
            self.check_can_fast_forward(order)?;
            Some(tip.to_owned())
        } else {
            Rehearsal::at(self, branch, onto)?.merge(order)?
        };
        let Some(commit) = made else { return self.unmoved_target(order).map(|_| None) };
        // The check may take an hour, so what would stop the merge anyway is said first.
        if let Some(checkout) = &self.unmoved_target(order)?.checked_out_in {
            check_no_edits_in_the_way(&self.git.within(checkout), onto, &commit)?;
        }
        check(&commit)?;
        // Hooks and the check take their time, and a person may have committed or switched
        // branches meanwhile.
        let now = self.unmoved_target(order)?;
        match &now.checked_out_in {
            Some(checkout) => fast_forward(&self.git.within(checkout), &now.commit, &commit)?,
            None => {
                let why = format!("reprise: merge {branch}");
                let swap = ["update-ref", "-m", &why, &now.name, &commit, &now.commit];
                self.git.call(&swap).with_hooks().run()?;
            }
        }
        if method == MergeMethod::Squash
            && let Err(error) = self.remember_squash(order, &commit)
        {
            tracing::warn!(%error, "a second squash of this piece may conflict with this one");
        }
        Ok(Some(commit))
    }

    fn check_can_fast_forward(&self, order: &MergeOrder<'_>) -> Result<(), Refusal> {
        if self.git.is_ancestor(order.onto, order.tip)? {
            return Ok(());
        }
        let message = format!(
            "{} has commits that the piece lacks, so it cannot be fast-forwarded. Nothing was changed.",
            order.into
        );
        Err(Refusal::new(Code::Conflict, message)
            .hint("Merge or squash instead, or first use Update from Base (`reprise sync`)."))
    }

    fn unmoved_target(&self, order: &MergeOrder<'_>) -> Result<Ref, Refusal> {
        let now = self.target(order.branch, order.into)?;
        if now.commit != order.onto {
            let message = format!("{} moved during the merge. Nothing was changed.", order.into);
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
        let (state, place, fix) = match &target.checked_out_in {
            Some(place) if place.exists() => return Ok(target),
            Some(place) => ("checked out", place.clone(), "It is gone: run `git worktree prune`."),
            None => match layout::rebasing(self.root(), &target.name) {
                Some(place) => ("being rebased", place, "Finish or abort that, and merge again."),
                None => return Ok(target),
            },
        };
        let message = format!("{into} is {state} in {}. Nothing was changed.", place.display());
        Err(Refusal::new(Code::RepositoryNotReady, message).hint(fix))
    }
}

fn fast_forward(checkout: &Git, from: &str, to: &str) -> Result<(), Refusal> {
    check_no_edits_in_the_way(checkout, from, to)?;
    let merge = checkout.call(&PLAIN_MERGE).arg("--ff-only").arg("--no-squash");
    let Err(error) = merge.arg("--no-overwrite-ignore").arg(to).with_hooks().run() else {
        return Ok(());
    };
    // What fails after the move is only a hook.
    if checkout.commit_of("HEAD")?.as_deref() == Some(to) {
        return Ok(());
    }
    Err(match &paths_named_by(&error)[..] {
        [] => Refusal::from(error)
            .hint(format!("Put that right in {}, and merge again.", checkout.folder.display())),
        paths => would_overwrite(checkout, paths),
    })
}

/// Git itself guards untracked and ignored files, but would bring back one that was deleted.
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

/// Git sets the paths that are in its way on lines of their own, each after a tab.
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
