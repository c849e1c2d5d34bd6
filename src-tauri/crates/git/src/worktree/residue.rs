//! Residue: what `.worktreeinclude` and setup left in a worktree. It is nobody's work.
//!
//! A file that they created is residue whatever becomes of it. Of a tracked file that they
//! changed, their edit is residue unless the task edits the same lines.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use bstr::ByteSlice;
use reprise_core::Failure;

use super::admin::Admin;
use super::create::setup_failed;
use super::diff::{self, Change, Version};
use super::setup_again::SetupBasis;
use super::status::{Entry, Status};
use super::{OpenWorktree, Worktree, setup_edits};
use crate::command::Git;

const CREATED: &str = "created";

#[derive(Default)]
pub struct Residue {
    /// The commit of the piece's branch that the work builds on.
    pub base: String,
    /// Sorted paths, each ended by a NUL. It is searched in place, as it may list all of
    /// `node_modules`.
    created: Vec<u8>,
    /// Created paths that the piece's branch has come to track, and that are residue no longer.
    pub adopted: HashSet<Vec<u8>>,
    touched: HashMap<Vec<u8>, Change>,
}

impl Residue {
    pub fn is_empty(&self) -> bool {
        self.created.is_empty() && self.touched.is_empty()
    }

    /// Whether the change is nothing but residue.
    pub fn explains(&self, git: &Git, change: &Change) -> Result<bool, Failure> {
        Ok(self.stripped(git, change)? == change.old)
    }

    /// What the change makes of its path once the residue is taken out.
    pub fn stripped(&self, git: &Git, change: &Change) -> Result<Version, Failure> {
        match self.touched.get(&change.path) {
            _ if self.was_created(&change.path) => Ok(change.old.clone()),
            Some(setup) => setup_edits::without(git, setup, change),
            None => Ok(change.new.clone()),
        }
    }

    pub fn was_touched(&self, path: &[u8]) -> bool {
        self.touched.contains_key(path)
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

    /// The entries that may be work. Telling that of a tracked one takes its content.
    pub fn sift(&self, status: &Status) -> Vec<Entry> {
        let is_residue = |entry: &Entry| entry.untracked && self.was_created(&entry.path);
        status.entries.iter().filter(|entry| !is_residue(entry)).cloned().collect()
    }
}

pub fn save_created(admin: &Admin, paths: Vec<Vec<u8>>) -> Result<(), Failure> {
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
    /// Notes everything that is not committed as residue. Only the first call counts, since an
    /// agent may have worked there before a later one. A rebuilt worktree then gets its
    /// uncommitted changes back.
    pub fn record_setup(&self) -> Result<(), Failure> {
        self.record_setup_for(None)
    }

    /// Notes what a failed setup left, so that a person's later edits can be told from it.
    pub fn record_failed_setup(&self) -> Result<(), Failure> {
        let mut open = self.claim()?;
        if !open.state.knows_residue() {
            open.note_residue()?;
            open.state.setup_failed = true;
            open.save()?;
        }
        Ok(())
    }

    /// Without a `basis`, setup has run for the commit that the worktree is on.
    pub(super) fn record_setup_for(&self, basis: Option<SetupBasis>) -> Result<(), Failure> {
        let record = || {
            let mut open = self.claim()?;
            if !open.state.set_up {
                open.note_residue()?;
                let base = Some(open.state.base.clone());
                open.state.setup_basis = Some(basis.unwrap_or(SetupBasis { base, merged: None }));
                open.state.set_up = true;
                open.save()?;
            }
            open.lay_owed()
        };
        record().map_err(setup_failed)
    }
}

impl OpenWorktree<'_> {
    pub fn note_residue(&mut self) -> Result<(), Failure> {
        let (created, touched) = self.uncommitted("HEAD", &HashSet::new())?;
        self.state.touched = self.spare_committed_work(touched)?;
        self.state.setups_submodule_edits = self.submodule_edits()?;
        save_created(&self.admin, created)
    }

    /// After a second run of setup. What is known of the task's `own` paths stays as it is.
    pub fn note_more_residue(&mut self, own: &HashSet<Vec<u8>>, base: &str) -> Result<(), Failure> {
        let (mut created, touched) = self.uncommitted(base, own)?;
        self.state.touched.retain(|change| own.contains(&change.path));
        self.state.touched.extend(touched);
        let earlier = self.admin.read(CREATED)?.unwrap_or_default();
        created.extend(diff::records(&earlier).map(<[u8]>::to_vec));
        save_created(&self.admin, created)
    }

    /// The new paths, and the changes to those that `commit` has. Ignored files are among the new
    /// ones: an agent may force them in, or rewrite `.gitignore`.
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
        let (staged, touched) = changes.into_iter().partition(|change| change.old.is_absent());
        let created = untracked.into_iter().map(|entry| entry.path).chain(diff::paths(staged));
        Ok((created.collect(), touched))
    }

    /// In a rebuilt worktree setup may change a file that the task's commits change. Taking that
    /// residue out would take the work with it, so the change is undone instead.
    fn spare_committed_work(&self, touched: Vec<Change>) -> Result<Vec<Change>, Failure> {
        if touched.is_empty() {
            return Ok(touched);
        }
        let work = diff::paths(diff::between(&self.git, &self.state.base, &self.state.start)?);
        let (undone, touched): (Vec<_>, _) =
            touched.into_iter().partition(|change| work.contains(&change.path));
        self.write(&Vec::from_iter(undone.into_iter().map(Change::reversed)))?;
        Ok(touched)
    }

    /// These paths are work, even if this worktree's setup happened to create them too.
    pub fn claim_as_work(&self, changes: &[Change]) -> Result<(), Failure> {
        let work: HashSet<_> = changes.iter().map(|change| &*change.path).collect();
        let created = self.admin.read(CREATED)?.unwrap_or_default();
        let rest = diff::records(&created).filter(|path| !work.contains(path));
        save_created(&self.admin, rest.map(<[u8]>::to_vec).collect())
    }

    pub fn residue(&self, base: &str) -> Result<Residue, Failure> {
        let mut residue = Residue {
            base: base.to_owned(),
            created: self.admin.read(CREATED)?.unwrap_or_default(),
            adopted: HashSet::new(),
            touched: self.state.touched.iter().map(|c| (c.path.clone(), c.clone())).collect(),
        };
        if !residue.created.is_empty() {
            let since = diff::between(&self.git, &self.state.start, base)?.into_iter();
            let tracked = since.filter(|c| c.old.is_absent() && residue.was_created(&c.path));
            residue.adopted = tracked.map(|change| change.path).collect();
        }
        Ok(residue)
    }
}
