//! Spares are worktrees that are checked out ahead of time, so that a task's worktree needs only a
//! rename.
//!
//! A spare holds only tracked files. Submodules, included files and setup are added once a task has
//! it, as in any worktree. A spare that would differ from a fresh checkout is discarded.

mod assign;
mod conditions;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use reprise_core::Failure;
use serde::{Deserialize, Serialize};

pub use self::assign::SpareState;
use super::admin::{AdminFolder, State};
use super::create::check_out;
use super::{OpenWorktree, Worktree, reset};
use crate::config::Config;
use crate::error::could_not;
use crate::{Repo, layout};

/// The file in the admin folder that marks a complete spare, until a task takes it.
const RECORD: &str = "spare.json";

#[derive(Serialize, Deserialize)]
struct SpareRecord {
    commit: String,
    conditions: u64,
}

/// The spares of one repository that are ready. Clones of this value share the list.
#[derive(Clone, Debug, Default)]
pub struct Spares(Arc<Mutex<Vec<PathBuf>>>);

impl Spares {
    pub fn count(&self) -> usize {
        self.ready().len()
    }

    /// Removes the oldest spare from the list, and returns its path.
    pub fn take(&self) -> Option<PathBuf> {
        let mut ready = self.ready();
        (!ready.is_empty()).then(|| ready.remove(0))
    }

    /// Creates a spare at the tip of `branch`. Returns false if no spare can replace a fresh
    /// worktree in this repository. On false or an error, the caller
    /// [discards](Repo::discard_spare) what is at `path`.
    pub fn make(&self, repo: &Repo, path: &Path, branch: &str) -> Result<bool, Failure> {
        let handle = repo.worktree(path, "reprise-task/+spare", branch);
        let Some(conditions) = conditions::of(&repo.git, &Config::read(&repo.git)?) else {
            return Ok(false);
        };
        let record = SpareRecord { commit: handle.piece_tip()?, conditions };
        let open = handle.lock_incomplete(repo.add_worktree(
            &handle.path,
            &["--detach"],
            &record.commit,
        )?)?;
        check_out(&open.git, &open.admin, &record.commit)?;
        // Files that look changed as soon as they are checked out would hide a person's edits.
        if !open.status()?.entries.is_empty() {
            return Ok(false);
        }
        open.admin.write_json(RECORD, &record)?;
        drop(open);
        self.ready().push(handle.path);
        Ok(true)
    }

    fn ready(&self) -> MutexGuard<'_, Vec<PathBuf>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Repo {
    /// Removes the spare at this `Repo`'s root, even a half-created one. If someone has worked in
    /// it, it is moved into `keep_in` instead.
    pub fn discard_spare(&self, keep_in: &Path) -> Result<(), Failure> {
        let handle = self.worktree_without_task(self.root());
        match AdminFolder::of(self, &handle.path) {
            Some(admin) => handle.lock_incomplete(admin)?.discard_spare(keep_in),
            None => delete(&handle.path),
        }
    }
}

impl Worktree {
    fn lock_incomplete(&self, admin: AdminFolder) -> Result<OpenWorktree<'_>, Failure> {
        let git = admin.lock(self.repo.git.in_worktree(&self.path))?;
        Ok(OpenWorktree { handle: self, git, admin, state: State::default() })
    }
}

impl OpenWorktree<'_> {
    fn remove_spare_record(&self) {
        self.admin.remove_file(RECORD);
    }

    pub fn discard_spare(mut self, keep_in: &Path) -> Result<(), Failure> {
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
        self.remove_spare_record();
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

    /// Returns HEAD if someone has worked in the spare. A half-created spare holds no work.
    fn head_if_worked_in(&self) -> Result<Option<String>, Failure> {
        let Some(record) = self.admin.read_json::<SpareRecord>(RECORD)? else {
            return Ok(self.admin.state()?.map(|kept| kept.start));
        };
        let status = self.status_with(&["--ignored=traditional"])?;
        let is_as_made = status.on_task_branch || status.head.as_ref() == Some(&record.commit);
        let head = status.head.unwrap_or(record.commit);
        Ok((!is_as_made || !status.entries.is_empty()).then_some(head))
    }
}

/// Moves a worktree that has no submodules, and names its admin folder as git would have. If this
/// is interrupted, [`Repo::repair`] or another call completes it.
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

/// Deletes a spare's folder. Its `.git` goes last, since that identifies what is left as a
/// worktree.
fn delete(folder: &Path) -> Result<(), Failure> {
    let entries =
        fs::read_dir(folder).into_iter().filter(|_| !folder.is_symlink()).flatten().flatten();
    let files = entries.filter(|entry| entry.file_name() != ".git").map(|entry| entry.path());
    let mut all = files.chain([folder.to_owned()]);
    all.try_for_each(|path| reset::delete(&path)).map_err(could_not("delete", folder))
}
