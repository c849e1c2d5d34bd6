//! Tries a merge without touching any of the user's refs, index or files.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use reprise_core::{Code, Refusal};

use crate::command::Git;
use crate::error::GitError;
use crate::worktree::diff::records;

pub(super) struct TrialMerge {
    /// The merged tree. `None` if the merge conflicts.
    pub tree: Option<String>,
    /// The paths at which the result differs from `ours`, conflicts included.
    pub changed: BTreeSet<String>,
    pub conflicts: BTreeSet<String>,
}

impl Git {
    /// Merges in a temporary index, since `merge-tree --write-tree` needs git 2.38. Git writes only
    /// the files that change, into an empty temporary folder.
    pub(super) fn try_merge(
        &self,
        bases: &[String],
        ours: &str,
        theirs: &str,
    ) -> Result<TrialMerge, Refusal> {
        let scratch = || {
            tempfile::tempdir().map_err(|error| {
                Refusal::new(Code::Storage, format!("No temporary folder can be made: {error}."))
                    .hint("Check the free space, and `TMPDIR`.")
            })
        };
        let (index, files) = (scratch()?, scratch()?);
        let call = |arguments: &[&str]| {
            self.call(arguments)
                .env("GIT_INDEX_FILE", index.path().join("index"))
                .env("GIT_WORK_TREE", files.path())
                .env("GIT_LFS_SKIP_SMUDGE", "1")
                .setting("core.sparseCheckout=false")
        };
        call(&["read-tree", ours]).run()?;
        let merge = bases.iter().fold(call(&["merge-recursive"]), |call, base| call.arg(base));
        let is_clean = merge.arg("--").arg(ours).arg(theirs).no_retry().optional_text()?.is_some();
        let differing = |filter| {
            let list = ["diff-index", "--cached", "-z", "--name-only", "--ignore-submodules=none"];
            call(&[&list[..], &[filter, ours, "--"]].concat()).run().map(|it| paths(&it))
        };
        Ok(TrialMerge {
            changed: differing("--no-renames")?,
            conflicts: if is_clean { BTreeSet::new() } else { differing("--diff-filter=U")? },
            tree: is_clean.then(|| call(&["write-tree"]).text()).transpose()?,
        })
    }

    /// Lists the merge bases. Unrelated histories, as after an amend of the first commit, get a
    /// commit of the empty tree.
    pub(super) fn merge_bases(&self, one: &str, other: &str) -> Result<Vec<String>, GitError> {
        Ok(match self.call(&["merge-base", "--all", one, other]).optional_text()? {
            Some(bases) => bases.lines().map(str::to_owned).collect(),
            None => vec![self.synthetic_commit(&self.call(&["mktree"]).input("").text()?, &[])?],
        })
    }

    /// Makes a commit that is on no branch. The same tree and parents always give the same id.
    pub(super) fn synthetic_commit(
        &self,
        tree: &str,
        parents: &[&str],
    ) -> Result<String, GitError> {
        const EPOCH: &str = "@0 +0000";
        let commit = self.call(&["commit-tree", "--no-gpg-sign", "-m", "Trial merge", tree]);
        let commit = parents.iter().fold(commit, |call, parent| call.arg("-p").arg(parent));
        let commit = commit.env("GIT_AUTHOR_DATE", EPOCH).env("GIT_COMMITTER_DATE", EPOCH);
        commit.committed_by_reprise().authored_by_reprise().text()
    }

    pub(super) fn changed_paths(&self, from: &str, to: &str) -> Result<BTreeSet<String>, GitError> {
        let list = ["diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none"];
        Ok(paths(&self.call(&[&list[..], &["--no-renames", from, to, "--"]].concat()).run()?))
    }
}

fn paths(listing: &[u8]) -> BTreeSet<String> {
    records(listing).map(|path| path.to_str_lossy().into()).collect()
}
