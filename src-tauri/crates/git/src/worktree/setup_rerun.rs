//! Reruns setup in a worktree, after a rebase has changed what it installs.
//!
//! The task's work is in the worktree by then. So a snapshot is taken first, and whatever setup
//! does to the task's own files is undone from that.

use std::collections::HashSet;

use bstr::ByteSlice;
use reprise_core::{Failure, affects_setup};
use serde::{Deserialize, Serialize};

use super::create::setup_failed;
use super::diff::{self, records};
use super::{OpenWorktree, Worktree};

/// The file that lists the untracked files from before the rerun that are not setup output.
const EARLIER_FILES: &str = "before-setup";

/// The commits that setup last ran for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SetupBasis {
    /// The commit of the piece's branch beneath the work. `None` if setup has never passed.
    pub base: Option<String>,
    /// The commit that Update from Base had merged.
    pub merged: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SetupRun {
    snapshot: String,
    basis: SetupBasis,
    /// The submodules in which the task had made edits.
    edited_submodules: Vec<String>,
}

impl Worktree {
    /// Defers a pending setup to `begin_setup_rerun`, so that the work can be rebased first.
    pub fn postpone_setup(&self) -> Result<(), Failure> {
        self.record_setup_for(Some(SetupBasis::default()))
    }

    /// True from `begin_setup_rerun` until `end_setup_rerun`.
    pub fn is_rerunning_setup(&self) -> bool {
        self.open().is_ok_and(|open| open.state.setup_run.is_some())
    }

    /// Returns whether `command` has to run again. If so, call `end_setup_rerun` however it ends.
    pub fn begin_setup_rerun(&self, command: &str) -> Result<bool, Failure> {
        self.lock().and_then(|mut open| open.begin_setup_run(command)).map_err(setup_failed)
    }

    /// Records the rerun's output, and returns whether the worktree holds any work. A setup that
    /// did not pass still has to run.
    pub fn end_setup_rerun(&self, passed: bool) -> Result<bool, Failure> {
        self.with_long_grace()
            .lock()
            .and_then(|mut open| open.end_setup_run(passed))
            .map_err(setup_failed)
    }

    /// Remarks on a setup that failed because of the task's work, which only a launch can repair.
    pub fn remark_on_failed_setup(&self, failure: &Failure) {
        self.remark(format!(
            "It goes on although `setup` failed after its rebase. {}",
            failure.reason()
        ));
    }
}

impl OpenWorktree<'_> {
    fn begin_setup_run(&mut self, command: &str) -> Result<bool, Failure> {
        let head = self.git.commit_of("HEAD")?.unwrap_or_else(|| self.state.base.clone());
        let base = self.history(&head)?.base;
        let basis = SetupBasis { base: Some(base.clone()), merged: self.merged_base()? };
        if !self.is_setup_stale(command, &base, basis.merged.as_deref())? {
            return Ok(false);
        }
        let before = self.commit_snapshot()?;
        if before.edits > 0 {
            before.keep(&self.git, &self.handle.path)?;
        }
        let entries =
            self.setup_output(&base)?.possible_work(&self.status_with(&["--ignored=traditional"])?);
        let untracked = entries.into_iter().filter(|entry| entry.untracked);
        self.admin.write(EARLIER_FILES, &Vec::from_iter(untracked.map(|it| it.path)).join(&0))?;
        let mut edits = self.submodule_edits()?;
        edits.retain(|edit| !self.state.setups_submodule_edits.contains(edit));
        let edited_submodules = edits.into_iter().map(|(path, _)| path).collect();
        self.state.setup_run = Some(SetupRun { snapshot: before.commit, basis, edited_submodules });
        self.save().map(|()| true)
    }

    fn is_setup_stale(
        &self,
        command: &str,
        base: &str,
        merged: Option<&str>,
    ) -> Result<bool, Failure> {
        let at_start = || SetupBasis { base: Some(self.state.start.clone()), merged: None };
        let last = self.state.setup_basis.clone().unwrap_or_else(at_start);
        let Some(last_base) = &last.base else { return Ok(true) };
        let mut changes = diff::between(&self.git, last_base, base)?;
        if let Some(merged) = merged.filter(|merged| last.merged.as_deref() != Some(merged)) {
            let shared = self.git.merge_base(base, merged)?;
            changes.extend(diff::between(&self.git, shared.as_deref().unwrap_or(base), merged)?);
        }
        Ok(changes.iter().any(|change| affects_setup(command, &change.path.to_str_lossy())))
    }

    /// Ends a rerun whose end was never recorded. It takes a snapshot first, since a person may
    /// have worked in the worktree since.
    pub fn end_interrupted_setup(&mut self) -> Result<(), Failure> {
        if self.state.setup_run.is_some() {
            self.keep_snapshot()?;
            self.end_setup_run(false)?;
        }
        Ok(())
    }

    fn end_setup_run(&mut self, passed: bool) -> Result<bool, Failure> {
        let Some(SetupRun { snapshot, basis, edited_submodules }) = self.state.setup_run.clone()
        else {
            return Ok(false);
        };
        let before = self.read_snapshot(&snapshot)?;
        let mut work = diff::between(&self.git, &before.base, &before.head)?;
        let edits = diff::between(&self.git, &before.head, &before.commit)?;
        work.retain(|committed| edits.iter().all(|edit| edit.path != committed.path));
        work.extend(edits);

        let earlier = self.admin.read(EARLIER_FILES)?.unwrap_or_default();
        let head = self.git.commit_of("HEAD")?.unwrap_or_else(|| before.head.clone());
        // The agent may have committed the first run's edits, which must stay recorded as setup's.
        let committed = diff::between(&self.git, &before.base, &head)?;
        let committed = committed.into_iter().filter(|change| !change.old.is_absent());
        let mut own: HashSet<_> = records(&earlier).map(<[u8]>::to_vec).collect();
        own.extend(work.iter().cloned().chain(committed).map(|change| change.path));
        self.record_rerun_output(&own, &before.base)?;
        self.state.setups_submodule_edits = self.submodule_edits()?;
        self.state.setups_submodule_edits.retain(|(path, _)| !edited_submodules.contains(path));

        self.clear_stale_locks()?;
        let on_disk = self.versions_on_disk(work.iter().map(|change| &*change.path))?;
        let object = |path| on_disk.get(path).map(|version| &version.object);
        let overwritten = work.iter().filter(|change| {
            object(&change.path) != Some(&change.new.object).filter(|_| !change.new.is_absent())
        });
        self.write(&Vec::from_iter(overwritten.cloned()))?;
        self.reapply_setup_edits(&before.commit)?;
        self.state.setup_run = None;
        // After a setup that fails half way, what is installed matches no commit.
        self.state.setup_basis = Some(if passed { basis } else { SetupBasis::default() });
        self.save()?;
        self.admin.remove_file(EARLIER_FILES);
        Ok(before.holds_work())
    }
}
