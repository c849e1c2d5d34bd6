//! Read-only queries for the engine's periodic checks. Nothing here changes a ref or a work tree.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use bstr::ByteSlice;
use reprise_core::Failure;

use crate::command::Git;
use crate::error::GitError;
use crate::worktree::diff::records;
use crate::{Repo, layout};

/// How many of the commits that touch a file are searched for an equal patch.
const MAX_CANDIDATES: &str = "--max-count=200";

/// Whether the folder is a linked worktree of some repository that has not been moved or deleted.
pub fn is_linked_worktree(path: &Path) -> bool {
    layout::admin_folder(path).is_some()
}

impl Repo {
    /// Whether the repository is still at its path. This starts no process.
    pub fn is_present(&self) -> bool {
        layout::common_folder(self.root()).is_some()
    }

    /// Maps each ref with one of these full names, or beneath one, to its commit.
    pub fn commits_by_ref(&self, names: &[&str]) -> Result<BTreeMap<String, String>, Failure> {
        Ok(self.git.refs(names)?.into_iter().map(|found| (found.name, found.commit)).collect())
    }

    pub fn commit_named(&self, revision: &str) -> Result<Option<String>, Failure> {
        Ok(self.git.commit_of(revision)?)
    }

    pub fn descends_from(&self, commit: &str, ancestor: &str) -> Result<bool, Failure> {
        Ok(self.git.is_ancestor(ancestor, commit)?)
    }

    pub fn have_same_files(&self, one: &str, other: &str) -> bool {
        self.git
            .tree_of(one)
            .is_ok_and(|one| self.git.tree_of(other).is_ok_and(|other| one == other))
    }

    /// Returns one of `commits` that no other descends from. Commits that git lacks are skipped.
    pub fn newest_of<'a>(
        &self,
        commits: impl Iterator<Item = &'a str>,
    ) -> Result<Option<String>, Failure> {
        let input: String = commits.flat_map(|commit| [commit, "\n"]).collect();
        let options = ["rev-list", "--topo-order", "--max-count=1", "--ignore-missing", "--stdin"];
        Ok(Some(self.git.call(&options).input(input).text()?).filter(|commit| !commit.is_empty()))
    }

    /// Whether `target` contains all of `base..head`: as ancestors, as equal patches, or squashed.
    pub fn has_merged(&self, target: &str, base: &str, head: &str) -> Result<bool, Failure> {
        Ok(self.git.is_ancestor(head, target)?
            || self.git.has_each_patch(target, base, head)?
            || self.git.has_whole_patch(target, base, head)?)
    }
}

impl Git {
    fn has_each_patch(&self, target: &str, base: &str, head: &str) -> Result<bool, GitError> {
        // A merge has no patch, and may still hold work.
        let merges =
            self.call(&["rev-list", "--merges", head, "--not", base, target, "--"]).run()?;
        let verdicts = self.call(&["cherry", target, head, base]).text()?;
        let all_equal = verdicts.lines().all(|line| line.starts_with('-'));
        Ok(merges.is_empty() && !verdicts.is_empty() && all_equal)
    }

    fn has_whole_patch(&self, target: &str, base: &str, head: &str) -> Result<bool, GitError> {
        let paths = self.call(&["diff-tree", "-r", "-z", "--name-only", base, head, "--"]).run()?;
        let Some(path) = records(&paths).next() else {
            return Ok(false);
        };
        let search = ["rev-list", "--no-merges", MAX_CANDIDATES, target, "--not", base, "--"];
        let search = self.call(&search).arg(&*path.to_path_lossy());
        let candidates = search.env("GIT_LITERAL_PATHSPECS", "1").run()?;
        if candidates.is_empty() {
            return Ok(false);
        }
        let whole = self.patch_ids(format!("{head} {base}\n").into())?;
        Ok(!whole.is_disjoint(&self.patch_ids(candidates)?))
    }

    /// Returns the patch ids of `commits`. Each line holds a commit, and optionally one to compare
    /// it with.
    fn patch_ids(&self, commits: Vec<u8>) -> Result<BTreeSet<String>, GitError> {
        let options = ["diff-tree", "--stdin", "-r", "-p", "--full-index", "--no-renames"];
        let patches = self.call(&options).input(commits).run()?;
        let ids = self.call(&["patch-id", "--stable"]).input(patches).text()?;
        Ok(ids.lines().filter_map(|line| Some(line.split_once(' ')?.0.to_owned())).collect())
    }
}
