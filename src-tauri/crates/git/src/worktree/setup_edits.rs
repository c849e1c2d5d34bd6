//! Setup's edits to tracked files, which stay in the work tree and out of the task's commits.

use std::collections::HashMap;

use bstr::ByteSlice;
use reprise_core::Failure;

use super::diff::{self, Change, Version};
use super::line_edits::{self, Applied, apply_edit, distance};
use super::{OpenWorktree, Worktree};
use crate::command::Git;

/// Returns the task's version of a file without setup's edit. If both edit the same lines, the
/// task's version is returned unchanged.
pub fn without(git: &Git, setup: &Change, task: &Change) -> Result<Version, Failure> {
    if task.new == setup.new {
        return Ok(task.old.clone());
    }
    let mode = line_edits::mode_after(&setup.clone().reversed(), &task.new);
    if task.new.object == setup.new.object && task.old.is_file() {
        return Ok(Version { mode, object: task.old.object.clone() });
    }
    let versions = [&setup.old, &setup.new, &task.old, &task.new];
    let Some([original, set_up, before, edited]) = line_edits::texts(git, versions)? else {
        return Ok(task.new.clone());
    };
    let Applied { text, conflicts } = apply_edit(&set_up, &original, &edited)?;
    let change = distance(&before, &edited)?;
    // A conflict may also mean that the task has itself undone most of what setup did.
    let is_shared = conflicts && distance(&set_up, &edited)? <= change;
    // Setup's lines may be gone already, or have come with the base.
    let object = if is_shared || distance(&before, &text)? >= change {
        task.new.object.clone()
    } else {
        line_edits::store(git, text)?
    };
    Ok(Version { mode, object })
}

impl Worktree {
    /// The files in which the sealed work and setup edit the same lines. The task's version of
    /// each lands whole.
    pub fn setup_overlaps(&self) -> Result<Vec<String>, Failure> {
        Ok(self.open()?.state.overlaps)
    }
}

impl OpenWorktree<'_> {
    /// Lists the files in which `work` and setup edit the same lines. It reads the work tree, since
    /// a commit does not show whether setup's lines were taken out.
    pub fn overlaps(&self, work: &[Change]) -> Result<Vec<String>, Failure> {
        let setup_edits: HashMap<_, _> =
            self.state.setup_edits.iter().map(|it| (&it.path, it)).collect();
        let shared = Vec::from_iter(work.iter().filter(|it| setup_edits.contains_key(&it.path)));
        let on_disk = self.versions_on_disk(shared.iter().map(|change| &*change.path))?;
        let mut overlaps = Vec::new();
        for task in shared {
            let setup = setup_edits[&task.path];
            if on_disk.get(&task.path).is_some_and(|it| it.object == task.new.object)
                && line_edits::apply(&self.git, &setup.clone().reversed(), &task.new)?.is_none()
                && self.may_hold(setup, task)?
            {
                overlaps.push(task.path.to_str_lossy().into());
            }
        }
        Ok(overlaps)
    }

    /// Whether setup's edit still applies to the base. It is dropped once the base changes the same
    /// lines.
    fn may_hold(&self, setup: &Change, task: &Change) -> Result<bool, Failure> {
        Ok(line_edits::apply(&self.git, setup, &task.old)?.is_some())
    }

    /// Reapplies setup's edits to a work tree that holds `commit`, wherever they can still be told
    /// from the rest of the file.
    pub fn reapply_setup_edits(&self, commit: &str) -> Result<(), Failure> {
        self.put_back_hidden()?;
        if self.state.setup_edits.is_empty() {
            return Ok(());
        }
        // Nothing refers to setup's content, so `git gc` may have dropped it.
        let lost = |failure: &Failure| tracing::warn!(%failure, "setup's edits are lost");
        let edits = self.setup_edits_on(commit).inspect_err(lost).unwrap_or_default();
        self.write(&edits)
            .inspect_err(lost)
            .or_else(|_| self.write(&Vec::from_iter(edits.into_iter().map(Change::reversed))))
    }

    fn setup_edits_on(&self, commit: &str) -> Result<Vec<Change>, Failure> {
        let listing = self.git.call(&["ls-tree", "-r", "-z", commit]).run()?;
        let versions = diff::versions(&listing, 2);
        let masked = self.masked_edits(&self.masks()?)?;
        let mut edits = Vec::new();
        for setup in &self.state.setup_edits {
            if let Some(old) = versions.get(&setup.path)
                && !self.state.overlaps.contains(&setup.path.to_str_lossy().into())
                && masked.iter().all(|(edit, _)| edit.path != setup.path)
                && let Some(new) = line_edits::apply(&self.git, setup, old)?
            {
                let edit = Change { path: setup.path.clone(), old: old.clone(), new };
                if without(&self.git, setup, &edit)? == *old {
                    edits.push(edit);
                }
            }
        }
        Ok(edits)
    }
}
