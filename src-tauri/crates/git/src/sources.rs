//! Which paths lead into the user's checkout, and which of those a worktree has its own version of.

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
    /// Most launches never ask.
    tracked: OnceCell<Vec<PathBuf>>,
}

impl<'a> Sources<'a> {
    pub(crate) fn of(checkout: &'a Git) -> Self {
        Self { checkout, tracked: OnceCell::new() }
    }

    /// The place of `path` in the checkout, if it leads there by any link and is to be moved.
    pub fn place_of(&self, path: &Path, moves: Moves) -> Option<PathBuf> {
        let root = &self.checkout.folder;
        let place = match path.strip_prefix(root) {
            Ok(place) if !place.starts_with("..") => place.to_owned(),
            _ => {
                let (real, rest) = path.ancestors().find_map(|part| {
                    Some((fs::canonicalize(part).ok()?, path.strip_prefix(part).ok()?))
                })?;
                let place = real.strip_prefix(fs::canonicalize(root).ok()?).ok()?;
                place.components().chain(rest.components()).collect()
            }
        };
        // A home folder under git also holds every tool and file of the user's.
        let holds_home =
            self.checkout.env.get("HOME").is_some_and(|it| Path::new(it).starts_with(root));
        let is_moved = match moves {
            Moves::Nothing => false,
            _ if place.starts_with(".git") => false,
            _ if holds_home => self.is_tracked(&place),
            Moves::All => true,
            Moves::Sources => !root.join(&place).exists() || self.is_tracked(&place),
        };
        is_moved.then_some(place)
    }

    /// That holds for a folder with a tracked file, and for a file in a submodule.
    fn is_tracked(&self, place: &Path) -> bool {
        let tracked = self.tracked.get_or_init(|| {
            let listing = self.checkout.call(&["ls-files", "-z"]).run().unwrap_or_default();
            records(&listing).map(|path| path.to_path_lossy().into_owned()).collect()
        });
        tracked.iter().any(|path| path.starts_with(place) || place.starts_with(path))
    }
}

impl Repo {
    pub fn sources(&self) -> Sources<'_> {
        Sources::of(&self.git)
    }

    /// A folder outside the work tree that goes when the worktree does. Only a linked one has it.
    pub fn folder_beside(&self, worktree: &Path) -> Option<PathBuf> {
        let admin = layout::admin_folder(worktree).filter(|_| worktree != self.root())?;
        Some(admin.join("reprise-environment"))
    }

    pub fn tracks_python(&self, worktree: &Path) -> bool {
        let listing = self.git.within(worktree).call(&["ls-files", "--", "*.py"]).run();
        listing.is_ok_and(|listing| !listing.is_empty())
    }

    /// The commit that a piece with this `base` would start from, and the paths of its files.
    pub fn files_of_base(&self, base: Option<&str>) -> Result<(String, Vec<String>), Refusal> {
        let commit = self.resolve_base(base)?.commit;
        let listing = self.git.call(&["ls-tree", "-rz", "--name-only", &commit]).line()?;
        Ok((commit, listing.split_terminator('\0').map(str::to_owned).collect()))
    }

    pub fn text_at(&self, commit: &str, path: &str) -> Option<String> {
        self.git.call(&["cat-file", "blob", &format!("{commit}:{path}")]).line().ok()
    }
}
