//! The scratch repository that the sample piece runs in.

use std::path::Path;
use std::{fs, io};

use reprise_core::{Code, Environment, Refusal};

use crate::{Repo, os};

/// Overrides whatever in the user's config could keep the sample from working.
const CONFIG: &[(&str, &str)] = &[
    ("user.name", "Reprise sample"),
    ("user.email", "sample@localhost"),
    ("commit.gpgSign", "false"),
    ("core.hooksPath", "/dev/null"),
    ("core.excludesFile", "/dev/null"),
    ("core.attributesFile", "/dev/null"),
    ("core.autocrlf", "false"),
];

impl Repo {
    /// Creates a repository with these files in one commit on `main`. A file that starts with `#!`
    /// is made executable. A repository that already has a commit is left as it is.
    pub fn create(root: &Path, files: &[(&str, &str)], env: Environment) -> Result<Self, Refusal> {
        let unwritable = |error: io::Error| {
            Refusal::new(Code::Storage, format!("Could not write in {}: {error}.", root.display()))
        };
        fs::create_dir_all(root).map_err(unwritable)?;
        let begun = root.join(".git").exists();
        if !begun && fs::read_dir(root).map_err(unwritable)?.next().is_some() {
            let message = format!("{} is not empty.", root.display());
            return Err(Refusal::new(Code::RepositoryNotReady, message)
                .hint("Move what it holds elsewhere, and try again."));
        }
        let git = Self::at(root, env.clone()).git;
        if !root.join(".git/objects").is_dir() {
            git.call(&["init", "--quiet", "--template=", "--initial-branch=main"]).run()?;
        }
        if git.commit_of("HEAD")?.is_none() {
            for (key, value) in CONFIG {
                git.call(&["config", "--file", ".git/config", key, value]).run()?;
            }
            for (name, text) in files {
                write(&root.join(name), text).map_err(unwritable)?;
            }
            git.call(&["add", "--all", "--force"]).run()?;
            git.call(&["commit", "--no-gpg-sign", "--allow-empty", "-m", "Start the sample"])
                .run()?;
        }
        Self::discover(root, env)
    }
}

fn write(path: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, text)?;
    if text.starts_with("#!") { os::make_executable(path) } else { Ok(()) }
}
