//! A merge of trees that touches no ref, index or file of the user's.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use reprise_core::{Code, Refusal};

use crate::command::Git;
use crate::error::GitError;
use crate::worktree::diff::records;

pub(super) struct Trial {
    /// `None` if it conflicts.
    pub tree: Option<String>,
    /// Where the result differs from `ours`, the conflicts included.
    pub changed: BTreeSet<String>,
    pub conflicts: BTreeSet<String>,
}

impl Git {
    /// `merge-tree --write-tree` needs git 2.38. This merges in a scratch index, and git writes
    /// only the files that change into an empty scratch folder.
    pub(super) fn try_merge(
        &self,
        bases: &[String],
        ours: &str,
        theirs: &str,
    ) -> Result<Trial, Refusal> {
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
        let is_clean = merge.arg("--").arg(ours).arg(theirs).once().answer()?.is_some();
        let differing = |filter| {
            let list = ["diff-index", "--cached", "-z", "--name-only", "--ignore-submodules=none"];
            call(&[&list[..], &[filter, ours, "--"]].concat()).run().map(|it| paths(&it))
        };
        Ok(Trial {
            changed: differing("--no-renames")?,
            conflicts: if is_clean { BTreeSet::new() } else { differing("--diff-filter=U")? },
            tree: is_clean.then(|| call(&["write-tree"]).line()).transpose()?,
        })
    }

    /// Two histories with nothing in common, as after an amend of the first commit, part at the
    /// empty tree.
    pub(super) fn merge_bases(&self, one: &str, other: &str) -> Result<Vec<String>, GitError> {
        Ok(match self.call(&["merge-base", "--all", one, other]).answer()? {
            Some(bases) => bases.lines().map(str::to_owned).collect(),
            None => vec![self.stand_in(&self.call(&["mktree"]).input("").line()?, &[])?],
        })
    }

    /// A commit that is on no branch. The same tree and parents always give the same one.
    pub(super) fn stand_in(&self, tree: &str, parents: &[&str]) -> Result<String, GitError> {
        const EPOCH: &str = "@0 +0000";
        let commit = self.call(&["commit-tree", "--no-gpg-sign", "-m", "Trial merge", tree]);
        let commit = parents.iter().fold(commit, |call, parent| call.arg("-p").arg(parent));
        let commit = commit.env("GIT_AUTHOR_DATE", EPOCH).env("GIT_COMMITTER_DATE", EPOCH);
        commit.committed_by_reprise().authored_by_reprise().line()
    }

    pub(super) fn changed_paths(&self, from: &str, to: &str) -> Result<BTreeSet<String>, GitError> {
        let list = ["diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none"];
        Ok(paths(&self.call(&[&list[..], &["--no-renames", from, to, "--"]].concat()).run()?))
    }
}

fn paths(listing: &[u8]) -> BTreeSet<String> {
    records(listing).map(|path| path.to_str_lossy().into()).collect()
}
