//! Applies a snapshot's uncommitted changes to a rebuilt worktree, or to a new folder.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use reprise_core::{Code, Failure, Refusal, Snapshot};

use super::admin::State;
use super::create::check_out;
use super::snapshot::SnapshotCommit;
use super::{OpenWorktree, diff};
use crate::Repo;
use crate::error::unverifiable;

impl Repo {
    /// The full names of the refs that begin with `prefix`, which ends with a slash.
    pub fn refs_under(&self, prefix: &str) -> Result<Vec<String>, Refusal> {
        Ok(self.git.refs(&[prefix])?.into_iter().map(|found| found.name).collect())
    }

    /// Returns `None` unless the ref is a snapshot.
    pub fn stored_snapshot(&self, reference: &str) -> Option<Snapshot> {
        Some(SnapshotCommit::read(&self.git, reference)?.describe(reference))
    }

    /// Makes a new or empty folder a detached worktree, with HEAD, the index and the files as they
    /// stood in the snapshot.
    pub fn check_out_snapshot(&self, reference: &str, folder: &Path) -> Result<(), Refusal> {
        let snapshot = SnapshotCommit::read(&self.git, reference).ok_or_else(|| {
            Refusal::new(Code::UnknownSnapshot, format!("{reference} is no snapshot."))
                .hint("It is an ordinary commit, which `git worktree add` can check out.")
        })?;
        let is_empty = || fs::read_dir(folder).is_ok_and(|mut files| files.next().is_none());
        if folder.symlink_metadata().is_ok() && !is_empty() {
            let message = format!("{} exists, and is not an empty folder.", folder.display());
            return Err(Refusal::new(Code::BadUsage, message).hint("Name a new or empty folder."));
        }
        let handle = self.worktree_without_task(folder);
        let apply_snapshot = || {
            let admin = self.add_worktree(&handle.path, &["--detach"], &snapshot.head)?;
            let git = self.git.in_folder(&handle.path);
            check_out(&git, &admin, &snapshot.head)?;
            OpenWorktree { handle: &handle, git, admin, state: State::default() }
                .apply_snapshot(&snapshot)
        };
        apply_snapshot().map_err(|failure| {
            Refusal::new(Code::RepositoryNotReady, failure.reason())
                .hint("The snapshot is unharmed. Put that right, or name another folder.")
        })
    }
}

impl OpenWorktree<'_> {
    /// Applies the snapshot's uncommitted changes, and leaves other paths alone. HEAD must have the
    /// same files as the snapshot's head.
    pub fn apply_snapshot(&self, snapshot: &SnapshotCommit) -> Result<(), Failure> {
        self.apply_except(snapshot, &HashSet::new())
    }

    fn apply_except(
        &self,
        snapshot: &SnapshotCommit,
        paths: &HashSet<Vec<u8>>,
    ) -> Result<(), Failure> {
        let changes_in = |commit| {
            let mut changes = diff::between(&self.git, &snapshot.head, commit)?;
            changes.retain(|change| !paths.contains(&change.path));
            Ok::<_, Failure>(changes)
        };
        self.write(&changes_in(&snapshot.commit)?)?;
        if let Some(index) = &snapshot.index {
            self.own_index()
                .set(changes_in(index)?.iter().map(|change| (&*change.path, &change.new)))?;
        }
        self.restore_large_files(&snapshot.large_files)?;
        self.mask(&snapshot.masks)
    }

    /// Makes these changes in the work tree, and not in the index.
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

    /// Applies the snapshot that a rebuilt worktree is waiting for. From then on setup counts as
    /// done, since another run would record the snapshot's files as setup output.
    pub fn apply_pending_snapshot(&mut self) -> Result<(), Failure> {
        self.end_interrupted_setup()?;
        let Some(pending_snapshot) = self.state.pending_snapshot.clone() else { return Ok(()) };
        let snapshot = self.read_snapshot(&pending_snapshot)?;
        if !self.state.set_up {
            self.record_setup_output()?;
            self.state.set_up = true;
            self.save()?;
        }
        self.mark_as_work(&diff::between(&self.git, &snapshot.head, &snapshot.commit)?)?;
        self.clear_stale_locks()?;
        // A person may have committed since the snapshot. Their version of a file is the newer one.
        let committed_since =
            diff::paths(diff::between(&self.git, &snapshot.head, &self.state.start)?);
        self.apply_except(&snapshot, &committed_since.into_iter().collect())?;
        self.reapply_setup_edits(&snapshot.commit)?;
        self.state.pending_snapshot = None;
        self.save()
    }

    pub fn read_snapshot(&self, commit: &str) -> Result<SnapshotCommit, Failure> {
        SnapshotCommit::read(&self.git, commit)
            .ok_or_else(|| unverifiable(format!("The snapshot {commit} cannot be read.")))
    }
}
