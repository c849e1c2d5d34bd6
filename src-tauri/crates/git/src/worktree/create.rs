//! Making a worktree, in steps that a later call can pick up.

use std::fs;
use std::path::Path;

use reprise_core::{Failure, FailureKind};

use super::admin::{Admin, State};
use super::{Worktree, include, residue};
use crate::Repo;
use crate::branch::branch_is_gone;
use crate::command::Git;

impl Worktree {
    /// Makes the worktree if it is not there: at the piece's tip, or from the task's branch if that
    /// holds commits that have not landed. True while setup is still owed.
    pub fn ensure(&self) -> Result<bool, Failure> {
        self.make_if_missing().map_err(setup_failed)
    }

    fn make_if_missing(&self) -> Result<bool, Failure> {
        let admin = Admin::of(&self.repo, &self.path);
        match admin.as_ref().map(Admin::state).transpose()?.flatten() {
            Some(state) if state.rebasing => return Ok(!self.claim()?.state.set_up),
            Some(state) => return Ok(!state.set_up),
            None => {}
        }
        let (start, base) = self.starting_point()?;
        let admin = match admin {
            Some(admin) => admin,
            None => {
                let branch = self.task_ref.trim_start_matches("refs/heads/");
                self.repo.add_worktree(&self.path, &["-B", branch], &start)?
            }
        };
        let git = admin.claim(self.repo.git.within(&self.path))?;
        // An earlier call may have added the worktree, and the tip may have moved since.
        if admin.state()?.is_none() {
            check_out(&git, &admin, &start)?;
            self.repo.furnish(&git, &admin, State { start, base, ..State::default() })?;
        }
        Ok(true)
    }

    /// The commit to start at, and the commit of the piece's branch beneath it.
    fn starting_point(&self) -> Result<(String, String), Failure> {
        let git = &self.repo.git;
        let refs = git.refs(&[&self.piece_ref, &self.task_ref])?;
        let commit = |name: &str| refs.iter().find(|r| r.name == name).map(|r| r.commit.clone());
        let tip = commit(&self.piece_ref).ok_or_else(|| branch_is_gone(&self.piece_ref))?;
        let Some(own) = commit(&self.task_ref) else { return Ok((tip.clone(), tip)) };
        Ok(match git.merge_base(&own, &tip)? {
            Some(shared) if shared == own => (tip.clone(), tip),
            shared => (own, shared.unwrap_or(tip)),
        })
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
                "{} is in the way: it is no worktree of this repository. Move it elsewhere, or run \
                 `git worktree repair` if the repository was moved.",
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
            if !self.forget_missing_worktree(path) {
                return Err(error.into());
            }
            add()?;
        }
        Admin::of(self, path).ok_or_else(in_the_way)
    }

    /// Drops git's record of a worktree whose folder was deleted, if there is one.
    /// `git worktree prune` would drop those of the user's worktrees too.
    pub(super) fn forget_missing_worktree(&self, path: &Path) -> bool {
        let _ = fs::remove_dir(path);
        !path.exists() && self.git.call(&["worktree", "remove", "--"]).arg(path).run().is_ok()
    }

    /// Copies the included files in, and marks the worktree as made.
    pub(super) fn furnish(&self, git: &Git, admin: &Admin, state: State) -> Result<(), Failure> {
        residue::save_created(admin, include::copy(&self.git, git)?)?;
        admin.save(&state)
    }
}

/// Git writes the index last, so files can be missing only while there is none.
pub fn check_out(git: &Git, admin: &Admin, commit: &str) -> Result<(), Failure> {
    if admin.git_file("index").exists() {
        git.call(&["reset", "--quiet", "--keep", commit, "--"]).run()?;
    } else {
        let _ = fs::remove_file(admin.git_file("index.lock"));
        git.call(&["reset", "--quiet", "--hard", commit, "--"]).run()?;
    }
    Ok(())
}

pub fn setup_failed(failure: Failure) -> Failure {
    Failure::new(FailureKind::SetupFailed, failure.reason)
}
