//! Work within submodules. Of that only the pointer lands, and no snapshot holds the rest.

use reprise_core::Failure;

use super::OpenWorktree;
use super::diff::{self, Change};
use crate::command::Git;
use crate::error::{GitError, name_paths, unverifiable};
use crate::submodules::{self, Submodule};

impl OpenWorktree<'_> {
    fn submodules(&self) -> Result<Vec<(Submodule, Git)>, GitError> {
        let checked_out = |found: Submodule| found.within(&self.git).map(|own| (found, own));
        Ok(Submodule::all(&self.git)?.into_iter().filter_map(checked_out).collect())
    }

    /// Each submodule with edits to tracked files, and a hash of those.
    pub fn submodule_edits(&self) -> Result<Vec<(String, String)>, Failure> {
        let mut edits = Vec::new();
        for (submodule, own) in self.submodules()? {
            let options = ["diff-index", "-p", "--full-index", "--ignore-submodules=untracked"];
            let patch = own.call(&options).arg("HEAD").arg("--").run()?;
            if !patch.is_empty() {
                let hash = own.call(&["hash-object", "--stdin"]).input(patch).line()?;
                edits.push((submodule.path, hash));
            }
        }
        Ok(edits)
    }

    /// The gate would pass on edits that do not land.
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
        for (Submodule { path, .. }, own) in self.submodules()? {
            let new = own.call(&["ls-files", "-z", "--others", "--exclude-standard"]).run()?;
            if let files @ [_, ..] = &Vec::from_iter(diff::records(&new))[..] {
                self.handle.remark(format!(
                    "Untracked files in the submodule {path} do not land: {}.",
                    name_paths(files)
                ));
            }
        }
        Ok(())
    }

    /// Later tasks, and the user, need the commits that the landed pointers name.
    pub fn share_submodule_commits(&self, changes: &[Change]) -> Result<(), Failure> {
        if !changes.iter().any(|change| change.new.is_repository()) {
            return Ok(());
        }
        for (submodule, own) in self.submodules()? {
            if changes.iter().any(|change| change.path == submodule.path.as_bytes())
                && let Some(place) = self.keep_own_commit(&submodule, &own, &submodule.commit)?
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

    /// Before the submodules are checked out afresh.
    pub fn put_submodule_work_aside(&self) -> Result<(), Failure> {
        self.submodules()?.iter().try_for_each(|(_, own)| self.stash(own))
    }

    /// In the submodule's own stash and branches, which keep the worktree from being removed.
    fn stash(&self, own: &Git) -> Result<(), Failure> {
        for inner in Submodule::all(own)?.iter().filter_map(|inner| inner.within(own)) {
            self.stash(&inner)?;
        }
        let place = own.folder.display();
        let status = ["status", "--porcelain", "--untracked-files=normal", "--ignore-submodules"];
        if !own.call(&status).run()?.is_empty() {
            let stash = own.call(&["stash", "push", "--quiet", "--include-untracked"]);
            stash.authored_by_reprise().committed_by_reprise().run()?;
            self.handle.remark(format!("Its edits in {place} are now in the stash there."));
        }
        let loose = ["rev-list", "-1", "HEAD", "--not", "--branches", "--remotes", "--"];
        if let commit @ [_, ..] = own.call(&loose).line()?.as_bytes() {
            let branch = format!("kept-{:.10}", String::from_utf8_lossy(commit));
            own.call(&["branch", "--no-track", &branch, "HEAD"]).run()?;
            self.handle.remark(format!("Its commits in {place} are now on the branch {branch}."));
        }
        Ok(())
    }

    /// Copies it to the user's own clone of the submodule. Says where it is, unless a remote has it.
    fn keep_own_commit(
        &self,
        submodule: &Submodule,
        own: &Git,
        commit: &str,
    ) -> Result<Option<String>, Failure> {
        let source = submodule
            .within(&self.handle.repo.git)
            .filter(|source| submodules::copy(commit, own, source, "refs/reprise/+kept").is_ok());
        let unpushed = ["rev-list", "-1", "--ignore-missing", commit, "--not", "--remotes", "--"];
        let is_unpushed = !own.call(&unpushed).run()?.is_empty();
        Ok(is_unpushed.then(|| source.as_ref().unwrap_or(own).folder.display().to_string()))
    }
}
