//! `.worktreeinclude`: the files that a worktree needs and git does not track.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use bstr::{ByteSlice, ByteVec};
use reprise_core::Failure;
use reprise_core::screening::dependency_folder;

use super::diff::records;
use super::included_paths::Repointing;
use crate::command::Git;
use crate::config::{Config, HOOKS};
use crate::error::could_not;
use crate::hooks::Hooks;
use crate::os;
use crate::sources::Sources;

const LARGEST_SETTINGS_BYTES: u64 = 64 << 10;
const MOST_SETTINGS_FILES: usize = 500;
const LIST: &str = ".worktreeinclude";

/// Copies them from the user's checkout, and returns their paths.
pub fn copy(checkout: &Git, config: &Config, worktree: &Git) -> Result<Vec<Vec<u8>>, Failure> {
    let (from, to) = (&checkout.folder, &worktree.folder);
    let mut named = untracked_hooks(checkout, config)?;
    if let Some(list) = [from.join(LIST), to.join(LIST)].into_iter().find(|list| list.is_file()) {
        let options = ["ls-files", "-z", "--others", "--ignored", "--exclude-from"];
        named.extend(checkout.call(&options).arg(list).run()?);
    }
    if named.is_empty() {
        return Ok(Vec::new());
    }
    // The worktree may be at another commit than the checkout, and track what that does not.
    let tracked = worktree.call(&["ls-files", "-z"]).run()?;
    let tracked: HashSet<_> = records(&tracked).collect();
    let is_tracked = |path: &[u8]| {
        tracked.contains(path) || path.find_iter("/").any(|end| tracked.contains(&path[..end]))
    };

    let mut copies = Copies { from, to, files: Vec::new(), links: Vec::new() };
    let (mut linked, mut paths) = (Vec::new(), Vec::new());
    let mut is_behind_link = behind_link(to);
    for path in records(&named).filter(|path| !is_tracked(path)) {
        let place = path.to_path_lossy();
        let (original, first) = (from.join(&place), [copies.files.len(), copies.links.len()]);
        if is_behind_link(&place) {
            continue;
        }
        let real = linked_packages(&original);
        unless_gone(copies.add(&place, real.is_some())).map_err(could_not("copy", &original))?;
        match real {
            Some(real) => {
                linked.push((real, to.join(&place)));
                let inside = copies.files[first[0]..].iter().chain(&copies.links[first[1]..]);
                paths.extend(inside.map(|place| Vec::from_path_lossy(place).into_owned()));
            }
            None => paths.push(path.to_vec()),
        }
    }
    let repointing = Repointing { sources: Sources::of(checkout), from, to, linked };
    for place in &copies.files {
        repointing.file(place).map_err(could_not("copy", &from.join(place)))?;
    }
    // A link that leads through another is judged once that one is right.
    for place in copies.links.iter().chain(&copies.links) {
        repointing.link(place).map_err(could_not("copy", &from.join(place)))?;
    }
    Ok(paths)
}

impl crate::Repo {
    pub fn untracked_env_files(&self) -> Vec<PathBuf> {
        let listing = self
            .git
            .call(&["ls-files", "-z", "--others", "--directory"])
            .line()
            .unwrap_or_default();
        listing
            .split('\0')
            .filter(|path| reprise_core::screening::is_env_file(path))
            .map(|path| self.root().join(path))
            .collect()
    }

    /// The text of the included files that may hold settings, such as `.env`.
    pub fn included_settings(&self) -> Vec<String> {
        let (list, options) =
            (self.root().join(LIST), ["ls-files", "-z", "--others", "--ignored", "--exclude-from"]);
        let listing = list
            .is_file()
            .then(|| self.git.call(&options).arg(list).line().ok())
            .flatten()
            .unwrap_or_default();
        let is_small =
            |path: &PathBuf| path.metadata().is_ok_and(|it| it.len() <= LARGEST_SETTINGS_BYTES);
        let own = listing.split('\0').filter(|path| dependency_folder(path).is_none());
        let files = own.map(|path| self.root().join(path)).filter(is_small);
        let texts = files.take(MOST_SETTINGS_FILES).flat_map(fs::read);
        texts.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect()
    }
}

/// Where a link to an environment or to `node_modules` leads. The folder is copied in its place,
/// since an install in the worktree would otherwise change the user's own.
fn linked_packages(original: &Path) -> Option<PathBuf> {
    let holds_packages = || {
        (original.ends_with("node_modules") && original.is_dir())
            || original.join("pyvenv.cfg").is_file()
    };
    (original.is_symlink() && holds_packages()).then(|| fs::canonicalize(original).ok())?
}

/// Whether `setup` has put a link where a file's folder would be. A copy would be written through it.
fn behind_link(worktree: &Path) -> impl FnMut(&Path) -> bool {
    let mut known = HashMap::new();
    move |place| {
        place.ancestors().skip(1).filter(|folder| *folder != Path::new("")).any(|folder| {
            *known.entry(folder.to_owned()).or_insert_with(|| worktree.join(folder).is_symlink())
        })
    }
}

/// The checkout is in use, and a file may go at any time.
fn unless_gone(copied: io::Result<()>) -> io::Result<()> {
    match copied {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other,
    }
}

/// Husky and its like generate hooks in an ignored folder. Without it, git would silently run none.
fn untracked_hooks(checkout: &Git, config: &Config) -> Result<Vec<u8>, Failure> {
    let Some(folder) = config.get(HOOKS).filter(|folder| Hooks::at(folder) == Hooks::InCheckout)
    else {
        return Ok(Vec::new());
    };
    let list = checkout.call(&["ls-files", "-z", "--others", "--", folder]);
    Ok(list.env("GIT_LITERAL_PATHSPECS", "1").run()?)
}

/// What has been copied, by its place in both folders.
struct Copies<'a> {
    from: &'a Path,
    to: &'a Path,
    files: Vec<PathBuf>,
    links: Vec<PathBuf>,
}

impl Copies<'_> {
    fn add(&mut self, place: &Path, follows_link: bool) -> io::Result<()> {
        let (original, copy) = (self.from.join(place), self.to.join(place));
        let kind = fs::symlink_metadata(&original)?.file_type();
        fs::create_dir_all(copy.parent().unwrap_or(&copy))?;
        // What an earlier try left may be read-only, or a link that would be written through.
        let _ = fs::remove_file(&copy);
        if kind.is_dir() || follows_link {
            // Git lists a repository within the checkout as one entry.
            fs::create_dir_all(&copy)?;
            for entry in fs::read_dir(&original)? {
                unless_gone(self.add(&place.join(entry?.file_name()), false))?;
            }
        } else if copy.is_dir() {
            tracing::debug!(?copy, "the folder that setup made in an included file's place stays");
        } else if kind.is_symlink() {
            os::link(&fs::read_link(&original)?, &copy, &original)?;
            self.links.push(place.to_owned());
        } else if kind.is_file() {
            fs::copy(&original, &copy)?;
            self.files.push(place.to_owned());
        }
        Ok(())
    }
}
