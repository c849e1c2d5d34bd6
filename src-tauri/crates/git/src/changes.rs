//! The files that differ between two revisions.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use git2::{Patch, Repository};
use reprise_core::{FileChange, Refusal};

use crate::Repo;

impl Repo {
    /// In the order of their paths. A renamed file shows as one removed and one added.
    pub fn changes(&self, from: &str, to: &str) -> Result<Vec<FileChange>, Refusal> {
        let changes = self.changes_by_libgit2(from, to).or_else(|error| {
            tracing::debug!(%error, "libgit2 cannot read this, so git is asked");
            self.changes_by_cli(from, to)
        })?;
        // libgit2 lists a file that became a link twice.
        let mut by_path = BTreeMap::<String, FileChange>::new();
        for change in changes {
            by_path
                .entry(change.path.clone())
                .and_modify(|first| {
                    first.added += change.added;
                    first.removed += change.removed;
                    first.binary |= change.binary;
                })
                .or_insert(change);
        }
        Ok(by_path.into_values().collect())
    }

    fn changes_by_libgit2(&self, from: &str, to: &str) -> Result<Vec<FileChange>, git2::Error> {
        let repository = Repository::open(self.root())?;
        let tree = |revision| repository.revparse_single(revision)?.peel_to_tree();
        let diff = repository.diff_tree_to_tree(Some(&tree(from)?), Some(&tree(to)?), None)?;
        let count = |lines: usize| u32::try_from(lines).unwrap_or(u32::MAX);
        let mut changes = Vec::new();
        for (position, delta) in diff.deltas().enumerate() {
            let patch = Patch::from_diff(&diff, position)?;
            let (_, added, removed) = patch.as_ref().map_or(Ok((0, 0, 0)), Patch::line_stats)?;
            changes.push(FileChange {
                path: delta.new_file().path_bytes().unwrap_or_default().to_str_lossy().into(),
                added: count(added),
                removed: count(removed),
                binary: patch.is_none_or(|patch| patch.delta().flags().is_binary()),
            });
        }
        Ok(changes)
    }

    fn changes_by_cli(&self, from: &str, to: &str) -> Result<Vec<FileChange>, Refusal> {
        let options = ["diff-tree", "-r", "-z", "--numstat", "--no-renames", "--end-of-options"];
        let listing = self.git.call(&options).arg(from).arg(to).arg("--").run()?;
        let parse = |record: &[u8]| {
            let record = record.to_str_lossy();
            let (added, rest) = record.split_once('\t')?;
            let (removed, path) = rest.split_once('\t')?;
            Some(FileChange {
                path: path.to_owned(),
                added: added.parse().unwrap_or(0),
                removed: removed.parse().unwrap_or(0),
                binary: added == "-",
            })
        };
        Ok(listing.split_str("\0").filter_map(parse).collect())
    }
}
