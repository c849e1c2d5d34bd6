//! Tracked files whose edits git does not show, because of `assume-unchanged` or `skip-worktree`.

use std::collections::HashMap;

use reprise_core::Failure;
use serde::{Deserialize, Serialize};

use super::OpenWorktree;
use super::diff::{Change, Version, records};

/// An index flag that keeps git from showing a file's edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mask {
    AssumeUnchanged,
    SkipWorktree,
}

pub type Masks = Vec<(Vec<u8>, Mask)>;

impl OpenWorktree<'_> {
    /// Lists the masked files, except those that a sparse checkout leaves out.
    pub fn masks(&self) -> Result<Masks, Failure> {
        let listing = self.git.call(&["ls-files", "-z", "-v"]).run()?;
        let is_sparse = self.admin.git_file("info/sparse-checkout").exists();
        let is_there = |path: &[u8]| self.full_path(path).symlink_metadata().is_ok();
        let masked = records(&listing).filter_map(|record| {
            let path = record.get(2..)?;
            match record[0] {
                b'S' | b's' if !is_sparse || is_there(path) => Some((path, Mask::SkipWorktree)),
                b'h' => Some((path, Mask::AssumeUnchanged)),
                _ => None,
            }
        });
        Ok(masked.map(|(path, mask)| (path.to_vec(), mask)).collect())
    }

    /// Returns how the masked files differ from the index.
    pub fn masked_edits(&self, masks: &Masks) -> Result<Vec<(Change, Mask)>, Failure> {
        if masks.is_empty() {
            return Ok(Vec::new());
        }
        let indexed = self.own_index().versions()?;
        let on_disk = self.versions_on_disk(masks.iter().map(|(path, _)| &**path))?;
        let edit = |(path, mask): &(Vec<u8>, Mask)| {
            let old = indexed.get(path).filter(|old| !old.is_repository())?.clone();
            let new = on_disk.get(path).cloned().unwrap_or_else(|| old.absent());
            (new.object != old.object).then(|| (Change { path: path.clone(), old, new }, *mask))
        };
        Ok(masks.iter().filter_map(edit).collect())
    }

    /// Stores each path that is a file or a link as an object, and returns the versions.
    pub fn versions_on_disk<'p>(
        &self,
        paths: impl Iterator<Item = &'p [u8]>,
    ) -> Result<HashMap<Vec<u8>, Version>, Failure> {
        let is_file =
            |path: &&[u8]| self.full_path(path).symlink_metadata().is_ok_and(|it| !it.is_dir());
        let files = Vec::from_iter(paths.filter(is_file).map(<[u8]>::to_vec));
        if files.is_empty() {
            return Ok(HashMap::new());
        }
        let index = self.empty_index()?;
        index.add(files.into_iter())?;
        index.versions()
    }

    pub fn mask(&self, masks: &[(Vec<u8>, Mask)]) -> Result<(), Failure> {
        for (kind, option) in
            [(Mask::AssumeUnchanged, "--assume-unchanged"), (Mask::SkipWorktree, "--skip-worktree")]
        {
            let paths = masks.iter().filter(|(_, mask)| *mask == kind);
            self.own_index().set_flag(option, paths.map(|(path, _)| path.clone()))?;
        }
        Ok(())
    }

    pub fn unmask(&self, masks: &Masks) -> Result<(), Failure> {
        ["--no-assume-unchanged", "--no-skip-worktree"].into_iter().try_for_each(|option| {
            self.own_index().set_flag(option, masks.iter().map(|(path, _)| path.clone()))
        })
    }
}
