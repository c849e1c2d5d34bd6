//! Redirects the links on a search path that lead to the checkout. `npm link` and `pipx install -e`
//! make such links.

use std::path::{Path, PathBuf};
use std::{env, fs};

use reprise_core::relocation::Moves;
use reprise_core::{Environment, Failure};
use reprise_host::environment::python::environment_of;
use reprise_host::environment::{prepend_to, redirect};

use super::{Relocation, not_separated};

impl Relocation<'_> {
    /// Puts a new folder first on each search path. For each link to the checkout, that folder has
    /// an entry of the same name that leads to the worktree.
    pub(super) fn shadow_links(&self, environment: &mut Environment) -> Result<(), Failure> {
        for variable in ["PATH", "NODE_PATH", "PYTHONPATH"] {
            let shadow = self.folder.join(variable.to_lowercase());
            let folders = env::split_paths(self.given.get(variable).unwrap_or_default());
            let folders = folders.filter(|it| it.is_absolute() && !self.is_ours(it));
            let folders: Vec<_> =
                folders.filter(|it| self.moved(it, Moves::All).is_none()).collect();
            for (at, folder) in folders.iter().enumerate() {
                for link in links_in(folder) {
                    let Some(target) = self.counterpart_of_link(&link)? else { continue };
                    let name = link.strip_prefix(folder).unwrap_or(&link);
                    if !folders[..at].iter().any(|earlier| earlier.join(name).exists()) {
                        redirect(&shadow.join(name), &target, variable == "PATH")
                            .map_err(not_separated)?;
                        prepend_to(environment, variable, &shadow);
                    }
                }
            }
        }
        Ok(())
    }

    fn counterpart_of_link(&self, link: &Path) -> Result<Option<PathBuf>, Failure> {
        let Ok(target) = fs::canonicalize(link) else { return Ok(None) };
        let is_in_venv = target.ancestors().nth(2).is_some_and(|it| it.join("pyvenv.cfg").exists());
        match is_in_venv.then(|| environment_of(&target)).flatten() {
            Some(environment) if self.installs_from_checkout(environment) => {
                self.in_overlay(&target)
            }
            Some(_) => Ok(None),
            None => Ok(self.moved(&target, Moves::All)),
        }
    }
}

/// Returns the links in a folder, including those in npm's scope folders, such as `@team/tool`.
pub fn links_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let links = entries.flat_map(|entry| match entry.file_type() {
        Ok(kind) if kind.is_symlink() => vec![entry.path()],
        _ if entry.file_name().as_encoded_bytes().starts_with(b"@") => links_in(&entry.path()),
        _ => Vec::new(),
    });
    links.collect()
}
