//! A worktree that somebody emptied, as with `rm -rf WORKTREE/*`. Git still knows it, and would take
//! the deletions for work.

use std::fs;

use reprise_core::Failure;

use super::Worktree;
use super::diff::records;
use crate::error::unverifiable;

impl Worktree {
    /// Whether only hidden files are left, although neither `git rm` nor the launch of its last snapshot
    /// deleted the others.
    pub fn is_emptied(&self) -> bool {
        let is_visible = |name: &[u8]| !name.starts_with(b".");
        let Ok(entries) = fs::read_dir(&self.path) else { return false };
        if entries.flatten().any(|entry| is_visible(entry.file_name().as_encoded_bytes())) {
            return false;
        }
        let Ok(open) = self.open() else { return false };
        let lists_visible = |args: &[&str]| {
            open.git.call(args).run().is_ok_and(|list| records(&list).any(is_visible))
        };
        lists_visible(&["ls-files", "-z", "--deleted"])
            && self
                .saved
                .as_ref()
                .is_none_or(|saved| lists_visible(&["ls-tree", "-z", "--name-only", saved]))
    }

    pub(super) fn check_not_emptied(&self) -> Result<(), Failure> {
        match self.is_emptied() {
            true => Err(unverifiable(format!(
                "The files in {} have been deleted. Recover brings them back. To land such a deletion, make it with `git rm`.",
                self.path.display()
            ))),
            false => Ok(()),
        }
    }

    /// Removes an emptied worktree, so that it is rebuilt like any that was lost. What is left of it
    /// goes into a snapshot that is named after `reference`.
    pub fn discard_if_emptied(&self, reference: &str) -> Result<(), Failure> {
        if self.is_emptied() {
            self.remove_after_snapshot(&format!("{reference}-emptied"))?;
            self.remark(
                "Its files had been deleted. They come back from its branch and its last snapshot.",
            );
        }
        Ok(())
    }
}
