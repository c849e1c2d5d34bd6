//! Work inside submodules. Only a submodule's pointer lands, and no snapshot holds its contents.

use reprise_core::Failure;

use super::OpenWorktree;
use super::diff::{self, Change};
use crate::command::Git;
use crate::error::{GitError, name_paths, unverifiable};
use crate::submodules::{self, Submodule};

impl OpenWorktree<'_> {
    fn submodules(&self) -> Result<Vec<(Submodule, Git)>, GitError> {
        let checked_out = |found: Submodule| found.git_in(&self.git).map(|clone| (found, clone));
        Ok(Submodule::all(&self.git)?.into_iter().filter_map(checked_out).collect())
    }

    /// Lists each submodule that has edits to tracked files, with a hash of the edits.
    pub fn submodule_edits(&self) -> Result<Vec<(String, String)>, Failure> {
        let mut edits = Vec::new();
        for (submodule, clone) in self.submodules()? {
            let options = ["diff-index", "-p", "--full-index", "--ignore-submodules=untracked"];
            let patch = clone.call(&options).arg("HEAD").arg("--").run()?;
            if !patch.is_empty() {
                let hash = clone.call(&["hash-object", "--stdin"]).input(patch).text()?;
                edits.push((submodule.path, hash));
            }
        }
        Ok(edits)
    }

    /// Fails if a submodule has uncommitted edits, since the gate could pass on edits that do not
    /// land.
    pub fn check_submodules(&self) -> Result<(), Failure> {
        let mut edits = self.submodule_edits()?;
        edits.retain(|edit| !self.state.setups_submodule_edits.contains(edit));
        if let paths @ [_, ..] = &Vec::from_iter(edits.iter().map(|(path, _)| path))[..] {
            return Err(unverifiable(format!(
                "Changes within the submodule {} are not committed, and would not land. Commit \
                 them there, or discard them.",
                name_paths(paths)
            )));
        }
        for (Submodule { path, .. }, clone) in self.submodules()? {
            let new = clone.call(&["ls-files", "-z", "--others", "--exclude-standard"]).run()?;
            if let files @ [_, ..] = &Vec::from_iter(diff::records(&new))[..] {
                self.handle.remark(format!(
                    "Untracked files in the submodule {path} do not land: {}.",
                    name_paths(files)
                ));
            }
        }
        Ok(())
    }

    /// Copies the commits that changed submodules point at to the user's checkout, since later
    /// tasks and the user need them.
    pub fn share_submodule_commits(&self, changes: &[Change]) -> Result<(), Failure> {
        if !changes.iter().any(|change| change.new.is_repository()) {
            return Ok(());
        }
        for (submodule, clone) in self.submodules()? {
            if changes.iter().any(|change| change.path == submodule.path.as_bytes())
                && let Some(place) = self.keep_own_commit(&submodule, &clone, &submodule.commit)?
            {
                self.handle.remark(format!(
                    "It points the submodule {} at {:.10}, which is on no remote. That commit is \
                     in {place}: push it before you push the piece.",
                    submodule.path, submodule.commit
                ));
            }
        }
        Ok(())
    }

    /// Saves the work in each submodule, before the submodules are checked out afresh.
    pub fn put_submodule_work_aside(&self) -> Result<(), Failure> {
        self.submodules()?.iter().try_for_each(|(_, clone)| self.stash(clone))
    }

    /// Saves a submodule's work in its own stash and branches, which keep the worktree from being
    /// removed.
    fn stash(&self, clone: &Git) -> Result<(), Failure> {
        for inner in Submodule::all(clone)?.iter().filter_map(|inner| inner.git_in(clone)) {
            self.stash(&inner)?;
        }
        let place = clone.folder.display();
        let status = ["status", "--porcelain", "--untracked-files=normal", "--ignore-submodules"];
        if !clone.call(&status).run()?.is_empty() {
            let stash = clone.call(&["stash", "push", "--quiet", "--include-untracked"]);
            stash.authored_by_reprise().committed_by_reprise().run()?;
            self.handle.remark(format!("Its edits in {place} are now in the stash there."));
        }
        let loose = ["rev-list", "-1", "HEAD", "--not", "--branches", "--remotes", "--"];
        if let commit @ [_, ..] = clone.call(&loose).text()?.as_bytes() {
            let branch = format!("kept-{:.10}", String::from_utf8_lossy(commit));
            clone.call(&["branch", "--no-track", &branch, "HEAD"]).run()?;
            self.handle.remark(format!("Its commits in {place} are now on the branch {branch}."));
        }
        Ok(())
    }

    /// Copies a commit to the user's clone of the submodule. Returns the folder that has it, unless
    /// a remote has it too.
    fn keep_own_commit(
        &self,
        submodule: &Submodule,
        clone: &Git,
        commit: &str,
    ) -> Result<Option<String>, Failure> {
        let source = submodule
            .git_in(&self.handle.repo.git)
            .filter(|source| submodules::copy(commit, clone, source, "refs/reprise/+kept").is_ok());
        let unpushed = ["rev-list", "-1", "--ignore-missing", commit, "--not", "--remotes", "--"];
        let is_unpushed = !clone.call(&unpushed).run()?.is_empty();
        Ok(is_unpushed.then(|| source.as_ref().unwrap_or(clone).folder.display().to_string()))
    }
}
