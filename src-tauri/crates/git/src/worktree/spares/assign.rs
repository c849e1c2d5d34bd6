//! Turns a spare into a task's worktree.

use std::fs::{self, File};

use std::time::SystemTime;

use reprise_core::Failure;

use super::{RECORD, SpareRecord, conditions, relocate};
use crate::config::Config;
use crate::error::{Cause, GitError, could_not};
use crate::layout;
use crate::worktree::admin::AdminFolder;
use crate::worktree::{OpenWorktree, Worktree, diff, side_by_side};

pub enum SpareState {
    /// The spare matches a fresh checkout. `config` is that of the user's checkout.
    Usable {
        config: Config,
        is_clean: bool,
    },
    Unusable,
    Absent,
}

impl Worktree {
    /// Moves a spare to the worktree's path, unless something exists or is registered there.
    pub(in crate::worktree) fn take_spare(&self) -> Option<AdminFolder> {
        let spares = self.spares.as_ref().filter(|spares| spares.count() > 0)?;
        if self.path.symlink_metadata().is_ok()
            || layout::registered_admin(self.repo.root(), &self.path).is_some()
        {
            return None;
        }
        let spare = spares.take()?;
        if let Err(error) =
            AdminFolder::of(&self.repo, &spare).map_or(Ok(()), |_| relocate(&spare, &self.path))
        {
            tracing::info!(%error, "a spare worktree could not be moved");
        }
        if spare.exists() {
            // The spare goes back on the list, since it still has to be discarded.
            spares.ready().push(spare);
        } else if !self.path.exists() {
            self.repo.forget_missing_worktree(&spare).ok()?;
        }
        self.repo.repair(&self.path).ok()?;
        AdminFolder::of(&self.repo, &self.path)
    }
}

impl OpenWorktree<'_> {
    /// Puts the spare on the task's branch, at the commit that the task starts from.
    pub fn bring_spare_up_to_date(&self) -> Result<SpareState, Failure> {
        let Some(record) = self.admin.read_json::<SpareRecord>(RECORD)? else {
            return Ok(SpareState::Absent);
        };
        let (checkout, path) = (&self.handle.repo.git, &self.handle.path);
        // An earlier call may have been interrupted during the move.
        layout::link_back(self.admin.folder(), path)
            .map_err(could_not("write in", self.admin.folder()))?;
        let moved = diff::paths(diff::between(&self.git, &record.commit, &self.state.start)?);
        if moved.iter().any(|path| conditions::is_rule_file(path))
            || !self.is_detached_at(&record.commit)?
        {
            return Ok(SpareState::Unusable);
        }
        let others = || self.git.call(&["ls-files", "-z", "--others"]).run();
        let (switched, (config, others)) =
            side_by_side(|| self.switch_spare(), || (Config::read(checkout), others()));
        let has_edits = match switched {
            Err(error) if error.stderr_has("would be overwritten") || error.is_contention() => {
                return Ok(SpareState::Unusable);
            }
            // The files that git left half written are not work. A fresh checkout reports the
            // cause.
            Err(GitError { cause: Cause::Failed { .. }, .. })
                if self.has_only_changed(&moved)?.is_some() =>
            {
                self.remove_spare_record();
                return Ok(SpareState::Unusable);
            }
            Err(GitError { cause: Cause::Failed { .. }, .. }) => return Ok(SpareState::Unusable),
            switched => switched?,
        };
        let config = config?;
        if conditions::of(checkout, &config) != Some(record.conditions) {
            return Ok(SpareState::Unusable);
        }
        // The switch has compared every tracked file. Those that it adds may have been listed as untracked.
        let is_added = |path: &[u8]| moved.binary_search_by(|it| it[..].cmp(path)).is_ok();
        let is_untouched =
            !has_edits && others.is_ok_and(|list| diff::records(&list).all(is_added));
        let only_changed = if is_untouched { Some(true) } else { self.has_only_changed(&moved)? };
        let Some(is_clean) = only_changed else { return Ok(SpareState::Unusable) };
        self.remove_spare_record();
        Ok(SpareState::Usable { config, is_clean })
    }

    fn is_detached_at(&self, commit: &str) -> Result<bool, Failure> {
        let head = fs::read_to_string(self.admin.git_file("HEAD")).unwrap_or_default();
        Ok(head.trim() == commit || self.git.commit_of("HEAD")?.as_deref() == Some(commit))
    }

    /// Returns whether git listed any tracked file as changed.
    fn switch_spare(&self) -> Result<bool, GitError> {
        // Git rereads every file that is from the same second as the index. They were all compared
        // when the spare was made, so the index gets a newer time.
        let index = File::options().write(true).open(self.admin.git_file("index"));
        let _ = index.and_then(|index| index.set_modified(SystemTime::now()));
        let _ = fs::remove_file(self.admin.git_file("logs/HEAD"));
        let options = ["checkout", "--no-progress", "--no-track", "--no-overwrite-ignore", "-B"];
        let call = self.git.call(&options).arg(self.handle.task_branch()).arg(&self.state.start);
        // This is a fresh worktree's reflog entry. The default would look like an agent leaving
        // commits.
        let words = format!("reset: moving to {}", self.state.start);
        call.arg("--").env("GIT_REFLOG_ACTION", words).no_retry().run().map(|list| !list.is_empty())
    }

    /// Returns `None` if a path outside `paths` differs from HEAD, and otherwise whether no path
    /// differs.
    fn has_only_changed(&self, paths: &[Vec<u8>]) -> Result<Option<bool>, Failure> {
        let entries = self.status_with(&["--ignored=traditional"])?.entries;
        let is_expected = entries.iter().all(|entry| paths.binary_search(&entry.path).is_ok());
        Ok(is_expected.then_some(entries.is_empty()))
    }
}
