//! A task's worktree, from its making to its removal.

mod admin;
mod after_launch;
mod catch_up;
mod clean;
mod committed;
mod create;
pub(crate) mod diff;
mod find_work;
mod gate_checkout;
mod hidden;
mod history;
mod include;
mod included_paths;
mod index;
mod lay;
mod leftovers;
mod line_edits;
mod lost;
mod markers;
mod masks;
mod origin;
mod private;
mod queue;
mod rebase;
mod recover;
mod remove;
mod residue;
mod restore;
mod rewrite;
mod seal;
mod setup_again;
mod setup_edits;
mod side_trips;
mod snapshot;
mod source_files;
mod spares;
mod start_over;
mod status;
mod submodule_work;
mod survey;
mod sync;
mod trespass;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use bstr::ByteSlice;
use reprise_core::Failure;

use self::admin::{Admin, State};
pub use self::gate_checkout::delete_all;
pub use self::gate_checkout::{CheckedOut, CheckoutOrder, GateCheckout};
pub use self::lost::SET_ASIDE;
pub use self::private::{GitFolders, PrivateGit};
pub use self::rebase::Rebased;
pub use self::spares::Spares;
pub use self::survey::Survey;
use crate::Repo;
use crate::branch::{branch_is_gone, full_name};
use crate::command::Git;
use crate::error::unverifiable;

/// A handle: the worktree itself may not be there.
#[derive(Clone, Debug)]
pub struct Worktree {
    repo: Repo,
    path: PathBuf,
    task_ref: String,
    piece_ref: String,
    saved: Option<String>,
    spares: Option<Spares>,
    remarks: Arc<Mutex<Vec<String>>>,
}

/// A worktree that is there, for the length of one call.
#[derive(Clone)]
struct OpenWorktree<'a> {
    handle: &'a Worktree,
    git: Git,
    admin: Admin,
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
            remarks: Arc::default(),
        }
    }

    /// A worktree whose task and piece are not known.
    pub fn stray_worktree(&self, path: &Path) -> Worktree {
        // No slug holds a `+`, so there is no such branch.
        self.worktree(path, "reprise-task/+unknown", "reprise/+unknown")
    }
}

impl Worktree {
    /// Names the snapshot that it is rebuilt from if it is lost.
    #[must_use]
    pub fn saved_in(self, snapshot: Option<String>) -> Self {
        Self { saved: snapshot, ..self }
    }

    /// If it has to be made, it is made from one of these.
    #[must_use]
    pub fn drawing_on(self, spares: Option<Spares>) -> Self {
        Self { spares, ..self }
    }

    /// What a person should know of the calls so far, on this handle and on its clones.
    pub fn take_remarks(&self) -> Vec<String> {
        std::mem::take(&mut self.remarks.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn remark(&self, text: impl Into<String>) {
        self.remarks.lock().unwrap_or_else(PoisonError::into_inner).push(text.into());
    }

    fn patient(&self) -> Self {
        Self { repo: Repo { git: self.repo.git.patient() }, ..self.clone() }
    }

    fn piece_branch(&self) -> &str {
        self.piece_ref.trim_start_matches("refs/heads/")
    }

    fn task_branch(&self) -> &str {
        self.task_ref.trim_start_matches("refs/heads/")
    }

    pub fn exists(&self) -> bool {
        Admin::of(&self.repo, &self.path).is_some()
    }

    /// To read. It waits for nothing, so a snapshot can be taken while a hook hangs.
    fn open(&self) -> Result<OpenWorktree<'_>, Failure> {
        let admin = Admin::of(&self.repo, &self.path).ok_or_else(|| self.vanished())?;
        self.open_with(admin, self.repo.git.in_worktree(&self.path))
    }

    /// To change, once no earlier git process of Reprise's is at work in it.
    fn claim(&self) -> Result<OpenWorktree<'_>, Failure> {
        let admin = Admin::of(&self.repo, &self.path).ok_or_else(|| self.vanished())?;
        let git = admin.claim(self.repo.git.in_worktree(&self.path))?;
        let mut open = self.open_with(admin, git)?;
        open.undo_cut_short_rebase()?;
        open.complete_cut_short_move()?;
        open.put_back_hidden()?;
        open.finish_following()?;
        Ok(open)
    }

    fn open_with(&self, admin: Admin, git: Git) -> Result<OpenWorktree<'_>, Failure> {
        let state = admin.state()?.ok_or_else(|| {
            unverifiable(format!("The worktree at {} was never completed.", self.path.display()))
        })?;
        Ok(OpenWorktree { handle: self, git: git.reading(), admin, state })
    }

    fn vanished(&self) -> Failure {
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
            return Err(self.vanished());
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

    fn patient(&self) -> Self {
        Self { git: self.git.patient(), ..self.clone() }
    }

    fn place(&self, path: &[u8]) -> PathBuf {
        self.git.folder.join(path.to_path_lossy())
    }

    /// Puts HEAD on the task's branch, leaving any other branch where it is.
    fn attach_head(&self) -> Result<(), Failure> {
        self.git.call(&["symbolic-ref", "HEAD", &self.handle.task_ref]).run()?;
        Ok(())
    }
}

/// Git runs in other folders than Reprise does.
fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}
