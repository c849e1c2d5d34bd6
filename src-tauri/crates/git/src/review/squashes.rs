//! Git forgets what a squash held, so a second one would conflict with the first. These remember.

use super::MergeOrder;
use crate::Repo;
use crate::branch::mark;
use crate::error::GitError;

impl Repo {
    pub(super) fn remember_squash(
        &self,
        order: &MergeOrder<'_>,
        commit: &str,
    ) -> Result<(), GitError> {
        let (of, squash) = (mark("squashed", order.branch), mark("squash", order.branch));
        let transaction = format!("update {of} {}\nupdate {squash} {commit}\n", order.tip);
        self.git.call(&["update-ref", "--stdin"]).input(transaction).run().map(drop)
    }

    /// One commit with all that the piece has gained since a squash that `target` holds. `None` if
    /// there was no such squash, or the piece has been updated past it.
    pub(super) fn since_squash(
        &self,
        order: &MergeOrder<'_>,
        target: &str,
    ) -> Result<Option<String>, GitError> {
        let marked = |kind| self.git.commit_of(&mark(kind, order.branch));
        let Some((of, squash)) = marked("squashed")?.zip(marked("squash")?) else {
            return Ok(None);
        };
        let git = &self.git;
        if !git.is_ancestor(&squash, target)?
            || !git.is_ancestor(&of, order.tip)?
            || git.is_ancestor(&squash, order.tip)?
        {
            return Ok(None);
        }
        let tree = git.tree_of(order.tip)?;
        let commit =
            git.call(&["commit-tree", "--no-gpg-sign", "-m", "Since the squash", "-p", &of, &tree]);
        commit.committed_by_reprise().authored_by_reprise().line().map(Some)
    }
}
