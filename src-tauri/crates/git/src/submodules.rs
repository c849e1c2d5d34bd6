//! Checks out submodules, which git leaves empty in a new worktree. They are cloned from the user's
//! checkout, which needs no network and has the commits that were never pushed.

use bstr::ByteSlice;
use reprise_core::Failure;

use crate::command::{Call, Git};
use crate::error::GitError;

pub struct Submodule {
    name: String,
    pub path: String,
    /// The commit that the index records.
    pub commit: String,
}

impl Submodule {
    /// Lists the submodules. It starts no process if there is no `.gitmodules`.
    pub fn all(git: &Git) -> Result<Vec<Self>, GitError> {
        if !git.folder.join(".gitmodules").is_file() {
            return Ok(Vec::new());
        }
        let query =
            ["config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$"];
        // A task may have left conflict markers in that file, and is told so by another check.
        let names = git.call(&query).text().unwrap_or_default();
        let name_of = |path: &str| {
            let mut settings = names.split('\0').filter_map(|setting| setting.split_once('\n'));
            let (key, _) = settings.find(|(_, value)| *value == path)?;
            Some(key.strip_prefix("submodule.")?.strip_suffix(".path")?.to_owned())
        };
        let parse = |entry: &[u8]| {
            let (commit, path) =
                entry.strip_prefix(b"160000 ")?.to_str().ok()?.split_once(" 0\t")?;
            Some(Self { name: name_of(path)?, path: path.to_owned(), commit: commit.to_owned() })
        };
        let listing = git.call(&["ls-files", "-z", "--stage"]).run()?;
        Ok(listing.split_str("\0").filter_map(parse).collect())
    }

    /// Checks out every submodule of a new worktree. Returns whether there is any.
    pub fn check_out_all(checkout: &Git, worktree: &Git) -> Result<bool, Failure> {
        let submodules = Self::all(worktree)?;
        for submodule in &submodules {
            submodule.check_out(checkout, worktree).map_err(|error| {
                error
                    .context(&format!("The submodule {} could not be checked out.", submodule.path))
            })?;
        }
        Ok(!submodules.is_empty())
    }

    /// Returns a [`Git`] for this submodule of `outer`, if it is checked out there.
    pub fn git_in(&self, outer: &Git) -> Option<Git> {
        let folder = outer.folder.join(&self.path);
        folder.join(".git").exists().then(|| outer.in_nested(&folder))
    }

    /// Checks out this submodule and its own submodules in the worktree, if the user's checkout has
    /// it. Edits in it are lost.
    pub fn check_out(&self, checkout: &Git, worktree: &Git) -> Result<(), GitError> {
        let Some(source) = self.git_in(checkout) else { return Ok(()) };
        let update = |worktree: &Git| {
            let call = worktree.call(&["submodule", "--quiet", "update", "--checkout", "--force"]);
            allow_local_path(call.arg("--").arg(&self.path).env("GIT_LITERAL_PATHSPECS", "1"))
                .setting(format!("submodule.{}.url={}", self.name, source.folder.display()))
                .setting(format!("submodule.{}.active=true", self.name))
                .setting("clone.defaultRemoteName=origin")
                .run()
        };
        // This also fails if only the submodule's real remote has the commit.
        let cloned = if self.git_in(worktree).is_none() {
            update(&worktree.for_clone()).map(drop)
        } else {
            Ok(())
        };
        let Some(clone) = self.git_in(worktree) else { return cloned };
        if let Some(url) = source.call(&["config", "remote.origin.url"]).optional_text()? {
            clone.call(&["config", "remote.origin.url", &url]).run()?;
        }
        self.fetch(&source, &clone);
        update(&worktree.sandboxed())?;
        Self::all(&clone)?.iter().try_for_each(|inner| inner.check_out(&source, &clone))
    }

    /// Fetches the commit from the checkout, if that has it. It gets a remote-tracking ref, so that
    /// it does not count as the task's work.
    pub fn fetch(&self, source: &Git, clone: &Git) {
        if let Err(error) = copy(&self.commit, source, clone, "refs/remotes/checkout") {
            tracing::debug!(%error, self.path, "the checkout lacks a submodule's commit");
        }
    }
}

/// Copies a commit to another repository, where it is named by its id beneath `prefix`.
pub fn copy(commit: &str, from: &Git, to: &Git, prefix: &str) -> Result<(), GitError> {
    let options = ["--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head"];
    let fetch = allow_local_path(to.call(&[&["fetch", "--quiet"], &options[..], &["--"]].concat()));
    fetch.arg(&from.folder).arg(format!("{commit}:{prefix}/{commit}")).run().map(drop)
}

/// Allows a clone or fetch from a local path. Git distrusts paths from `.gitmodules`, but Reprise
/// chose this one. Only version 2 of git's protocol can fetch a commit by its id.
fn allow_local_path(call: Call<'_>) -> Call<'_> {
    call.setting("protocol.file.allow=always").setting("protocol.version=2")
}
