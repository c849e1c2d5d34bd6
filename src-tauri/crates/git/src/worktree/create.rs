//! Making a worktree, in steps that a later call can pick up.

use std::fs;
use std::path::Path;

use reprise_core::{Failure, FailureKind};

use super::admin::{Admin, INDEX_LOCK, State};
use super::origin::Origin;
use super::spares::Spare;
use super::{OpenWorktree, Worktree, include, residue};
use crate::command::Git;
use crate::config::Config;
use crate::error::could_not;
use crate::submodules::Submodule;
use crate::{Repo, layout, os};

impl Worktree {
    /// Makes the worktree if it is not there: at the piece's tip, or from the task's branch and
    /// snapshot if those hold work that has not landed. True while setup is still owed.
    pub fn ensure(&self) -> Result<bool, Failure> {
        self.make_if_missing(true).map_err(setup_failed)
    }

    /// The same for a piece that has no setup, and with nothing owed afterwards.
    pub fn ensure_without_setup(&self) -> Result<(), Failure> {
        if self.make_if_missing(false).map_err(setup_failed)? {
            self.record_setup()
        } else {
            Ok(())
        }
    }

    fn make_if_missing(&self, has_setup: bool) -> Result<bool, Failure> {
        self.reclaim_place()?;
        let admin = Admin::of(&self.repo, &self.path);
        if admin.as_ref().map(Admin::state).transpose()?.flatten().is_some() {
            let mut open = self.claim()?;
            if open.state.set_up {
                open.lay_owed()?;
            }
            return Ok(!open.state.set_up);
        }
        let Origin { commit: start, base, owed } = self.origin()?;
        let admin = match admin.or_else(|| self.take_spare()) {
            Some(admin) => admin,
            None => self.repo.add_worktree(&self.path, &["-B", self.task_branch()], &start)?,
        };
        let git = admin.claim(self.repo.git.in_worktree(&self.path).reading())?;
        // An earlier call may have added the worktree, and the tip may have moved since.
        if admin.state()?.is_some() {
            return Ok(true);
        }
        let mut state = State { start, base, owed, ..State::default() };
        let open = OpenWorktree { handle: self, git, admin, state: state.clone() };
        let (config, is_clean) = match open.bring_spare_up_to_date()? {
            Spare::Fits { config, is_clean } => (config, is_clean),
            Spare::Unfit => {
                open.put_spare_away(self.path.parent().unwrap_or(&self.path))?;
                return self.clone().drawing_on(None).make_if_missing(has_setup);
            }
            Spare::Absent => {
                check_out(&open.git, &open.admin, &state.start)?;
                (Config::read(&self.repo.git)?, false)
            }
        };
        let is_bare = self.repo.bring_in(&open.git, &open.admin, &config)?;
        // Then there is no residue to look for, and a launch comes next.
        if is_clean && is_bare && !has_setup && state.owed.is_none() && state.start == state.base {
            (state.set_up, state.tip_at_launch) = (true, Some(state.base.clone()));
        }
        open.admin.save(&state)?;
        Ok(!state.set_up)
    }
}

impl Repo {
    /// Registers an empty worktree. The slow checkout is a step of its own, under a claim.
    pub(super) fn add_worktree(
        &self,
        path: &Path,
        head: &[&str],
        commit: &str,
    ) -> Result<Admin, Failure> {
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
        Admin::of(self, path).ok_or_else(in_the_way)
    }

    /// Brings the submodules and the included files in, and marks the worktree as made.
    pub(super) fn furnish(&self, git: &Git, admin: &Admin, state: State) -> Result<(), Failure> {
        self.bring_in(git, admin, &Config::read(&self.git)?)?;
        admin.save(&state)
    }

    /// True if there was nothing to bring in. `config` is the checkout's.
    fn bring_in(&self, git: &Git, admin: &Admin, config: &Config) -> Result<bool, Failure> {
        let has_submodules = Submodule::check_out_all(&self.git, git)?;
        let included = include::copy(&self.git, config, git)?;
        let is_bare = !has_submodules && included.is_empty();
        residue::save_created(admin, included).map(|()| is_bare)
    }
}

/// Git writes the index last, so files can be missing only while there is none.
pub fn check_out(git: &Git, admin: &Admin, commit: &str) -> Result<(), Failure> {
    share_keys(git, admin)?;
    if admin.git_file("index").exists() {
        git.call(&["reset", "--quiet", "--keep", commit, "--"]).run()?;
    } else {
        let _ = fs::remove_file(admin.git_file(INDEX_LOCK));
        git.call(&["reset", "--quiet", "--hard", commit, "--"]).run()?;
    }
    Ok(())
}

/// git-crypt looks for its keys in each worktree's own admin folder.
fn share_keys(git: &Git, admin: &Admin) -> Result<(), Failure> {
    let link = admin.git_file("git-crypt");
    match layout::common_folder(&git.folder).map(|common| common.join("git-crypt")) {
        Some(keys) if keys.is_dir() && !link.exists() => {
            // Relative, since the repository may be moved.
            os::link(&Path::new("..").join("..").join("git-crypt"), &link, &keys)
                .map_err(could_not("link git-crypt's keys to", &link))
        }
        _ => Ok(()),
    }
}

pub fn setup_failed(failure: Failure) -> Failure {
    Failure::new(FailureKind::SetupFailed, failure.reason)
}
