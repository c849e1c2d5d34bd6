//! Making a worktree, in steps that a later call can pick up.

use std::fs;
use std::path::Path;

use reprise_core::{Failure, FailureKind};

use super::admin::{Admin, State};
use super::snapshot::Capture;
use super::{Worktree, include, residue};
use crate::command::Git;
use crate::error::could_not;
use crate::submodules::Submodule;
use crate::{Repo, layout, os};

/// Where a worktree is made.
struct Origin {
    commit: String,
    /// The commit of the piece's branch beneath it.
    base: String,
    /// The snapshot whose uncommitted changes belong on it.
    owed: Option<String>,
}

impl Worktree {
    /// Makes the worktree if it is not there: at the piece's tip, or from the task's branch and
    /// snapshot if those hold work that has not landed. True while setup is still owed.
    pub fn ensure(&self) -> Result<bool, Failure> {
        self.make_if_missing().map_err(setup_failed)
    }

    fn make_if_missing(&self) -> Result<bool, Failure> {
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
            self.repo.furnish(&git, &admin, State { start, base, owed, ..State::default() })?;
        }
        Ok(true)
    }

    fn origin(&self) -> Result<Origin, Failure> {
        let (git, tip, own) = (&self.repo.git, self.piece_tip()?, self.last_commit()?);
        if let Some(origin) = self.saved_origin(own.as_deref())? {
            return Ok(origin);
        }
        let (commit, base) = match own {
            None => (tip.clone(), tip),
            Some(own) => match git.merge_base(&own, &tip)? {
                Some(shared) if shared == own => (tip.clone(), tip),
                shared => (own, shared.unwrap_or(tip)),
            },
        };
        Ok(Origin { commit, base, owed: None })
    }

    /// The task's branch, or where HEAD had gone on to from there.
    fn last_commit(&self) -> Result<Option<String>, Failure> {
        let git = &self.repo.git;
        Ok(match (git.commit_of(&self.task_ref)?, self.repo.last_head(&self.path)) {
            (Some(branch), Some(head)) if !git.is_ancestor(&branch, &head)? => Some(branch),
            (branch, head) => head.or(branch),
        })
    }

    /// `None` if the snapshot holds no work, or the task has moved past it.
    fn saved_origin(&self, own: Option<&str>) -> Result<Option<Origin>, Failure> {
        let git = &self.repo.git;
        let Some(reference) = &self.saved else { return Ok(None) };
        let Some(saved) = Capture::read(git, reference) else {
            self.remark(format!("{reference} is gone, so its worktree has only its commits."));
            return Ok(None);
        };
        let commit = match own {
            _ if !saved.holds_work() => return Ok(None),
            None => &saved.head,
            Some(own) if saved.branch.as_deref() == Some(own) => &saved.head,
            Some(own) if git.is_ancestor(own, &saved.head)? => &saved.head,
            // Signing gives the same commits other ids.
            Some(own) if git.tree_of(own)? == git.tree_of(&saved.head)? => own,
            Some(own) => {
                if saved.edits > 0 && git.tree_of(own)? != git.tree_of(&saved.commit)? {
                    self.remark(format!(
                        "Its branch has moved past its last snapshot, so its worktree has only \
                         its commits. `reprise restore {reference} FOLDER` shows the rest."
                    ));
                }
                return Ok(None);
            }
        };
        let commit = commit.to_owned();
        Ok(Some(Origin { commit, base: saved.base, owed: Some(saved.commit) }))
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
        for submodule in Submodule::all(git)? {
            submodule.check_out(&self.git, git).map_err(|error| {
                error.during(&format!("The submodule {} could not be checked out.", submodule.path))
            })?;
        }
        residue::save_created(admin, include::copy(&self.git, git)?)?;
        admin.save(&state)
    }
}

/// Git writes the index last, so files can be missing only while there is none.
pub fn check_out(git: &Git, admin: &Admin, commit: &str) -> Result<(), Failure> {
    share_keys(git, admin)?;
    if admin.git_file("index").exists() {
        git.call(&["reset", "--quiet", "--keep", commit, "--"]).run()?;
    } else {
        let _ = fs::remove_file(admin.git_file("index.lock"));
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
