//! The checkout's settings, and those among them that would not hold in a task's worktree.

use std::path::Path;

use super::Concern;
use crate::command::Git;
use crate::error::GitError;
use crate::hooks::Hooks;

/// The sections whose loss changes who commits, or how.
const COMMITTING: [&str; 6] = ["user.", "author.", "committer.", "commit.gpgsign", "gpg.", HOOKS];
const HOOKS: &str = "core.hookspath";

/// In the order that git reads them. Section and variable names are in lower case.
pub struct Config(Vec<Entry>);

struct Entry {
    file: String,
    key: String,
    value: String,
}

impl Config {
    pub fn read(git: &Git) -> Result<Self, GitError> {
        let listing = git.call(&["config", "--list", "--show-origin", "-z"]).with_hooks().line()?;
        let mut fields = listing.split('\0');
        let next = || {
            let (origin, setting) = (fields.next()?, fields.next()?);
            let (key, value) = setting.split_once('\n').unwrap_or((setting, "true"));
            let file = origin.trim_start_matches("file:").to_owned();
            Some(Entry { file, key: key.to_owned(), value: value.to_owned() })
        };
        Ok(Self(std::iter::from_fn(next).collect()))
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.iter().rfind(|entry| entry.key == key).map(|entry| &*entry.value)
    }

    pub fn is_on(&self, key: &str) -> Option<bool> {
        git2::Config::parse_bool(self.get(key)?).ok()
    }

    /// Each NAME for which `section.NAME.variable` is set.
    pub fn names<'a>(
        &'a self,
        section: &'a str,
        variable: &'a str,
    ) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter_map(move |entry| {
            let rest = entry.key.strip_prefix(section)?.strip_prefix('.')?;
            rest.strip_suffix(variable)?.strip_suffix('.')
        })
    }

    pub fn concerns(&self) -> Vec<Concern> {
        let includes = (0..self.0.len()).filter_map(|at| self.narrow_include(at));
        includes.chain(self.unreachable_hooks()).chain(self.ignored_modes()).collect()
    }

    /// Git lists what an include brings in straight after it.
    fn narrow_include(&self, at: usize) -> Option<Concern> {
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
            .filter(|key| COMMITTING.iter().any(|start| key.starts_with(start)))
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
