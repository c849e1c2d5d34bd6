//! Remotes, and pushing a piece's branch to one.

use reprise_core::{Code, Refusal};

use crate::Repo;
use crate::branch::full_name;
use crate::error::GitError;
use crate::forge::HostedRepo;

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
        let found = HostedRepo::of(&used).or_else(|| HostedRepo::of(&written?));
        Ok(found.map(|found| found.without_alias(|host| self.ssh_host_name(host))))
    }

    /// Asks the SSH command that git would use. `-G` only prints the config.
    fn ssh_host_name(&self, host: &str) -> Option<String> {
        let configured = self.git.call(&["config", "core.sshCommand"]).optional_text().ok()?;
        let command =
            self.git.env.get("GIT_SSH_COMMAND").or(configured.as_deref()).unwrap_or("ssh");
        let ask = self
            .git
            .call(&["reprise-ssh", "-G", "--", host])
            .setting(format!("alias.reprise-ssh=!{command}"));
        ask.no_retry()
            .text()
            .ok()?
            .lines()
            .find_map(|line| Some(line.strip_prefix("hostname ")?.trim().to_owned()))
    }

    pub fn is_branch_name(&self, name: &str) -> Result<bool, Refusal> {
        Ok(self.git.call(&["check-ref-format", &full_name(name)]).optional_text()?.is_some())
    }

    /// Pushes this commit as the branch, never by force. Hooks run, since Git LFS uploads its files in one.
    pub fn push(&self, remote: &str, branch: &str, commit: &str) -> Result<(), Refusal> {
        // A hook is told the branch's name where that is possible, since some go by it.
        let is_tip = self.git.commit_of(&full_name(branch))?.as_deref() == Some(commit);
        let refspec = format!(
            "{}:{}",
            if is_tip { full_name(branch) } else { commit.to_owned() },
            full_name(branch)
        );
        let push = ["push", "--quiet", "--no-follow-tags", "--recurse-submodules=check", "--"];
        let push = self.git.call(&push).arg(remote).arg(refspec).with_hooks().no_retry();
        let Err(error) = push.run() else { return Ok(()) };
        if error.stderr_has("(fetch first)") || error.stderr_has("(non-fast-forward)") {
            let message = format!(
                "Someone has pushed to {branch} on {remote}, and Reprise never forces a push."
            );
            return Err(Refusal::new(Code::Conflict, message).hint("Take their commits in, with Take In or `reprise pr PIECE --take-in`. Then push again."));
        }
        let hint = if error.stderr_has("[remote rejected]") {
            format!(
                "A hook or a rule on {remote} declined it. Put right what that says, or ask whoever runs the remote."
            )
        } else {
            advice_on_reaching(remote, &error).unwrap_or(
                "Put right what git or your `pre-push` hook says, and try again.".to_owned(),
            )
        };
        Err(Refusal::new(Code::RepositoryNotReady, format!("Nothing was pushed. {error}"))
            .hint(hint))
    }
}

/// Returns `None` unless git failed to reach the remote.
pub(super) fn advice_on_reaching(remote: &str, error: &GitError) -> Option<String> {
    const LOGIN: [&str; 6] = [
        "could not read Username",
        "could not read Password",
        "Authentication failed",
        "Permission denied (",
        "Host key verification",
        "terminal prompts disabled",
    ];
    const MISSING: [&str; 4] = [
        "does not appear to be a git repository",
        "epository not found",
        "' not found",
        "could not be found",
    ];
    const FORBIDDEN: [&str; 3] = ["error: 403", "Permission to ", "not allowed to"];
    const NETWORK: [&str; 3] =
        ["Could not resolve host", "unable to access", "Could not read from remote"];
    let has = |phrases: &[&str]| phrases.iter().any(|phrase| error.stderr_has(phrase));
    Some(if has(&LOGIN) {
        "Reprise cannot answer a prompt. Check that `git push` works without one, through a credential helper or an SSH agent.".to_owned()
    } else if has(&MISSING) {
        format!(
            "There is no repository at the address of {remote}, or your account cannot see it. `git remote -v` shows the address."
        )
    } else if has(&FORBIDDEN) {
        format!(
            "Your account may not write to {remote}. Push to a fork of your own, with `--remote`."
        )
    } else if has(&NETWORK) {
        format!("{remote} cannot be reached. Check the network and its address, and try again.")
    } else {
        return None;
    })
}
