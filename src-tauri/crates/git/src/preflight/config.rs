//! Finds settings of the user's checkout that would not apply in a task's worktree.

use std::path::Path;

use super::Concern;
use crate::config::{Config, Entry, HOOKS};
use crate::hooks::Hooks;

/// Prefixes of the keys that decide who commits, or how.
const COMMIT_KEYS: [&str; 6] = ["user.", "author.", "committer.", "commit.gpgsign", "gpg.", HOOKS];

impl Config {
    pub fn concerns(&self) -> Vec<Concern> {
        let includes = (0..self.0.len()).filter_map(|at| self.checkout_only_include(at));
        includes
            .chain(self.unreachable_hooks())
            .chain(self.ignored_modes())
            .chain(self.marked_bare())
            .collect()
    }

    /// Reports an `includeIf` that applies to the checkout but not to a worktree. Git lists the
    /// included entries straight after the include itself.
    fn checkout_only_include(&self, at: usize) -> Option<Concern> {
        let include = &self.0[at];
        let condition = include.key.strip_prefix("includeif.")?.strip_suffix(".path")?;
        let holds_in_worktrees = match condition.split_once(':')? {
            ("onbranch", pattern) => pattern == "**",
            ("gitdir" | "gitdir/i", pattern) => pattern.ends_with('/') || pattern.ends_with("**"),
            _ => true,
        };
        let name = Path::new(&include.value).file_name();
        let is_included = |entry: &&Entry| {
            entry.file != include.file && Path::new(&entry.file).file_name() == name
        };
        let included = self.0[at + 1..].iter().take_while(is_included);
        let keys: Vec<_> = included
            .map(|entry| &*entry.key)
            .filter(|key| COMMIT_KEYS.iter().any(|start| key.starts_with(start)))
            .collect();
        if holds_in_worktrees || keys.is_empty() {
            return None;
        }
        let cause = format!(
            "The condition `includeIf \"{condition}\"` in {} holds for your checkout but not for \
             a task's worktree, which would commit without {}.",
            include.file,
            keys.join(", ")
        );
        let fix = "Use a `gitdir:` pattern that ends with a slash, or set those in the repository.";
        let is_about_signing = keys.contains(&"commit.gpgsign");
        Some(if is_about_signing && self.is_on("commit.gpgsign") == Some(true) {
            Concern::error("conditional_config", cause, fix)
        } else {
            Concern::warning("conditional_config", cause, fix)
        })
    }

    fn unreachable_hooks(&self) -> Option<Concern> {
        let path = self.get(HOOKS).filter(|path| Hooks::at(path) == Hooks::BesideCheckout)?;
        Some(Concern::warning(
            "hooks_path",
            format!(
                "`core.hooksPath` is {path}, which leads nowhere from a task's worktree, so your hooks would not run."
            ),
            "Set it to an absolute path.",
        ))
    }

    /// A tool that runs git with a worktree's `GIT_DIR` can set this, and the checkout then stops working.
    fn marked_bare(&self) -> Option<Concern> {
        let entry = self.0.iter().rfind(|entry| entry.key == "core.bare")?;
        // Git names the file by a relative path only in the checkout whose own `.git` holds it.
        (self.is_on("core.bare") == Some(true)
            && Path::new(&entry.file) == Path::new(".git/config"))
        .then(|| {
            Concern::error(
                "bare",
                "`core.bare` is true, so git no longer takes your checkout for a work tree.",
                "Run `git config core.bare false` there.",
            )
        })
    }

    fn ignored_modes(&self) -> Option<Concern> {
        (cfg!(unix) && self.is_on("core.filemode") == Some(false)).then(|| {
            Concern::warning(
                "file_mode",
                "`core.fileMode` is off, so a script that a task makes executable lands without that mode.",
                "Run `git config core.fileMode true`, if the repository's disk keeps modes.",
            )
        })
    }
}
