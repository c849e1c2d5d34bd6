//! Commits what an agent left uncommitted, and reports what the user's hooks keep out.

use reprise_core::Failure;

use super::OpenWorktree;
use super::status::Entry;
use crate::error::name_paths;

const NOT_COMMITTED: &str = "The changes could not be committed; check the hooks and signing.";

impl OpenWorktree<'_> {
    /// Commits `tree` when there is no hook to run and nothing to sign. That is faster than `git
    /// commit`, which would look at every file again.
    pub fn commit_without_hooks(
        &self,
        message: &str,
        tree: &str,
        head: &str,
    ) -> Result<String, Failure> {
        let message = git2::message_prettify(message.replace('\0', ""), None).unwrap_or_default();
        let call =
            self.git.call(&["commit-tree", "--no-gpg-sign", "-p", head, tree]).input(message);
        let commit = call.text().map_err(|error| error.context(NOT_COMMITTED))?;
        self.move_branch(&commit).map(|()| commit)
    }

    /// Commits the index with the user's hooks, and returns the commit. `staged` lists the changed
    /// paths.
    pub fn commit_leftovers(&self, message: &str, staged: &[Vec<u8>]) -> Result<String, Failure> {
        let message = message.replace('\0', "");
        let commit = || {
            // Git sees nothing to commit if only a submodule moved and the config ignores
            // submodules.
            let options = ["commit", "--quiet", "--allow-empty", "--allow-empty-message", "-m"];
            self.git.run_with_hooks(&self.handle.task_ref, |git| git.call(&options).arg(&message))
        };
        let mut made = commit();
        // A formatter may fix the files and then fail, expecting a person to add them again.
        if made.as_ref().is_err_and(|error| error.exited_with_1())
            && let rewritten @ [_, ..] = &self.still_changed(staged, |entry| entry.unstaged)?[..]
        {
            self.own_index().add(rewritten.iter().cloned())?;
            self.handle.remark(format!("A hook rewrote {}.", name_paths(rewritten)));
            made = commit();
        }
        made.map_err(|error| error.context(NOT_COMMITTED))?;
        if let left @ [_, ..] = &self.still_changed(staged, |_| true)?[..] {
            let kept = self.keep_snapshot()?;
            self.handle.remark(format!(
                "A hook left changes to {} out of the commit. They do not land, and are in {kept}.",
                name_paths(left)
            ));
        }
        Ok(self.git.head_commit()?)
    }

    fn still_changed(
        &self,
        paths: &[Vec<u8>],
        counts: impl Fn(&Entry) -> bool,
    ) -> Result<Vec<Vec<u8>>, Failure> {
        let setup_output = self.setup_output(&self.state.base)?;
        let mut changed = Vec::new();
        for entry in self.status()?.entries.into_iter().filter(counts) {
            // Setup's edit of a file that the task edits too stays in the work tree.
            if paths.contains(&entry.path)
                && (!setup_output.was_edited(&entry.path)
                    || self.are_edits("HEAD", std::slice::from_ref(&entry), &setup_output)?)
            {
                changed.push(entry.path);
            }
        }
        Ok(changed)
    }
}
