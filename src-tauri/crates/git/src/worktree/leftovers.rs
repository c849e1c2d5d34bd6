//! Commits what an agent left uncommitted, and says what the user's hooks and ignore rules keep out.

use bstr::ByteSlice;
use reprise_core::Failure;

use super::residue::Residue;
use super::snapshot::Contents;
use super::status::Entry;
use super::{OpenWorktree, diff};
use crate::error::name_paths;

/// What people ignore everywhere, and nobody misses.
const LITTER: [&str; 14] = [
    ".DS_Store",
    "Thumbs.db",
    "*.sw?",
    "*~",
    ".idea",
    ".vscode",
    ".claude",
    ".codex",
    ".direnv",
    ".venv",
    "node_modules",
    "__pycache__",
    ".*_cache",
    ".cache",
];
const NOT_COMMITTED: &str = "The changes could not be committed; check the hooks and signing.";
const MOST_KEPT_FILES: usize = 200;
const LARGEST_KEPT_BYTES: u64 = 1 << 20;

impl OpenWorktree<'_> {
    /// Where no hook runs and nothing is signed. `git commit` would look at every file again.
    pub fn commit_plainly(&self, message: &str, tree: &str, head: &str) -> Result<String, Failure> {
        let message = git2::message_prettify(message.replace('\0', ""), None).unwrap_or_default();
        let call =
            self.git.call(&["commit-tree", "--no-gpg-sign", "-p", head, tree]).input(message);
        let commit = call.line().map_err(|error| error.during(NOT_COMMITTED))?;
        self.move_branch(&commit).map(|()| commit)
    }

    /// Commits the index, in which `staged` have changed, and returns the commit.
    pub fn commit_leftovers(&self, message: &str, staged: &[Vec<u8>]) -> Result<String, Failure> {
        let message = self.admin.jot("message", message.replace('\0', "").as_bytes())?;
        let commit = || {
            // Git sees nothing to commit if only a submodule moved and the config ignores submodules.
            let options = ["commit", "--quiet", "--allow-empty", "--allow-empty-message", "--file"];
            self.git.call(&options).arg(&message).with_hooks().run()
        };
        let mut made = commit();
        // A formatter may mend the files and then fail, so that a person adds them again.
        if made.as_ref().is_err_and(|error| error.is_no())
            && let rewritten @ [_, ..] = &self.still_changed(staged, |entry| entry.unstaged)?[..]
        {
            self.own_index().add(rewritten.iter().cloned())?;
            self.handle.remark(format!("A hook rewrote {}.", name_paths(rewritten)));
            made = commit();
        }
        made.map_err(|error| error.during(NOT_COMMITTED))?;
        if let left @ [_, ..] = &self.still_changed(staged, |_| true)?[..] {
            let kept = self.capture()?.keep(&self.git)?;
            self.handle.remark(format!(
                "A hook left changes to {} out of the commit. They do not land, and are in {kept}.",
                name_paths(left)
            ));
        }
        Ok(self.git.call(&["rev-parse", "--verify", "HEAD"]).line()?)
    }

    fn still_changed(
        &self,
        paths: &[Vec<u8>],
        counts: impl Fn(&Entry) -> bool,
    ) -> Result<Vec<Vec<u8>>, Failure> {
        let entries = self.status()?.entries.into_iter().filter(counts);
        Ok(entries.map(|entry| entry.path).filter(|path| paths.contains(path)).collect())
    }

    /// The untracked files that the project's own rules do not ignore.
    pub fn unignored_files(&self) -> Result<Vec<Vec<u8>>, Failure> {
        let call =
            self.git.call(&["ls-files", "-z", "--others", "--exclude-per-directory=.gitignore"]);
        let listing = LITTER.iter().fold(call, |call, name| call.arg("-x").arg(name)).run()?;
        Ok(diff::records(&listing).map(<[u8]>::to_vec).collect())
    }

    /// Those of the unignored files that were not committed are hidden by the user's own rules.
    /// The gate sees such a file, and it would go with the worktree.
    pub fn keep_hidden_files(
        &self,
        head: &str,
        mut hidden: Vec<Vec<u8>>,
        residue: &Residue,
    ) -> Result<(), Failure> {
        hidden.retain(|path| !path.ends_with(b"/") && !residue.was_created(path));
        if hidden.is_empty() {
            return Ok(());
        }
        // Not what a hook has just left, or left out.
        let shown = self.status()?.entries;
        hidden.retain(|path| shown.iter().all(|entry| entry.path != *path));
        if hidden.is_empty() {
            return Ok(());
        }
        let is_small = |path: &&Vec<u8>| {
            let found = self.git.folder.join(path.to_path_lossy()).symlink_metadata();
            found.is_ok_and(|file| file.len() <= LARGEST_KEPT_BYTES)
        };
        let small: Vec<_> = hidden.iter().filter(is_small).take(MOST_KEPT_FILES).cloned().collect();
        let (edits, index) = (small.len(), self.copy_of_index()?);
        index.add(small.into_iter())?;
        let tree = index.write_tree()?;
        let contents =
            Contents { tree, edits, ..Contents::of_commit(&self.git, head, &residue.base)? };
        let kept = contents.commit(&self.git)?.keep(&self.git)?;
        self.handle.remark(format!(
            "Your own ignore rules, not the project's, keep {} from landing. {} in {kept}.",
            name_paths(&hidden),
            if edits == hidden.len() { "A copy is" } else { "Some of that is" }
        ));
        Ok(())
    }
}
