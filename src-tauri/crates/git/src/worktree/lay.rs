//! Lays a snapshot's uncommitted changes out again: in a rebuilt worktree, or in a new folder.

use std::fs;
use std::path::Path;

use reprise_core::{Code, Failure, Refusal, Snapshot};

use super::admin::State;
use super::create::check_out;
use super::snapshot::Capture;
use super::{OpenWorktree, diff};
use crate::Repo;
use crate::error::unverifiable;

impl Repo {
    /// The full names of the refs that begin with `prefix`, which ends with a slash.
    pub fn refs_under(&self, prefix: &str) -> Result<Vec<String>, Refusal> {
        Ok(self.git.refs(&[prefix])?.into_iter().map(|found| found.name).collect())
    }

    /// `None` unless the ref is a snapshot.
    pub fn stored_snapshot(&self, reference: &str) -> Option<Snapshot> {
        Some(Capture::read(&self.git, reference)?.describe(reference))
    }

    /// Makes a new or empty folder a detached worktree, with HEAD, the index and the files as they
    /// stood in the snapshot.
    pub fn check_out_snapshot(&self, reference: &str, folder: &Path) -> Result<(), Refusal> {
        let snapshot = Capture::read(&self.git, reference).ok_or_else(|| {
            Refusal::new(Code::UnknownSnapshot, format!("{reference} is no snapshot."))
                .hint("It is an ordinary commit, which `git worktree add` can check out.")
        })?;
        let is_empty = || fs::read_dir(folder).is_ok_and(|mut files| files.next().is_none());
        if folder.symlink_metadata().is_ok() && !is_empty() {
            let message = format!("{} exists, and is not an empty folder.", folder.display());
            return Err(Refusal::new(Code::BadUsage, message).hint("Name a new or empty folder."));
        }
        let handle = self.stray_worktree(folder);
        let lay = || {
            let admin = self.add_worktree(&handle.path, &["--detach"], &snapshot.head)?;
            let git = self.git.within(&handle.path);
            check_out(&git, &admin, &snapshot.head)?;
            OpenWorktree { handle: &handle, git, admin, state: State::default() }.lay(&snapshot)
        };
        lay().map_err(|failure| {
            Refusal::new(Code::RepositoryNotReady, failure.reason)
                .hint("The snapshot is unharmed. Put that right, or name another folder.")
        })
    }
}

impl OpenWorktree<'_> {
    /// HEAD must hold the files of the snapshot's head. Other paths stay as they are.
    pub fn lay(&self, snapshot: &Capture) -> Result<(), Failure> {
        self.write(&diff::between(&self.git, &snapshot.head, &snapshot.commit)?)?;
        if let Some(index) = &snapshot.index {
            let staged = diff::between(&self.git, &snapshot.head, index)?;
            self.own_index().set(staged.iter().map(|change| (&*change.path, &change.new)))?;
        }
        self.mask(&snapshot.masks)
    }

    /// Makes these changes to the work tree alone.
    pub fn write(&self, changes: &[diff::Change]) -> Result<(), Failure> {
        let (deleted, written): (Vec<_>, Vec<_>) = changes.iter().partition(|c| c.new.is_absent());
        // A submodule's folder may hold commits that are nowhere else.
        let mut files = deleted.iter().filter(|change| !change.old.is_repository());
        files.try_for_each(|change| self.delete(&change.path))?;
        if written.is_empty() {
            return Ok(());
        }
        let index = self.empty_index()?;
        index.set(written.iter().map(|change| (&*change.path, &change.new)))?;
        index.check_out()
    }

    /// Lays out what a rebuilt worktree is owed. From then on setup counts as done, since another
    /// run of it would make residue of those files.
    pub fn lay_owed(&mut self) -> Result<(), Failure> {
        self.end_cut_short_setup()?;
        let Some(owed) = self.state.owed.clone() else { return Ok(()) };
        let snapshot = self.read_snapshot(&owed)?;
        if !self.state.set_up {
            self.note_residue()?;
            self.state.set_up = true;
            self.save()?;
        }
        self.claim_as_work(&diff::between(&self.git, &snapshot.head, &snapshot.commit)?)?;
        self.clear_stale_locks()?;
        self.lay(&snapshot)?;
        self.put_back_touched(&snapshot.commit)?;
        self.state.owed = None;
        self.save()
    }

    pub fn read_snapshot(&self, commit: &str) -> Result<Capture, Failure> {
        Capture::read(&self.git, commit)
            .ok_or_else(|| unverifiable(format!("The snapshot {commit} cannot be read.")))
    }
}
