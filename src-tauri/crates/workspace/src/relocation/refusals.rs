//! Refuses the commands that lead to the user's checkout in a way that cannot be redirected.

use std::fs;
use std::path::{Path, PathBuf};

use reprise_core::relocation::{Moves, Spelling, conda_environments};
use reprise_core::{Code, Environment, Refusal};
use reprise_git::Repo;
use reprise_host::environment::python::installs_from;

use super::links::links_in;

/// Checks a `setup` or gate command before its piece starts.
pub fn check_command(repo: &Repo, command: &str, environment: &Environment) -> Result<(), Refusal> {
    let (root, home) = (repo.root().to_string_lossy(), environment.get("HOME"));
    let refusal = |cause: String| {
        let message =
            format!("`{command}` would use your checkout's code and not the commit's: {cause}.");
        Refusal::new(Code::RepositoryNotReady, message)
    };
    let paths = Spelling { root: &root, is_shell: true, home }.paths(command);
    if let Some(link) = paths.iter().find_map(|path| workspace_link(repo, path)) {
        return Err(refusal(format!("{} is a link to it", link.display())).hint(
            "Install the packages in `setup`, as with `npm ci`, or list node_modules in `.worktreeinclude`.",
        ));
    }
    let list =
        home.and_then(|it| fs::read_to_string(Path::new(it).join(".conda/environments.txt")).ok());
    let known: Vec<_> = list.iter().flat_map(|list| list.lines()).map(Path::new).collect();
    let leads_back = |name: &&str| {
        known.iter().any(|folder| folder.ends_with(name) && installs_from(folder, repo.root()))
    };
    match conda_environments(command).into_iter().find(leads_back) {
        Some(name) => {
            Err(refusal(format!("the conda environment {name} has it installed")).hint(format!(
                "Take conda out of the command, and run `conda activate {name}` before you start."
            )))
        }
        None => Ok(()),
    }
}

/// Finds a link to the checkout's sources in the `node_modules` that holds `path`.
fn workspace_link(repo: &Repo, path: &Path) -> Option<PathBuf> {
    let packages = path.ancestors().find(|folder| folder.ends_with("node_modules"))?;
    // A program in there loads the project's packages from the worktree, so only its own link matters.
    let is_program = path.is_file();
    let sources = repo.sources();
    let links = if is_program { vec![path.to_owned()] } else { links_in(packages) };
    links.into_iter().find(|link| {
        fs::canonicalize(link)
            .is_ok_and(|target| sources.path_to_relocate(&target, Moves::Sources).is_some())
    })
}
