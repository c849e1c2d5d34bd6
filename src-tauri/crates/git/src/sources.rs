//! Decides which paths into the user's checkout should point into a worktree instead.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use reprise_core::Refusal;
use reprise_core::relocation::Moves;

use crate::command::Git;
use crate::worktree::diff::records;
use crate::{Repo, layout};

pub struct Sources<'a> {
    checkout: &'a Git,
    /// The checkout's tracked files. They are listed on demand, since most launches never need
    /// them.
    tracked: OnceCell<Vec<PathBuf>>,
}

impl<'a> Sources<'a> {
    pub(crate) fn of(checkout: &'a Git) -> Self {
        Self { checkout, tracked: OnceCell::new() }
    }

    /// Returns `path` relative to the checkout, if it leads there, even through links, and `moves`
    /// says that it should point into the worktree.
    pub fn path_to_relocate(&self, path: &Path, moves: Moves) -> Option<PathBuf> {
        let root = &self.checkout.folder;
        let relative = match path.strip_prefix(root) {
            Ok(relative) if !relative.starts_with("..") => relative.to_owned(),
            _ => {
                let (real, rest) = path.ancestors().find_map(|part| {
                    Some((fs::canonicalize(part).ok()?, path.strip_prefix(part).ok()?))
                })?;
                let relative = real.strip_prefix(fs::canonicalize(root).ok()?).ok()?;
                relative.components().chain(rest.components()).collect()
            }
        };
        // A checkout that contains the home folder also contains all the user's tools and files.
        let holds_home =
            self.checkout.env.get("HOME").is_some_and(|it| Path::new(it).starts_with(root));
        let is_moved = match moves {
            Moves::Nothing => false,
            _ if relative.starts_with(".git") => false,
            _ if holds_home => self.is_tracked(&relative),
            Moves::All => true,
            Moves::Sources => !root.join(&relative).exists() || self.is_tracked(&relative),
        };
        is_moved.then_some(relative)
    }

    /// Whether the path is tracked, is a folder with a tracked file, or is inside a submodule.
    fn is_tracked(&self, relative: &Path) -> bool {
        let tracked = self.tracked.get_or_init(|| {
            let listing = self.checkout.call(&["ls-files", "-z"]).run().unwrap_or_default();
            records(&listing).map(|path| path.to_path_lossy().into_owned()).collect()
        });
        tracked.iter().any(|path| path.starts_with(relative) || relative.starts_with(path))
    }
}

impl Repo {
    pub fn sources(&self) -> Sources<'_> {
        Sources::of(&self.git)
    }

    /// Returns a folder outside the work tree that is deleted with the worktree. Only a linked
    /// worktree has one.
    pub fn environment_folder(&self, worktree: &Path) -> Option<PathBuf> {
        let admin = layout::admin_folder(worktree).filter(|_| worktree != self.root())?;
        Some(admin.join("reprise-environment"))
    }

    pub fn tracks_python(&self, worktree: &Path) -> bool {
        let listing = self.git.in_folder(worktree).call(&["ls-files", "--", "*.py"]).run();
        listing.is_ok_and(|listing| !listing.is_empty())
    }

    /// The commit that a piece with this `base` would start from, and the paths of its files.
    pub fn files_of_base(&self, base: Option<&str>) -> Result<(String, Vec<String>), Refusal> {
        let commit = self.resolve_base(base)?.commit;
        let listing = self.git.call(&["ls-tree", "-rz", "--name-only", &commit]).text()?;
        Ok((commit, listing.split_terminator('\0').map(str::to_owned).collect()))
    }

    pub fn text_at(&self, commit: &str, path: &str) -> Option<String> {
        self.git.call(&["cat-file", "blob", &format!("{commit}:{path}")]).text().ok()
    }
}
