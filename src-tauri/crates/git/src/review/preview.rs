//! What a merge of a piece would add to its target.

use std::collections::BTreeSet;

use reprise_core::diff::{DiffFile, MergeMethod};
use reprise_core::{Extras, Refusal};

use super::squashes::Squashed;
use crate::Repo;

/// A piece's branch, and where its commits came from.
pub struct PieceHistory<'a> {
    pub branch: &'a str,
    pub tip: &'a str,
    /// The base's name, and the commit of it that the branch was made from.
    pub base: &'a str,
    pub start: &'a str,
    /// The commits that Update from Base has merged.
    pub synced: &'a [String],
    /// The last commit of each task.
    pub landed: &'a [String],
}

pub struct MergePreview {
    /// Two commits that differ by what the merge adds. The second is the tip where that is
    /// possible, since comments and findings count the lines of the tip's files.
    pub range: [String; 2],
    pub files: Vec<DiffFile>,
    /// The merged tree. `None` if the merge conflicts.
    pub tree: Option<String>,
    pub conflicts: Vec<String>,
    /// The target holds work of the piece as a squash.
    pub was_squashed: bool,
    /// The last commit of that work, unless the branch has since merged the squash.
    pub squashed: Option<String>,
    pub extras: Option<Extras>,
}

impl MergePreview {
    pub fn default_method(&self) -> MergeMethod {
        MergeMethod::default_for(self.was_squashed, self.extras.as_ref())
    }
}

impl Repo {
    /// Previews a merge into `target`. It writes objects, and changes nothing else.
    pub fn preview_merge(
        &self,
        piece: &PieceHistory<'_>,
        target: &str,
    ) -> Result<MergePreview, Refusal> {
        let (git, tip) = (&self.git, piece.tip);
        let squash = self.squashed_into(piece, target)?;
        let (was_squashed, squashed) = (squash != Squashed::Nothing, squash.unknown_to_git());
        let bases = git.merge_bases(&self.with_squashed(squashed.as_deref(), target)?, tip)?;
        let (range, tree, changed, conflicts) = if bases == [target] {
            let changed = git.changed_paths(target, tip)?;
            ([target, tip].map(str::to_owned), Some(git.tree_of(tip)?), changed, Vec::new())
        } else {
            let trial = git.try_merge(&bases, target, tip)?;
            let range = match &trial.tree {
                Some(tree) => self.range_of(tree, &trial.changed, &bases[0], target, tip)?,
                None => [bases[0].clone(), tip.to_owned()],
            };
            (range, trial.tree, trial.changed, Vec::from_iter(trial.conflicts))
        };
        let mut files = self.diff_files(&range[0], &range[1])?;
        let is_changed = |path: &String| changed.contains(path);
        files.retain(|it| is_changed(&it.path) || it.old_path.as_ref().is_some_and(is_changed));
        let extras = self.extras(piece, target, &changed)?;
        Ok(MergePreview { range, files, tree, conflicts, was_squashed, squashed, extras })
    }

    fn range_of(
        &self,
        tree: &str,
        changed: &BTreeSet<String>,
        fork: &str,
        target: &str,
        tip: &str,
    ) -> Result<[String; 2], Refusal> {
        let git = &self.git;
        if git.changed_paths(fork, tip)? == *changed
            && git.changed_paths(fork, target)?.is_disjoint(changed)
        {
            return Ok([fork.to_owned(), tip.to_owned()]);
        }
        // Reverting the merge's additions in the tip gives a diff with the tip's line numbers.
        let merged = git.synthetic_commit(tree, &[target])?;
        let undone = git.try_merge(std::slice::from_ref(&merged), tip, target)?;
        Ok(match undone.tree.filter(|_| undone.changed == *changed) {
            Some(without) => [git.synthetic_commit(&without, &[])?, tip.to_owned()],
            None => [target.to_owned(), merged],
        })
    }
}
