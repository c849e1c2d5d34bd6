//! `.worktreeinclude`: the files that a worktree needs and git does not track.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use bstr::{ByteSlice, ByteVec};
use reprise_core::Failure;
use reprise_core::screening::{dependency_folder, is_env_file};

use super::diff::records;
use super::included_paths::PathRewriter;
use crate::command::Git;
use crate::config::{Config, HOOKS};
use crate::error::could_not;
use crate::hooks::Hooks;
use crate::os;
use crate::sources::Sources;

const MAX_SETTINGS_BYTES: u64 = 64 << 10;
const MAX_SETTINGS_FILES: usize = 500;
const LIST: &str = ".worktreeinclude";
const LIST_MATCHES: [&str; 5] = ["ls-files", "-z", "--others", "--ignored", "--exclude-from"];

/// The files in which a user tells an agent how to work, and which many keep out of git.
pub const INSTRUCTIONS: &[&str] =
    &["AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md", ".mcp.json"];

/// Copies the included files from the user's checkout, with those of `if_ignored` that git ignores
/// there. Returns their paths.
pub fn copy(
    checkout: &Git,
    config: &Config,
    worktree: &Git,
    if_ignored: &[&str],
) -> Result<Vec<Vec<u8>>, Failure> {
    let (from, to) = (&checkout.folder, &worktree.folder);
    let mut named = untracked_hooks(checkout, config)?;
    let present = Vec::from_iter(
        if_ignored
            .iter()
            .copied()
            .filter(|name| from.join(name).exists() && !to.join(name).exists()),
    );
    if !present.is_empty() {
        let list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"];
        named.extend(checkout.call(&[&list, &present[..]].concat()).run()?);
    }
    if let Some(list) = [from.join(LIST), to.join(LIST)].into_iter().find(|list| list.is_file()) {
        named.extend(checkout.call(&LIST_MATCHES).arg(list).run()?);
    }
    if named.is_empty() {
        return Ok(Vec::new());
    }
    // The worktree may be at another commit than the checkout, and so track other files.
    let tracked = worktree.call(&["ls-files", "-z"]).run()?;
    let tracked: HashSet<_> = records(&tracked).collect();
    let is_tracked = |path: &[u8]| {
        tracked.contains(path) || path.find_iter("/").any(|end| tracked.contains(&path[..end]))
    };

    let mut copies = Copies { from, to, files: Vec::new(), links: Vec::new() };
    let (mut linked, mut paths) = (Vec::new(), Vec::new());
    let mut is_behind_link = behind_link(to);
    for path in records(&named).filter(|path| !is_tracked(path)) {
        let relative = path.to_path_lossy();
        let (original, first) = (from.join(&relative), [copies.files.len(), copies.links.len()]);
        if is_behind_link(&relative) {
            continue;
        }
        let real = linked_packages(&original);
        unless_gone(copies.add(&relative, real.is_some())).map_err(could_not("copy", &original))?;
        match real {
            Some(real) => {
                linked.push((real, to.join(&relative)));
                let inside = copies.files[first[0]..].iter().chain(&copies.links[first[1]..]);
                paths.extend(inside.map(|relative| Vec::from_path_lossy(relative).into_owned()));
            }
            None => paths.push(path.to_vec()),
        }
    }
    let rewriter = PathRewriter { sources: Sources::of(checkout), from, to, linked };
    for relative in &copies.files {
        rewriter.file(relative).map_err(could_not("copy", &from.join(relative)))?;
    }
    // Two passes are needed, since a link may lead through another that has to be corrected first.
    for relative in copies.links.iter().chain(&copies.links) {
        rewriter.link(relative).map_err(could_not("copy", &from.join(relative)))?;
    }
    Ok(paths)
}

impl crate::Repo {
    pub fn untracked_env_files(&self) -> Vec<PathBuf> {
        let list = self.git.call(&["ls-files", "-z", "--others", "--directory"]);
        let listing = list.text().unwrap_or_default();
        let paths = listing.split('\0').filter(|path| is_env_file(path));
        paths.map(|path| self.root().join(path)).collect()
    }

    /// The text of the included files that may hold settings, such as `.env`.
    pub fn included_settings(&self) -> Vec<String> {
        let list = self.root().join(LIST);
        let listing = list.is_file().then(|| self.git.call(&LIST_MATCHES).arg(list).text().ok());
        let listing = listing.flatten().unwrap_or_default();
        let is_small =
            |path: &PathBuf| path.metadata().is_ok_and(|it| it.len() <= MAX_SETTINGS_BYTES);
        let own = listing.split('\0').filter(|path| dependency_folder(path).is_none());
        let files = own.map(|path| self.root().join(path)).filter(is_small);
        let texts = files.take(MAX_SETTINGS_FILES).flat_map(fs::read);
        texts.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect()
    }
}

/// Returns the target of a link to a Python environment or to `node_modules`. The folder is copied
/// instead of the link, since an install in the worktree would otherwise change the user's own.
fn linked_packages(original: &Path) -> Option<PathBuf> {
    let holds_packages = || {
        (original.ends_with("node_modules") && original.is_dir())
            || original.join("pyvenv.cfg").is_file()
    };
    (original.is_symlink() && holds_packages()).then(|| fs::canonicalize(original).ok())?
}

/// Returns a test of whether `setup` has put a link at one of a file's folders. A copy would be
/// written through that link.
fn behind_link(worktree: &Path) -> impl FnMut(&Path) -> bool {
    let mut known = HashMap::new();
    move |relative| {
        relative.ancestors().skip(1).filter(|folder| *folder != Path::new("")).any(|folder| {
            *known.entry(folder.to_owned()).or_insert_with(|| worktree.join(folder).is_symlink())
        })
    }
}

/// Ignores a missing file. The checkout is in use, so a file may be deleted at any time.
fn unless_gone(copied: io::Result<()>) -> io::Result<()> {
    match copied {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other,
    }
}

/// Lists the hooks that tools like husky generate in an ignored folder. Without them, git would
/// silently run no hook.
fn untracked_hooks(checkout: &Git, config: &Config) -> Result<Vec<u8>, Failure> {
    let Some(folder) = config.get(HOOKS).filter(|folder| Hooks::at(folder) == Hooks::InCheckout)
    else {
        return Ok(Vec::new());
    };
    let list = checkout.call(&["ls-files", "-z", "--others", "--", folder]);
    Ok(list.env("GIT_LITERAL_PATHSPECS", "1").run()?)
}

/// The files and links copied so far, by their paths relative to both folders.
struct Copies<'a> {
    from: &'a Path,
    to: &'a Path,
    files: Vec<PathBuf>,
    links: Vec<PathBuf>,
}

impl Copies<'_> {
    fn add(&mut self, relative: &Path, follows_link: bool) -> io::Result<()> {
        let (original, copy) = (self.from.join(relative), self.to.join(relative));
        let kind = fs::symlink_metadata(&original)?.file_type();
        fs::create_dir_all(copy.parent().unwrap_or(&copy))?;
        // What an earlier try left may be read-only, or a link that would be written through.
        let _ = fs::remove_file(&copy);
        if kind.is_dir() || follows_link {
            // Git lists a repository within the checkout as one entry.
            fs::create_dir_all(&copy)?;
            for entry in fs::read_dir(&original)? {
                unless_gone(self.add(&relative.join(entry?.file_name()), false))?;
            }
        } else if copy.is_dir() {
            tracing::debug!(?copy, "the folder that setup made in an included file's place stays");
        } else if kind.is_symlink() {
            os::link(&fs::read_link(&original)?, &copy, &original)?;
            self.links.push(relative.to_owned());
        } else if kind.is_file() {
            fs::copy(&original, &copy)?;
            self.files.push(relative.to_owned());
        }
        Ok(())
    }
}
