//! Worktrees that are checked out ahead of time, so that a task's own takes only a move.
//!
//! A spare is a bare checkout. Submodules, included files and setup come once it is a task's, as
//! in any worktree. One that would differ from a fresh checkout is put away instead.

mod conditions;
mod taking;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use reprise_core::Failure;
use serde::{Deserialize, Serialize};

pub use self::taking::Spare;
use super::admin::{Admin, State};
use super::create::check_out;
use super::{OpenWorktree, Worktree, restore};
use crate::config::Config;
use crate::error::could_not;
use crate::{Repo, layout};

/// In the admin folder, from when a spare is whole until it is a task's.
const NOTE: &str = "spare.json";

#[derive(Serialize, Deserialize)]
struct Note {
    commit: String,
    conditions: u64,
}

/// Those of one repository that are ready. Its clones share them.
#[derive(Clone, Debug, Default)]
pub struct Spares(Arc<Mutex<Vec<PathBuf>>>);

impl Spares {
    pub fn count(&self) -> usize {
        self.ready().len()
    }

    /// The oldest, which nobody else then gets.
    pub fn take(&self) -> Option<PathBuf> {
        let mut ready = self.ready();
        (!ready.is_empty()).then(|| ready.remove(0))
    }

    /// Makes one at the tip of `branch`. False if none could stand in for a fresh worktree in this
    /// repository. Unless it is true, the caller [discards](Repo::discard_spare) what is at `path`.
    pub fn make(&self, repo: &Repo, path: &Path, branch: &str) -> Result<bool, Failure> {
        let handle = repo.worktree(path, "reprise-task/+spare", branch);
        let Some(conditions) = conditions::of(&repo.git, &Config::read(&repo.git)?) else {
            return Ok(false);
        };
        let note = Note { commit: handle.piece_tip()?, conditions };
        let open =
            handle.claim_unmade(repo.add_worktree(&handle.path, &["--detach"], &note.commit)?)?;
        check_out(&open.git, &open.admin, &note.commit)?;
        // Files that look changed as soon as they are checked out would hide a person's edits.
        if !open.status()?.entries.is_empty() {
            return Ok(false);
        }
        open.admin.write_json(NOTE, &note)?;
        drop(open);
        self.ready().push(handle.path);
        Ok(true)
    }

    fn ready(&self) -> MutexGuard<'_, Vec<PathBuf>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Repo {
    /// Removes the spare that is this repository's root, however far its making had come. If
    /// someone has worked in it, it is moved into `keep_in` instead.
    pub fn discard_spare(&self, keep_in: &Path) -> Result<(), Failure> {
        let handle = self.stray_worktree(self.root());
        match Admin::of(self, &handle.path) {
            Some(admin) => handle.claim_unmade(admin)?.put_spare_away(keep_in),
            None => delete(&handle.path),
        }
    }
}

impl Worktree {
    fn claim_unmade(&self, admin: Admin) -> Result<OpenWorktree<'_>, Failure> {
        let git = admin.claim(self.repo.git.in_worktree(&self.path))?;
        Ok(OpenWorktree { handle: self, git, admin, state: State::default() })
    }
}

impl OpenWorktree<'_> {
    fn forget_being_spare(&self) {
        self.admin.forget(NOTE);
    }

    pub fn put_spare_away(mut self, keep_in: &Path) -> Result<(), Failure> {
        let (path, admin) = (self.handle.path.clone(), self.admin.clone());
        let Some(head) = self.head_if_worked_in()? else {
            drop(self);
            // The folder is what the next engine looks for, so it goes last.
            admin.delete()?;
            return delete(&path);
        };
        self.git.call(&["update-ref", "--no-deref", "HEAD", &head]).run()?;
        self.state = State { start: head.clone(), base: head, set_up: true, ..State::default() };
        self.save()?;
        self.forget_being_spare();
        let handle = self.handle;
        drop(self);
        let name = |number| keep_in.join(format!("edited-spare-{number}"));
        let kept = (1..).map(name).find(|place| !place.exists()).unwrap_or_default();
        relocate(&path, &kept).map_err(could_not("move", &path))?;
        handle.remark(format!(
            "Someone had worked in a spare worktree. It is now {}.",
            kept.display()
        ));
        Ok(())
    }

    /// One whose making was never completed is nobody's work.
    fn head_if_worked_in(&self) -> Result<Option<String>, Failure> {
        let Some(note) = self.admin.read_json::<Note>(NOTE)? else {
            return Ok(self.admin.state()?.map(|kept| kept.start));
        };
        let status = self.status_with(&["--ignored=traditional"])?;
        let is_as_made = status.on_task_branch || status.head.as_ref() == Some(&note.commit);
        let head = status.head.unwrap_or(note.commit);
        Ok((!is_as_made || !status.entries.is_empty()).then_some(head))
    }
}

/// Moves a worktree that has no submodules, and names its admin folder as git would have.
/// Wherever this is cut short, [`Repo::repair`] or another call completes it.
fn relocate(from: &Path, to: &Path) -> std::io::Result<()> {
    let admin = layout::admin_folder(from).ok_or(std::io::ErrorKind::NotFound)?;
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    fs::rename(from, to)?;
    layout::link_back(&admin, to)?;
    let named = admin.with_file_name(to.file_name().unwrap_or_default());
    if !named.exists() && fs::rename(&admin, &named).is_ok() {
        layout::link(to, &named)?;
    }
    Ok(())
}

/// Its `.git` goes last: by that, what is left is known to have been a worktree.
fn delete(folder: &Path) -> Result<(), Failure> {
    let entries =
        fs::read_dir(folder).into_iter().filter(|_| !folder.is_symlink()).flatten().flatten();
    let files = entries.filter(|entry| entry.file_name() != ".git").map(|entry| entry.path());
    let mut all = files.chain([folder.to_owned()]);
    all.try_for_each(|path| restore::delete(&path)).map_err(could_not("delete", folder))
}
