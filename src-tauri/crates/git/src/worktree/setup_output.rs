//! Setup output is what `.worktreeinclude` and `setup` left in a worktree. It is not the task's
//! work, and never lands.
//!
//! A file that they created stays setup output whatever happens to it later. Their edit of a
//! tracked file is setup output unless the task edits the same lines.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use bstr::ByteSlice;
use reprise_core::Failure;

use super::admin::AdminFolder;
use super::create::setup_failed;
use super::diff::{self, Change, Version};
use super::setup_rerun::SetupBasis;
use super::status::{Entry, Status};
use super::{OpenWorktree, Worktree, setup_edits};
use crate::command::Git;

const CREATED: &str = "created";

#[derive(Default)]
pub struct SetupOutput {
    /// The commit of the piece's branch that the work builds on.
    pub base: String,
    /// The files that setup created, as sorted paths that each end with a NUL. The list is searched
    /// in place, since it may hold all of `node_modules`.
    created: Vec<u8>,
    /// Created files that the piece's branch now tracks, and that are no longer setup output.
    pub adopted: HashSet<Vec<u8>>,
    setup_edits: HashMap<Vec<u8>, Change>,
}

impl SetupOutput {
    pub fn is_empty(&self) -> bool {
        self.created.is_empty() && self.setup_edits.is_empty()
    }

    /// Whether the change is nothing but setup output.
    pub fn accounts_for(&self, git: &Git, change: &Change) -> Result<bool, Failure> {
        Ok(self.stripped(git, change)? == change.old)
    }

    /// Returns the path's new version with the setup output taken out.
    pub fn stripped(&self, git: &Git, change: &Change) -> Result<Version, Failure> {
        match self.setup_edits.get(&change.path) {
            _ if self.was_created(&change.path) => Ok(change.old.clone()),
            Some(setup) => setup_edits::without(git, setup, change),
            None => Ok(change.new.clone()),
        }
    }

    pub fn was_edited(&self, path: &[u8]) -> bool {
        self.setup_edits.contains_key(path)
    }

    pub fn was_created(&self, path: &[u8]) -> bool {
        let mut rest = &self.created[..];
        while !rest.is_empty() {
            let start = rest[..rest.len() / 2].rfind_byte(0).map_or(0, |nul| nul + 1);
            let (middle, after) = rest[start..].split_once_str("\0").unwrap_or_default();
            match middle.cmp(path) {
                Ordering::Equal => return !self.adopted.contains(path),
                Ordering::Less => rest = after,
                Ordering::Greater => rest = &rest[..start],
            }
        }
        false
    }

    /// Returns the entries that may be work. Tracked files are all included, since only their
    /// content can tell.
    pub fn possible_work(&self, status: &Status) -> Vec<Entry> {
        let is_setup_output = |entry: &Entry| entry.untracked && self.was_created(&entry.path);
        status.entries.iter().filter(|entry| !is_setup_output(entry)).cloned().collect()
    }
}

pub fn save_created(admin: &AdminFolder, paths: Vec<Vec<u8>>) -> Result<(), Failure> {
    let mut records: Vec<_> = paths
        .iter()
        .map(|path| [path.strip_suffix(b"/").unwrap_or(path), b"\0"].concat())
        .collect();
    if records.is_empty() && admin.read(CREATED)?.is_none() {
        return Ok(());
    }
    records.sort_unstable();
    records.dedup();
    admin.write(CREATED, &records.concat())
}

impl Worktree {
    /// Records everything uncommitted as setup output. Only the first call counts, since an agent
    /// may have worked there before a later one. A rebuilt worktree then gets its uncommitted
    /// changes back.
    pub fn record_setup(&self) -> Result<(), Failure> {
        self.record_setup_for(None)
    }

    /// Records what a failed setup left, so that a person's later edits can be told from it.
    pub fn record_failed_setup(&self) -> Result<(), Failure> {
        let mut open = self.lock()?;
        if !open.state.has_recorded_setup_output() {
            open.record_setup_output()?;
            open.state.setup_failed = true;
            open.save()?;
        }
        Ok(())
    }

    /// Records setup as done for `basis`, which defaults to the worktree's current base.
    pub(super) fn record_setup_for(&self, basis: Option<SetupBasis>) -> Result<(), Failure> {
        let record = || {
            let mut open = self.lock()?;
            if !open.state.set_up {
                open.record_setup_output()?;
                let base = Some(open.state.base.clone());
                open.state.setup_basis = Some(basis.unwrap_or(SetupBasis { base, merged: None }));
                open.state.set_up = true;
                open.save()?;
            }
            open.apply_pending_snapshot()
        };
        record().map_err(setup_failed)
    }
}

impl OpenWorktree<'_> {
    pub fn record_setup_output(&mut self) -> Result<(), Failure> {
        let (created, setup_edits) = self.uncommitted("HEAD", &HashSet::new())?;
        self.state.setup_edits = self.protect_committed_work(setup_edits)?;
        self.state.setups_submodule_edits = self.submodule_edits()?;
        save_created(&self.admin, created)
    }

    /// Records the output of a rerun of setup. The record of the task's `own` paths does not
    /// change.
    pub fn record_rerun_output(
        &mut self,
        own: &HashSet<Vec<u8>>,
        base: &str,
    ) -> Result<(), Failure> {
        let (mut created, setup_edits) = self.uncommitted(base, own)?;
        self.state.setup_edits.retain(|change| own.contains(&change.path));
        self.state.setup_edits.extend(setup_edits);
        let earlier = self.admin.read(CREATED)?.unwrap_or_default();
        created.extend(diff::records(&earlier).map(<[u8]>::to_vec));
        save_created(&self.admin, created)
    }

    /// Returns the new paths, and the changes to paths that `commit` has. Ignored files count as
    /// new, since an agent may force-add them or rewrite `.gitignore`.
    fn uncommitted(
        &self,
        commit: &str,
        except: &HashSet<Vec<u8>>,
    ) -> Result<(Vec<Vec<u8>>, Vec<Change>), Failure> {
        let mut entries = self.status_with(&["--ignored=traditional"])?.entries;
        entries.retain(|entry| !except.contains(&entry.path));
        let (untracked, tracked): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|entry| entry.untracked);
        let masked = self.masked_edits(&self.masks()?)?;
        let mut changes = Vec::new();
        if !tracked.is_empty() || !masked.is_empty() {
            let index = self.copy_of_index()?;
            index.stage(&tracked)?;
            index.set(masked.iter().map(|(edit, _)| (&*edit.path, &edit.new)))?;
            changes = index.changes_since(commit)?;
            changes.retain(|change| !except.contains(&change.path));
        }
        let (staged, setup_edits) = changes.into_iter().partition(|change| change.old.is_absent());
        let created = untracked.into_iter().map(|entry| entry.path).chain(diff::paths(staged));
        Ok((created.collect(), setup_edits))
    }

    /// Undoes setup's changes to files that the task's commits also change, and returns the other
    /// changes. This arises in a rebuilt worktree, where stripping such a change later would strip
    /// the work too.
    fn protect_committed_work(&self, setup_edits: Vec<Change>) -> Result<Vec<Change>, Failure> {
        if setup_edits.is_empty() {
            return Ok(setup_edits);
        }
        let work = diff::paths(diff::between(&self.git, &self.state.base, &self.state.start)?);
        let (undone, setup_edits): (Vec<_>, _) =
            setup_edits.into_iter().partition(|change| work.contains(&change.path));
        self.write(&Vec::from_iter(undone.into_iter().map(Change::reversed)))?;
        Ok(setup_edits)
    }

    /// Marks these paths as work, even if this worktree's setup also created them.
    pub fn mark_as_work(&self, changes: &[Change]) -> Result<(), Failure> {
        let work: HashSet<_> = changes.iter().map(|change| &*change.path).collect();
        let created = self.admin.read(CREATED)?.unwrap_or_default();
        let rest = diff::records(&created).filter(|path| !work.contains(path));
        save_created(&self.admin, rest.map(<[u8]>::to_vec).collect())
    }

    pub fn setup_output(&self, base: &str) -> Result<SetupOutput, Failure> {
        let edits = self.state.setup_edits.iter();
        let mut setup_output = SetupOutput {
            base: base.to_owned(),
            created: self.admin.read(CREATED)?.unwrap_or_default(),
            adopted: HashSet::new(),
            setup_edits: edits.map(|change| (change.path.clone(), change.clone())).collect(),
        };
        if !setup_output.created.is_empty() {
            let since = diff::between(&self.git, &self.state.start, base)?.into_iter();
            let tracked = since.filter(|c| c.old.is_absent() && setup_output.was_created(&c.path));
            setup_output.adopted = tracked.map(|change| change.path).collect();
        }
        Ok(setup_output)
    }
}
