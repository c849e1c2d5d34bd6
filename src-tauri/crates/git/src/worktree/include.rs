//! `.worktreeinclude`: the files that a worktree needs and git does not track.

use std::collections::HashSet;
use std::path::Path;
use std::{fs, io};

use bstr::ByteSlice;
use reprise_core::Failure;

use super::diff::records;
use crate::command::Git;
use crate::config::{Config, HOOKS};
use crate::error::could_not;
use crate::hooks::Hooks;
use crate::os;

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

    let paths: Vec<_> = records(&named).filter(|path| !is_tracked(path)).collect();
    let (links, files): (Vec<_>, Vec<_>) = paths
        .iter()
        .map(|path| path.to_path_lossy())
        .partition(|path| from.join(path).is_symlink());
    for path in files.iter().chain(&links) {
        let original = from.join(path);
        match copy_entry(&original, &to.join(path)) {
            // The checkout is in use, and a file may go at any time.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            copied => copied.map_err(could_not("copy", &original))?,
        }
    }
    for path in &links {
        let (original, link) = (from.join(path), to.join(path));
        mend_link(&original, &link).map_err(could_not("copy", &original))?;
    }
    Ok(paths.into_iter().map(<[u8]>::to_vec).collect())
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

fn copy_entry(original: &Path, copy: &Path) -> io::Result<()> {
    let kind = fs::symlink_metadata(original)?.file_type();
    fs::create_dir_all(copy.parent().unwrap_or(copy))?;
    // What an earlier try left may be read-only, or a link that would be written through.
    let _ = fs::remove_file(copy);
    if kind.is_symlink() {
        os::link(&fs::read_link(original)?, copy, original)?;
    } else if kind.is_file() {
        fs::copy(original, copy)?;
    } else if kind.is_dir() {
        // Git lists a repository within the checkout as one entry.
        fs::create_dir_all(copy)?;
        for entry in fs::read_dir(original)? {
            let name = entry?.file_name();
            copy_entry(&original.join(&name), &copy.join(&name))?;
        }
    }
    Ok(())
}

/// A relative link to something that was not copied leads nowhere from its new place.
fn mend_link(original: &Path, link: &Path) -> io::Result<()> {
    if link.exists() || !original.exists() {
        return Ok(());
    }
    fs::remove_file(link)?;
    os::link(&fs::canonicalize(original)?, link, original)
}
