//! The git config that applies in a work tree, read with one git process.

use std::fs;
use std::path::Path;

use crate::command::Git;
use crate::error::GitError;
use crate::layout;

pub const HOOKS: &str = "core.hookspath";

/// The hooks that `git commit` may run.
const COMMIT_HOOKS: [&str; 6] = [
    "commit-msg",
    "post-commit",
    "post-index-change",
    "pre-commit",
    "prepare-commit-msg",
    "reference-transaction",
];

/// The entries in the order that git reads them. Section and variable names are in lower case.
#[derive(Debug)]
pub struct Config(pub Vec<Entry>);

#[derive(Debug, Hash)]
pub struct Entry {
    pub file: String,
    pub key: String,
    pub value: String,
}

impl Config {
    pub fn read(git: &Git) -> Result<Self, GitError> {
        let listing = git.call(&["config", "--list", "--show-origin", "-z"]).with_hooks().text()?;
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

    /// Lists each NAME for which `section.NAME.variable` is set.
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

    /// False only if it is certain that a commit in this work tree runs no hook.
    pub fn may_have_commit_hooks(&self, work_tree: &Path) -> bool {
        let folder = match self.get(HOOKS) {
            Some(path) if path.is_empty() || path.starts_with(['~', '%', ':']) => None,
            Some(path) => Some(work_tree.join(path)),
            None => layout::common_folder(work_tree).map(|common| common.join("hooks")),
        };
        let is_hook = |file: fs::DirEntry| {
            let name = file.file_name().to_string_lossy().to_lowercase();
            COMMIT_HOOKS.contains(&name.trim_end_matches(".exe"))
        };
        let holds_hook = |folder| match fs::read_dir(folder) {
            Ok(files) => files.flatten().any(is_hook),
            Err(error) => error.kind() == std::io::ErrorKind::PermissionDenied,
        };
        self.0.iter().any(|entry| entry.key.starts_with("hook.")) || folder.is_none_or(holds_hook)
    }
}
