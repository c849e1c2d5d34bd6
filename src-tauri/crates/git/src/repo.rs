//! A repository, identified by the top level of the user's checkout.

use std::path::Path;
use std::time::Duration;

use bstr::ByteSlice;
use reprise_core::{Code, Environment, Refusal};

use crate::command::Git;
use crate::error::GitError;
use crate::interrupt::Interrupt;

#[derive(Clone, Debug)]
pub struct Repo {
    pub(crate) git: Git,
}

impl Repo {
    /// Finds the checkout that contains `path`.
    pub fn discover(path: &Path, env: Environment) -> Result<Self, Refusal> {
        let folder = if path.is_file() { path.parent().unwrap_or(path) } else { path };
        if !folder.is_dir() {
            let message = format!("There is no folder {}.", path.display());
            return Err(Refusal::new(Code::NotARepository, message)
                .hint("Check the path, and name a folder in a git repository."));
        }
        let git = Git::new(folder, env);
        let root = git
            .call(&["rev-parse", "--show-toplevel"])
            .run()
            .map_err(|error| explain(error, folder))?;
        let root = root.strip_suffix(b"\n").unwrap_or(&root);
        Ok(Self { git: git.in_folder(&root.to_path_lossy()) })
    }

    /// Takes `root` as the top level of a checkout, without checking it.
    pub fn at(root: &Path, env: Environment) -> Self {
        Self { git: Git::new(root, env) }
    }

    /// How long one git process, with its hooks, may take. The default is ten minutes.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { git: Git { timeout, ..self.git } }
    }

    /// Once `interrupt` is raised, any git command, hook or wait for a lock that hangs is ended.
    #[must_use]
    pub fn with_interrupt(self, interrupt: Interrupt) -> Self {
        Self { git: Git { interrupt, ..self.git } }
    }

    pub fn root(&self) -> &Path {
        &self.git.folder
    }
}

fn explain(error: GitError, folder: &Path) -> Refusal {
    let folder = folder.display();
    if error.stderr_has("not a git repository") {
        Refusal::new(Code::NotARepository, format!("{folder} is not in a git repository."))
            .hint("Choose a folder in a repository, or run `git init` there and make a commit.")
    } else if error.stderr_has("must be run in a work tree")
        && Path::new(&folder.to_string()).join(".git").is_dir()
    {
        Refusal::new(
            Code::NotARepository,
            format!("`core.bare` is true in {folder}, so git does not take it for a checkout."),
        )
        .hint("Run `git config core.bare false` there.")
    } else if error.stderr_has("must be run in a work tree") || error.stderr_has("bare repository")
    {
        let message = format!("{folder} is a bare repository or git's own folder, not a checkout.");
        Refusal::new(Code::NotARepository, message)
            .hint("Choose one of its worktrees. `git worktree add` or `git clone` makes one.")
    } else if error.stderr_has("safe.directory") {
        let message = format!("Git does not trust {folder}, since another user owns it.");
        Refusal::new(Code::RepositoryNotReady, message)
            .hint("If you trust it, add it with `git config --global --add safe.directory PATH`.")
    } else {
        error.into()
    }
}
