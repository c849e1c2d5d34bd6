//! Making a spare a task's worktree.

use std::fs::{self, File};
use std::thread;
use std::time::SystemTime;

use reprise_core::Failure;

use super::{NOTE, Note, conditions, relocate};
use crate::config::Config;
use crate::error::{Cause, GitError, could_not};
use crate::layout;
use crate::worktree::admin::Admin;
use crate::worktree::{OpenWorktree, Worktree, diff};

pub enum Spare {
    /// It is what a fresh checkout would be. `config` is that of the user's checkout.
    Fits {
        config: Config,
        is_clean: bool,
    },
    Unfit,
    Absent,
}

impl Worktree {
    /// Moves one into the worktree's place, unless git knows of something there.
    pub(in crate::worktree) fn take_spare(&self) -> Option<Admin> {
        let spares = self.spares.as_ref().filter(|spares| spares.count() > 0)?;
        if self.path.symlink_metadata().is_ok()
            || layout::registered_admin(self.repo.root(), &self.path).is_some()
        {
            return None;
        }
        let spare = spares.take()?;
        if let Err(error) =
            Admin::of(&self.repo, &spare).map_or(Ok(()), |_| relocate(&spare, &self.path))
        {
            tracing::info!(%error, "a spare worktree could not be moved");
        }
        if spare.exists() {
            // It is still to be discarded.
            spares.ready().push(spare);
        } else if !self.path.exists() {
            self.repo.forget_missing_worktree(&spare).ok()?;
        }
        self.repo.repair(&self.path).ok()?;
        Admin::of(&self.repo, &self.path)
    }
}

impl OpenWorktree<'_> {
    /// Puts it on the task's branch, at the commit that the task starts from.
    pub fn bring_spare_up_to_date(&self) -> Result<Spare, Failure> {
        let Some(note) = self.admin.read_json::<Note>(NOTE)? else { return Ok(Spare::Absent) };
        let (checkout, path) = (&self.handle.repo.git, &self.handle.path);
        // An earlier call may have been cut short in the move.
        layout::link_back(self.admin.folder(), path)
            .map_err(could_not("write in", self.admin.folder()))?;
        let moved = diff::paths(diff::between(&self.git, &note.commit, &self.state.start)?);
        if moved.iter().any(|path| conditions::is_rule_file(path))
            || !self.is_detached_at(&note.commit)?
        {
            return Ok(Spare::Unfit);
        }
        let (switched, config) = thread::scope(|scope| {
            let reading = scope.spawn(|| Config::read(checkout));
            (self.switch_spare(), reading.join().unwrap_or_else(|_| Config::read(checkout)))
        });
        match switched {
            Err(error) if error.said("would be overwritten") || error.is_contention() => {
                return Ok(Spare::Unfit);
            }
            // What it left half written is nobody's work. A fresh checkout names the cause.
            Err(GitError { cause: Cause::Failed { .. }, .. })
                if self.has_only_changed(&moved)?.is_some() =>
            {
                self.forget_being_spare();
                return Ok(Spare::Unfit);
            }
            Err(GitError { cause: Cause::Failed { .. }, .. }) => return Ok(Spare::Unfit),
            switched => switched?,
        }
        let config = config?;
        if conditions::of(checkout, &config) != Some(note.conditions) {
            return Ok(Spare::Unfit);
        }
        let Some(is_clean) = self.has_only_changed(&moved)? else { return Ok(Spare::Unfit) };
        self.forget_being_spare();
        Ok(Spare::Fits { config, is_clean })
    }

    fn is_detached_at(&self, commit: &str) -> Result<bool, Failure> {
        let head = fs::read_to_string(self.admin.git_file("HEAD")).unwrap_or_default();
        Ok(head.trim() == commit || self.git.commit_of("HEAD")?.as_deref() == Some(commit))
    }

    fn switch_spare(&self) -> Result<(), GitError> {
        // Git reads each file again that is from the same second as the index. They were all
        // compared when the spare was made.
        let index = File::options().write(true).open(self.admin.git_file("index"));
        let _ = index.and_then(|index| index.set_modified(SystemTime::now()));
        let _ = fs::remove_file(self.admin.git_file("logs/HEAD"));
        let options = ["checkout", "--quiet", "--no-track", "--no-overwrite-ignore", "-B"];
        let call = self.git.call(&options).arg(self.handle.task_branch()).arg(&self.state.start);
        // As a fresh worktree words it. Its own words would look like an agent's side trip.
        let words = format!("reset: moving to {}", self.state.start);
        call.arg("--").env("GIT_REFLOG_ACTION", words).once().run().map(drop)
    }

    /// `None` if any other path differs from HEAD, and else whether none does.
    fn has_only_changed(&self, paths: &[Vec<u8>]) -> Result<Option<bool>, Failure> {
        let entries = self.status_with(&["--ignored=traditional"])?.entries;
        let is_expected = entries.iter().all(|entry| paths.binary_search(&entry.path).is_ok());
        Ok(is_expected.then_some(entries.is_empty()))
    }
}
