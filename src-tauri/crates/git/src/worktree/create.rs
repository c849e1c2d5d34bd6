//! Creates a worktree, in steps that a later call can resume.

use std::fs;
use std::path::Path;

use reprise_core::{Failure, FailureKind};

use super::admin::{AdminFolder, INDEX_LOCK, State};
use super::spares::SpareState;
use super::start_point::StartPoint;
use super::{OpenWorktree, Worktree, include, setup_output};
use crate::command::Git;
use crate::config::Config;
use crate::error::could_not;
use crate::submodules::Submodule;
use crate::{Repo, layout, os};

impl Worktree {
    /// Creates the worktree if it is missing: at the piece's tip, or from the task's branch and
    /// snapshot if those hold work that has not landed. Returns whether setup still has to run.
    pub fn ensure(&self) -> Result<bool, Failure> {
        self.make_if_missing(true).map_err(setup_failed)
    }

    /// Like `ensure`, for a piece that has no setup. The worktree is ready afterwards.
    pub fn ensure_without_setup(&self) -> Result<(), Failure> {
        if self.make_if_missing(false).map_err(setup_failed)? {
            self.record_setup()
        } else {
            Ok(())
        }
    }

    /// Creates the worktree at `commit`, on no branch, for a person to use. Setup has yet to run.
    pub fn create_detached(&self, commit: &str) -> Result<(), Failure> {
        let admin = self.repo.add_worktree(&self.path, &["--detach"], commit)?;
        let git = admin.lock(self.repo.git.in_worktree(&self.path))?;
        check_out(&git, &admin, commit)?;
        self.repo.finish_creation(
            &git,
            &admin,
            State { start: commit.into(), base: commit.into(), ..State::default() },
        )
    }

    fn make_if_missing(&self, has_setup: bool) -> Result<bool, Failure> {
        self.repair_or_move_aside()?;
        let admin = AdminFolder::of(&self.repo, &self.path);
        if admin.as_ref().map(AdminFolder::state).transpose()?.flatten().is_some() {
            let mut open = self.lock()?;
            if open.state.set_up {
                open.apply_pending_snapshot()?;
            }
            return Ok(!open.state.set_up);
        }
        let StartPoint { commit: start, base, pending_snapshot } = self.start_point()?;
        let admin = match admin.or_else(|| self.take_spare()) {
            Some(admin) => admin,
            None => self.repo.add_worktree(&self.path, &["-B", self.task_branch()], &start)?,
        };
        let git = admin.lock(self.repo.git.in_worktree(&self.path).sharing_objects())?;
        // An earlier call may have added the worktree, and the tip may have moved since.
        if admin.state()?.is_some() {
            return Ok(true);
        }
        let mut state = State { start, base, pending_snapshot, ..State::default() };
        let open = OpenWorktree { handle: self, git, admin, state: state.clone() };
        let (config, is_clean) = match open.bring_spare_up_to_date()? {
            SpareState::Usable { config, is_clean } => (config, is_clean),
            SpareState::Unusable => {
                open.discard_spare(self.path.parent().unwrap_or(&self.path))?;
                return self.clone().with_spares(None).make_if_missing(has_setup);
            }
            SpareState::Absent => {
                check_out(&open.git, &open.admin, &state.start)?;
                (Config::read(&self.repo.git)?, false)
            }
        };
        let added_nothing = self.repo.add_extra_files(&open.git, &open.admin, &config)?;
        // In this case there is no setup output to look for, and a launch comes next.
        if is_clean
            && added_nothing
            && !has_setup
            && state.pending_snapshot.is_none()
            && state.start == state.base
        {
            (state.set_up, state.tip_at_launch) = (true, Some(state.base.clone()));
        }
        open.admin.save(&state)?;
        Ok(!state.set_up)
    }
}

impl Repo {
    /// Registers an empty worktree. The slow checkout is a separate step, done under the lock.
    pub(super) fn add_worktree(
        &self,
        path: &Path,
        head: &[&str],
        commit: &str,
    ) -> Result<AdminFolder, Failure> {
        let in_the_way = || {
            Failure::unexplained(format!(
                "{} is in the way: it is no worktree of this repository. Move it elsewhere.",
                path.display()
            ))
        };
        if path.is_file() || fs::read_dir(path).is_ok_and(|mut files| files.next().is_some()) {
            return Err(in_the_way());
        }
        let add = || {
            let options =
                [&["worktree", "add", "--quiet", "--no-checkout"], head, &["--"]].concat();
            // Relative paths would make git write an extension into the user's config.
            let call = self.git.call(&options).setting("worktree.useRelativePaths=false");
            call.arg(path).arg(commit).run()
        };
        if let Err(error) = add() {
            if !self.forget_missing_worktree(path)? {
                return Err(error.into());
            }
            add()?;
        }
        AdminFolder::of(self, path).ok_or_else(in_the_way)
    }

    /// Adds the submodules and the included files, and marks the worktree as complete.
    pub(super) fn finish_creation(
        &self,
        git: &Git,
        admin: &AdminFolder,
        state: State,
    ) -> Result<(), Failure> {
        self.add_extra_files(git, admin, &Config::read(&self.git)?)?;
        admin.save(&state)
    }

    /// Adds the submodules and the included files, and returns true if there were none. `config` is
    /// the checkout's.
    fn add_extra_files(
        &self,
        git: &Git,
        admin: &AdminFolder,
        config: &Config,
    ) -> Result<bool, Failure> {
        let has_submodules = Submodule::check_out_all(&self.git, git)?;
        let included = include::copy(&self.git, config, git, include::INSTRUCTIONS)?;
        let added_nothing = !has_submodules && included.is_empty();
        setup_output::save_created(admin, included).map(|()| added_nothing)
    }
}

/// Checks out `commit`. Git writes the index last, so files can be missing only if there is no
/// index.
pub fn check_out(git: &Git, admin: &AdminFolder, commit: &str) -> Result<(), Failure> {
    share_keys(git, admin)?;
    if admin.git_file("index").exists() {
        git.call(&["reset", "--quiet", "--keep", commit, "--"]).run()?;
    } else {
        let _ = fs::remove_file(admin.git_file(INDEX_LOCK));
        git.call(&["reset", "--quiet", "--hard", commit, "--"]).run()?;
    }
    Ok(())
}

/// Links git-crypt's keys into the worktree's admin folder, which is where git-crypt looks.
fn share_keys(git: &Git, admin: &AdminFolder) -> Result<(), Failure> {
    let link = admin.git_file("git-crypt");
    match layout::common_folder(&git.folder).map(|common| common.join("git-crypt")) {
        Some(keys) if keys.is_dir() && !link.exists() => {
            // The link is relative, since the repository may be moved.
            os::link(&Path::new("..").join("..").join("git-crypt"), &link, &keys)
                .map_err(could_not("link git-crypt's keys to", &link))
        }
        _ => Ok(()),
    }
}

pub fn setup_failed(failure: Failure) -> Failure {
    failure.with_kind(FailureKind::SetupFailed)
}
