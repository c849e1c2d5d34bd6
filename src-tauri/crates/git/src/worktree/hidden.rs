//! Hidden work is work that `git status` does not show: new ignored files that look like source,
//! and edits that `assume-unchanged` or `skip-worktree` masks.
//!
//! It never lands. But snapshots hold it, it survives a move to another commit, and a worktree that
//! has any is not removed.

use bstr::ByteSlice;
use reprise_core::Failure;
use serde::{Deserialize, Serialize};

use super::diff::Change;
use super::masks::{Mask, Masks};
use super::setup_output::SetupOutput;
use super::snapshot::SnapshotContents;
use super::source_files::SourceFinder;
use super::status::Status;
use super::{OpenWorktree, Worktree, line_edits};
use crate::error::name_paths;

/// The file that lists the hidden changes while a move may have taken them out of the work tree.
const SAVED_HIDDEN: &str = "hidden.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hidden {
    /// The change from the index to the work tree.
    pub change: Change,
    /// `None` for an ignored file.
    pub mask: Option<Mask>,
}

impl Worktree {
    /// The new ignored files that look like source, sorted.
    pub fn ignored_work(&self) -> Result<Vec<String>, Failure> {
        let open = self.open()?;
        let files = open.ignored_sources(&open.status()?, &open.setup_output(&open.state.base)?);
        Ok(files.iter().map(|path| path.to_str_lossy().into()).collect())
    }
}

impl OpenWorktree<'_> {
    /// Lists the hidden work, leaving out setup output.
    pub fn hidden_work(
        &self,
        status: &Status,
        masks: &Masks,
        setup_output: &SetupOutput,
    ) -> Result<Vec<Hidden>, Failure> {
        let mut hidden = self.hidden_changes(self.ignored_sources(status, setup_output), masks)?;
        for Hidden { change, .. } in &mut hidden {
            change.new = setup_output.stripped(&self.git, change)?;
        }
        hidden.retain(|Hidden { change, .. }| change.new != change.old);
        Ok(hidden)
    }

    fn ignored_sources(&self, status: &Status, setup_output: &SetupOutput) -> Vec<Vec<u8>> {
        // No agent has run before setup has passed.
        if !self.state.set_up {
            return Vec::new();
        }
        let mut finder = SourceFinder::new(&self.git.folder);
        let find = |path: &Vec<u8>| finder.find(path, |file| setup_output.was_created(file));
        let mut files = Vec::from_iter(status.ignored.iter().flat_map(find));
        files.sort_unstable();
        files
    }

    fn hidden_changes(&self, files: Vec<Vec<u8>>, masks: &Masks) -> Result<Vec<Hidden>, Failure> {
        let mut versions = self.versions_on_disk(files.iter().map(Vec::as_slice))?;
        let added = files.into_iter().filter_map(|path| {
            let new = versions.remove(&path)?;
            Some(Hidden { change: Change { path, old: new.absent(), new }, mask: None })
        });
        let edited = self.masked_edits(masks)?.into_iter();
        Ok(added.chain(edited.map(|(change, mask)| Hidden { change, mask: Some(mask) })).collect())
    }

    pub fn tree_with(&self, tree: &str, hidden: &[Hidden]) -> Result<String, Failure> {
        let index = self.empty_index()?;
        index.read_tree(tree)?;
        index.set(hidden.iter().map(|it| (&*it.change.path, &it.change.new)))?;
        index.write_tree()
    }

    /// Remarks on hidden work, and snapshots it, since a person may have made it after the last
    /// launch's snapshot.
    pub fn report_hidden_work(&self, head: &str, hidden: &[Hidden]) -> Result<(), Failure> {
        if hidden.is_empty() {
            return Ok(());
        }
        let kept = self.keep_hidden(head, hidden)?;
        let (masked, ignored): (Vec<_>, Vec<_>) = hidden.iter().partition(|it| it.mask.is_some());
        for (cause, work) in [
            ("Ignore rules keep", ignored),
            ("`assume-unchanged` or `skip-worktree` keeps changes to", masked),
        ] {
            if !work.is_empty() {
                let paths = name_paths(&Vec::from_iter(work.iter().map(|it| &it.change.path)));
                self.handle.remark(format!(
                    "{cause} {paths} from landing. The worktree stays, and a copy is in {kept}."
                ));
            }
        }
        Ok(())
    }

    fn keep_hidden(&self, head: &str, hidden: &[Hidden]) -> Result<String, Failure> {
        let contents = SnapshotContents {
            tree: self.tree_with(head, hidden)?,
            edits: hidden.len(),
            masks: masks_of(hidden),
            ..SnapshotContents::of_commit(&self.git, head, &self.piece_tip()?)?
        };
        Ok(contents.commit(&self.git)?.keep(&self.git, &self.handle.path)?)
    }

    /// Saves the hidden changes before a move, which would overwrite them or stop at them. Masked
    /// edits leave the work tree until `put_back_hidden`.
    pub fn set_hidden_aside(&self) -> Result<(), Failure> {
        let (status, setup_output) = (self.status()?, self.setup_output(&self.state.base)?);
        let mut files = self.ignored_sources(&status, &setup_output);
        // An earlier move may have brought ignore rules that no longer match these files.
        let untracked = status.entries.into_iter().filter(|entry| entry.untracked);
        files.extend(untracked.map(|it| it.path).filter(|it| self.state.ignored.contains(it)));
        let found = self.hidden_changes(files, &self.masks()?)?;
        if found.is_empty() {
            return Ok(());
        }
        let mut all: Vec<Hidden> = self.admin.read_json(SAVED_HIDDEN)?.unwrap_or_default();
        all.retain(|earlier| found.iter().all(|it| it.change.path != earlier.change.path));
        all.extend(found.iter().cloned());
        self.admin.write_json(SAVED_HIDDEN, &all)?;
        self.unmask(&masks_of(&found))?;
        let masked = found.into_iter().filter(|it| it.mask.is_some());
        self.write(&Vec::from_iter(masked.map(|it| it.change.reversed())))
    }

    /// Reapplies the saved hidden changes. Those that conflict with the new commit go into a
    /// snapshot.
    pub fn put_back_hidden(&self) -> Result<(), Failure> {
        let Some(hidden) = self.admin.read_json::<Vec<Hidden>>(SAVED_HIDDEN)? else {
            return Ok(());
        };
        let indexed = self.own_index().versions()?;
        let on_disk = self.versions_on_disk(hidden.iter().map(|it| &*it.change.path))?;
        let (mut fitting, mut displaced) = (Vec::new(), Vec::new());
        for Hidden { change, mask } in hidden {
            let [indexed, on_disk] = [&indexed, &on_disk].map(|versions| {
                versions.get(&change.path).cloned().unwrap_or_else(|| change.new.absent())
            });
            let is_free = on_disk.object == indexed.object && !self.is_obstructed(&change.path);
            match line_edits::apply(&self.git, &change, &indexed)? {
                Some(new) if new.object == indexed.object => {}
                Some(new) if is_free || on_disk.object == new.object => {
                    fitting.push(Hidden { change: Change { old: indexed, new, ..change }, mask });
                }
                _ => displaced.push(Hidden { change, mask }),
            }
        }
        self.mask(&masks_of(&fitting))?;
        self.write(&Vec::from_iter(fitting.into_iter().map(|it| it.change)))?;
        self.report_displaced(displaced)?;
        self.admin.remove_file(SAVED_HIDDEN);
        Ok(())
    }

    /// Whether a folder is at the file's path, or a file is at the path of one of its folders.
    fn is_obstructed(&self, path: &[u8]) -> bool {
        let is_folder = |path: &[u8]| Some(self.full_path(path).symlink_metadata().ok()?.is_dir());
        is_folder(path) == Some(true)
            || path.find_iter("/").any(|end| is_folder(&path[..end]) == Some(false))
    }

    fn report_displaced(&self, mut displaced: Vec<Hidden>) -> Result<(), Failure> {
        let setup_output = self.setup_output(&self.state.base)?;
        for Hidden { change, .. } in &mut displaced {
            change.new = setup_output.stripped(&self.git, change)?;
        }
        displaced.retain(|Hidden { change, .. }| change.new != change.old);
        if displaced.is_empty() {
            return Ok(());
        }
        let head = self.git.head_commit()?;
        let kept = self.keep_hidden(&head, &displaced)?;
        let paths = name_paths(&Vec::from_iter(displaced.iter().map(|it| &it.change.path)));
        self.handle.remark(format!(
            "What has landed replaces its own {paths}, which git did not show. A copy is in {kept}."
        ));
        Ok(())
    }
}

pub fn masks_of(hidden: &[Hidden]) -> Masks {
    hidden.iter().filter_map(|it| Some((it.change.path.clone(), it.mask?))).collect()
}
