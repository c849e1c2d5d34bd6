//! Remotes, and pushing a piece's branch to one.

use reprise_core::{Code, Refusal};

use super::HostedRepo;
use crate::Repo;
use crate::branch::full_name;

impl Repo {
    /// Lists the remotes. The one that a new branch would be pushed to comes first.
    pub fn remotes(&self) -> Result<Vec<String>, Refusal> {
        let listing = self.git.call(&["remote"]).text()?;
        let mut remotes: Vec<_> = listing.lines().map(str::to_owned).collect();
        if remotes.len() > 1 {
            let preferred = self.git.call(&["config", "remote.pushDefault"]).optional_text()?;
            remotes.sort_by_key(|name| (Some(name) != preferred.as_ref(), name != "origin"));
        }
        Ok(remotes)
    }

    /// Returns the web location of a remote, or `None` if the remote is a folder.
    pub fn hosted_repo(&self, remote: &str) -> Result<Option<HostedRepo>, Refusal> {
        let used = self.git.call(&["remote", "get-url", "--push", "--", remote]).text()?;
        // `insteadOf` may lead to a mirror on disk.
        let written =
            self.git.call(&["config", &format!("remote.{remote}.url")]).optional_text()?;
        Ok(HostedRepo::of(&used).or_else(|| HostedRepo::of(&written?)))
    }

    pub fn is_branch_name(&self, name: &str) -> Result<bool, Refusal> {
        Ok(self.git.call(&["check-ref-format", &full_name(name)]).optional_text()?.is_some())
    }

    /// Pushes this one branch, never by force. Hooks run, since Git LFS uploads its files in one.
    pub fn push(&self, remote: &str, branch: &str) -> Result<(), Refusal> {
        let refspec = format!("{0}:{0}", full_name(branch));
        let push = ["push", "--quiet", "--no-follow-tags", "--recurse-submodules=check", "--"];
        let push = self.git.call(&push).arg(remote).arg(refspec).with_hooks().no_retry();
        let Err(error) = push.run() else { return Ok(()) };
        Err(if error.stderr_has("(fetch first)") || error.stderr_has("(non-fast-forward)") {
            let message = format!(
                "{branch} on {remote} has commits that are not here, and Reprise never forces a push."
            );
            Refusal::new(Code::Conflict, message)
                .hint(format!("Fetch them, merge them into {branch} with git, and try again."))
        } else {
            Refusal::new(Code::RepositoryNotReady, format!("Nothing was pushed. {error}")).hint(
                "Reprise cannot answer a prompt. Check that `git push` works without one, through \
                 a credential helper or an SSH agent.",
            )
        })
    }
}
