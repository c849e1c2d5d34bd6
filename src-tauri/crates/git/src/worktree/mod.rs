//! A task's worktree, from its creation to its removal.

mod abandoned_commits;
mod admin;
mod after_launch;
mod apply_snapshot;
mod catch_up;
mod clean;
mod committed;
mod create;
pub(crate) mod diff;
mod emptied;
mod find_work;
mod gate_bypass;
mod gate_checkout;
mod hidden;
mod history;
mod include;
mod included_paths;
mod index;
mod large_files;
mod leftovers;
mod line_edits;
mod markers;
mod masks;
mod private;
mod prune;
mod queue;
mod rebase;
mod recover;
mod remove;
mod repair;
mod reset;
mod rewrite;
mod seal;
mod setup_edits;
mod setup_output;
mod setup_rerun;
mod snapshot;
mod source_files;
mod spares;
mod start_over;
mod start_point;
mod status;
mod submodule_work;
mod summary;
mod sync;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use bstr::ByteSlice;
use reprise_core::Failure;

use self::admin::{AdminFolder, State};
pub use self::gate_checkout::delete_all;
pub use self::gate_checkout::{CheckedOut, CheckoutParams, GateCheckout};
pub use self::private::{ExportFacts, ExportedWorktree, GitExport, GitFolders, PrivateGit};
pub use self::rebase::Rebased;
pub use self::repair::SET_ASIDE_PREFIX;
pub use self::snapshot::kept_prefix;
pub use self::spares::Spares;
pub use self::status::Status;
pub use self::summary::WorkSummary;
use crate::Repo;
use crate::branch::{branch_is_gone, full_name};
use crate::command::Git;
use crate::error::unverifiable;

/// A handle to a task's worktree, which may not exist on disk.
#[derive(Clone, Debug)]
pub struct Worktree {
    repo: Repo,
    path: PathBuf,
    task_ref: String,
    piece_ref: String,
    saved: Option<String>,
    spares: Option<Spares>,
    large_files: Option<PathBuf>,
    remarks: Arc<Mutex<Vec<String>>>,
}

/// A worktree that exists, opened for the length of one call.
#[derive(Clone)]
struct OpenWorktree<'a> {
    handle: &'a Worktree,
    git: Git,
    admin: AdminFolder,
    state: State,
}

impl Repo {
    pub fn worktree(&self, path: &Path, task_branch: &str, piece_branch: &str) -> Worktree {
        Worktree {
            repo: self.clone(),
            path: absolute(path),
            task_ref: full_name(task_branch),
            piece_ref: full_name(piece_branch),
            saved: None,
            spares: None,
            large_files: None,
            remarks: Arc::default(),
        }
    }

    /// Returns a handle to a worktree whose task and piece are not known.
    pub fn worktree_without_task(&self, path: &Path) -> Worktree {
        // No slug holds a `+`, so there is no such branch.
        self.worktree(path, "reprise-task/+unknown", "reprise/+unknown")
    }
}

impl Worktree {
    /// Names the snapshot from which the worktree is rebuilt if it is lost.
    #[must_use]
    pub fn with_snapshot(self, snapshot: Option<String>) -> Self {
        Self { saved: snapshot, ..self }
    }

    /// Names the folder that takes the untracked files that are too large for a snapshot.
    #[must_use]
    pub fn with_large_files(self, folder: PathBuf) -> Self {
        Self { large_files: Some(folder), ..self }
    }

    /// Names the spares from which the worktree is taken if it has to be created.
    #[must_use]
    pub fn with_spares(self, spares: Option<Spares>) -> Self {
        Self { spares, ..self }
    }

    /// Takes the remarks made so far, by this handle and by its clones.
    pub fn take_remarks(&self) -> Vec<String> {
        std::mem::take(&mut self.remarks.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn remark(&self, text: impl Into<String>) {
        self.remarks.lock().unwrap_or_else(PoisonError::into_inner).push(text.into());
    }

    fn with_long_grace(&self) -> Self {
        Self { repo: Repo { git: self.repo.git.with_long_grace() }, ..self.clone() }
    }

    fn piece_branch(&self) -> &str {
        self.piece_ref.trim_start_matches("refs/heads/")
    }

    fn task_branch(&self) -> &str {
        self.task_ref.trim_start_matches("refs/heads/")
    }

    pub fn exists(&self) -> bool {
        AdminFolder::of(&self.repo, &self.path).is_some()
    }

    /// Opens the worktree for reading. It takes no lock, so a snapshot can be taken while a hook
    /// hangs.
    fn open(&self) -> Result<OpenWorktree<'_>, Failure> {
        let admin =
            AdminFolder::of(&self.repo, &self.path).ok_or_else(|| self.missing_failure())?;
        self.open_with(admin, self.repo.git.in_worktree(&self.path))
    }

    /// Opens the worktree for changes. It waits for any earlier git process of Reprise's there, and
    /// then completes or undoes what was interrupted.
    fn lock(&self) -> Result<OpenWorktree<'_>, Failure> {
        let admin =
            AdminFolder::of(&self.repo, &self.path).ok_or_else(|| self.missing_failure())?;
        let git = admin.lock(self.repo.git.in_worktree(&self.path))?;
        let mut open = self.open_with(admin, git)?;
        open.undo_interrupted_rebase()?;
        open.finish_interrupted_catch_up()?;
        open.put_back_hidden()?;
        open.finish_move_to_landed()?;
        Ok(open)
    }

    fn open_with(&self, admin: AdminFolder, git: Git) -> Result<OpenWorktree<'_>, Failure> {
        let state = admin.state()?.ok_or_else(|| {
            unverifiable(format!("The worktree at {} was never completed.", self.path.display()))
        })?;
        Ok(OpenWorktree { handle: self, git: git.sharing_objects(), admin, state })
    }

    fn missing_failure(&self) -> Failure {
        let path = self.path.display();
        unverifiable(if !self.repo.root().exists() {
            format!(
                "The repository at {} is gone. If it was moved, run `reprise status` in its new \
                 place, and recover the task.",
                self.repo.root().display()
            )
        } else if self.path.exists() {
            format!("{path} is no longer a worktree of this repository. Recover mends that.")
        } else {
            format!("The worktree at {path} is gone. Recover rebuilds it.")
        })
    }

    fn piece_tip(&self) -> Result<String, Failure> {
        if !self.repo.root().exists() {
            return Err(self.missing_failure());
        }
        self.repo.git.commit_of(&self.piece_ref)?.ok_or_else(|| branch_is_gone(&self.piece_ref))
    }
}

impl OpenWorktree<'_> {
    fn save(&self) -> Result<(), Failure> {
        self.admin.save(&self.state)
    }

    fn piece_tip(&self) -> Result<String, Failure> {
        let piece = &self.handle.piece_ref;
        self.git.commit_of(piece)?.ok_or_else(|| branch_is_gone(piece))
    }

    fn with_long_grace(&self) -> Self {
        Self { git: self.git.with_long_grace(), ..self.clone() }
    }

    fn full_path(&self, path: &[u8]) -> PathBuf {
        self.git.folder.join(path.to_path_lossy())
    }

    /// Puts HEAD on the task's branch, leaving any other branch where it is.
    fn attach_head(&self) -> Result<(), Failure> {
        self.git.call(&["symbolic-ref", "HEAD", &self.handle.task_ref]).run()?;
        Ok(())
    }
}

/// Makes a path absolute, since git runs in other folders than Reprise does.
fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

/// Runs them one after the other if the host has no thread to spare.
fn side_by_side<A, B: Send>(first: impl FnOnce() -> A, second: impl Fn() -> B + Sync) -> (A, B) {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, &second);
        (first(), thread.ok().and_then(|thread| thread.join().ok()).unwrap_or_else(&second))
    })
}
