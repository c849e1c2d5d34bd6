//! Rewrites the task's commits: to remove setup output, to sign them, or to squash them.

use std::collections::HashMap;

use reprise_core::Failure;

use super::history::{Commit, History};
use super::setup_output::SetupOutput;
use super::{OpenWorktree, diff};
use crate::config::Config;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Committer {
    /// For a snapshot, which needs neither an identity nor a key.
    Reprise,
    User,
    SigningUser,
}

impl Committer {
    /// Returns the user as committer, signing if their config says so.
    pub fn under(config: &Config) -> Self {
        let key = "commit.gpgsign";
        // A value that is not a boolean counts as on. Git then rejects it, so nothing lands
        // unsigned.
        let signs = config.get(key).is_some() && config.is_on(key) != Some(false);
        if signs { Self::SigningUser } else { Self::User }
    }
}

impl OpenWorktree<'_> {
    pub fn user(&self) -> Result<Committer, Failure> {
        Ok(Committer::under(&Config::read(&self.git)?))
    }

    /// Rewrites the history without setup output, and signs every commit if the committer signs.
    /// Returns the new head. Commits that need no change keep their ids, and no ref moves.
    pub fn rewrite_history(
        &self,
        history: &History,
        setup_output: &SetupOutput,
        committer: Committer,
    ) -> Result<String, Failure> {
        let has_setup_output = self.may_hold_setup_output(history, setup_output)?;
        let mut renamed = HashMap::<&str, String>::new();
        for commit in &history.commits {
            let tree = if has_setup_output {
                self.stripped(commit, setup_output)?
            } else {
                commit.tree.clone()
            };
            let parents: Vec<_> =
                commit.parents.iter().map(|id| renamed.get(&**id).unwrap_or(id).clone()).collect();
            let unsigned = committer == Committer::SigningUser && !commit.signed;
            let id = match &parents[..] {
                _ if tree == commit.tree && parents == commit.parents && !unsigned => continue,
                [parent] if tree != commit.tree && tree == self.git.tree_of(parent)? => {
                    parent.clone()
                }
                _ => self.recommit(&[commit], &tree, &parents, committer)?,
            };
            renamed.insert(&commit.id, id);
        }
        Ok(renamed.remove(&*history.head).unwrap_or_else(|| history.head.clone()))
    }

    /// Makes one commit on the base with the head's tree. A rebase drops merge commits, so it would
    /// hit every conflict again that the agent resolved in one.
    pub fn squash(&self, history: &History) -> Result<String, Failure> {
        let mut sources: Vec<_> = history.commits.iter().filter(|c| c.parents.len() < 2).collect();
        if sources.is_empty() {
            sources.extend(history.commits.last());
        }
        let tree = self.git.tree_of(&history.head)?;
        self.recommit(&sources, &tree, std::slice::from_ref(&history.base), self.user()?)
    }

    fn may_hold_setup_output(
        &self,
        history: &History,
        setup_output: &SetupOutput,
    ) -> Result<bool, Failure> {
        if setup_output.is_empty() || history.commits.is_empty() {
            return Ok(false);
        }
        let ids: String = history.commits.iter().flat_map(|commit| [&commit.id, "\n"]).collect();
        let args = [["diff-tree", "--stdin", "--no-commit-id", "--root", "-m"], diff::RAW].concat();
        let changes = diff::parse(&self.git.call(&args).input(ids).run()?);
        Ok(changes
            .iter()
            .any(|it| setup_output.was_created(&it.path) || setup_output.was_edited(&it.path)))
    }

    fn stripped(&self, commit: &Commit, setup_output: &SetupOutput) -> Result<String, Failure> {
        let index = self.empty_index()?;
        index.read_tree(&commit.tree)?;
        index.build_tree(&[], setup_output)
    }

    /// Makes a commit with the messages of all the sources, and the author of the first.
    fn recommit(
        &self,
        sources: &[&Commit],
        tree: &str,
        parents: &[String],
        committer: Committer,
    ) -> Result<String, Failure> {
        let mut author = None;
        let mut messages = Vec::new();
        for source in sources {
            // Unlike `cat-file`, this gives UTF-8 whatever the commit's encoding.
            let format = "--format=%an%x00%ae%x00@%ad%x00%B%x00";
            let show = ["rev-list", "-1", "--no-commit-header", "--date=raw", format, &source.id];
            let text = self.git.call(&show).text()?;
            if let [name, email, date, message, ..] = Vec::from_iter(text.split('\0'))[..] {
                author.get_or_insert([name, email, date].map(str::to_owned));
                messages.push(message.to_owned());
            }
        }
        let mut call = self.git.call(&["commit-tree", tree]).input(messages.join("\n"));
        for parent in parents {
            call = call.arg("-p").arg(parent);
        }
        if let Some([name, email, date]) = author {
            call = call.env("GIT_AUTHOR_NAME", name).env("GIT_AUTHOR_EMAIL", email);
            call = call.env("GIT_AUTHOR_DATE", date);
        }
        match committer {
            Committer::Reprise => Ok(call.arg("--no-gpg-sign").committed_by_reprise().text()?),
            Committer::User => Ok(call.text()?),
            Committer::SigningUser => {
                call.arg("-S").text().map_err(|e| e.context("The work could not be signed."))
            }
        }
    }
}
