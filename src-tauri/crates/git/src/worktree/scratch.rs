//! A worktree that holds nobody's work, for the check on the untouched base.

use std::path::Path;

use reprise_core::Failure;

use super::absolute;
use super::admin::{Admin, State};
use super::create::{check_out, setup_failed};
use crate::Repo;

impl Repo {
    /// Detached at `commit`, with the included files. One that is there is left as it is.
    pub fn scratch_worktree(&self, path: &Path, commit: &str) -> Result<(), Failure> {
        self.make_scratch(&absolute(path), commit).map_err(setup_failed)
    }

    fn make_scratch(&self, path: &Path, commit: &str) -> Result<(), Failure> {
        let admin = match Admin::of(self, path) {
            Some(admin) => admin,
            None => self.add_worktree(path, &["--detach"], commit)?,
        };
        let git = admin.claim(self.git.within(path))?;
        if admin.state()?.is_none() {
            check_out(&git, &admin, commit)?;
            self.furnish(&git, &admin, State::default())?;
        }
        Ok(())
    }

    /// Removes it with whatever setup and the gate left there.
    pub fn remove_scratch_worktree(&self, path: &Path) -> Result<(), Failure> {
        let path = absolute(path);
        self.forget_missing_worktree(&path)?;
        if path.exists() {
            self.git
                .unstoppable()
                .call(&["worktree", "remove", "--force", "--force", "--"])
                .arg(path)
                .run()?;
        }
        Ok(())
    }
}
