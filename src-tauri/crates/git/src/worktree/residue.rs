//! Residue: what `.worktreeinclude` and setup left in a worktree. It is nobody's work.
//!
//! A file that they created is residue whatever becomes of it. A tracked file that they changed is
//! residue only while it is exactly as they left it.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use bstr::ByteSlice;
use reprise_core::Failure;

use super::admin::Admin;
use super::create::setup_failed;
use super::diff::{self, Change, Version};
use super::status::{Entry, Status};
use super::{OpenWorktree, Worktree};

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
    touched: HashMap<Vec<u8>, Version>,
}

impl Residue {
    pub fn is_empty(&self) -> bool {
        self.created.is_empty() && self.touched.is_empty()
    }

    pub fn explains(&self, change: &Change) -> bool {
        self.was_created(&change.path) || self.touched.get(&change.path) == Some(&change.new)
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
    admin.write(CREATED, &records.concat())
}

impl Worktree {
    /// Notes everything that is not committed as residue. Only the first call counts, since an
    /// agent may have worked there before a later one. A rebuilt worktree then gets its
    /// uncommitted changes back.
    pub fn record_setup(&self) -> Result<(), Failure> {
        let record = || {
            let mut open = self.claim()?;
            if !open.state.set_up {
                open.note_residue()?;
                open.state.set_up = true;
                open.save()?;
            }
            open.lay_owed()
        };
        record().map_err(setup_failed)
    }
}

impl OpenWorktree<'_> {
    /// Ignored files are noted too: an agent may force them in, or rewrite `.gitignore`.
    pub fn note_residue(&mut self) -> Result<(), Failure> {
        let status = self.status_with(&["--ignored=traditional"])?;
        let (untracked, tracked): (Vec<_>, Vec<_>) =
            status.entries.into_iter().partition(|entry| entry.untracked);
        let mut changes = Vec::new();
        if !tracked.is_empty() {
            let index = self.copy_of_index()?;
            index.stage(&tracked)?;
            changes = index.changes_since("HEAD")?;
        }
        let (staged, touched) = changes.into_iter().partition(|change| change.old.is_absent());
        let created = untracked.into_iter().map(|entry| entry.path).chain(diff::paths(staged));
        self.state.touched = self.spare_committed_work(touched)?;
        self.state.setups_submodule_edits = self.submodule_edits()?;
        save_created(&self.admin, created.collect())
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
        let reverse = |Change { path, old, new }| Change { path, old: new, new: old };
        self.write(&Vec::from_iter(undone.into_iter().map(reverse)))?;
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
            touched: self.state.touched.iter().map(|c| (c.path.clone(), c.new.clone())).collect(),
        };
        if !residue.created.is_empty() {
            let since = diff::between(&self.git, &self.state.start, base)?.into_iter();
            let tracked = since.filter(|c| c.old.is_absent() && residue.was_created(&c.path));
            residue.adopted = tracked.map(|change| change.path).collect();
        }
        Ok(residue)
    }
}
