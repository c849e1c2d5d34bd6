//! Queries about commits. libgit2 answers them where it can, and git otherwise.

use crate::command::Git;
use crate::error::GitError;
use crate::objects::Reader;

impl Git {
    /// Returns a `Git` whose queries share one open libgit2 repository.
    pub fn sharing_objects(&self) -> Self {
        Self { objects: Some(self.objects.clone().unwrap_or_default()), ..self.clone() }
    }

    /// Runs a query through libgit2. `None` means that git itself has to be asked.
    pub fn ask_libgit2<T>(&self, question: impl FnOnce(Reader) -> Option<T>) -> Option<T> {
        self.objects.clone().unwrap_or_default().ask(&self.folder, question)
    }

    pub fn commit_of(&self, revision: &str) -> Result<Option<String>, GitError> {
        if let Some(commit) = self.ask_libgit2(|objects| objects.commit_of(revision)) {
            return Ok(commit);
        }
        let commit = format!("{revision}^{{commit}}");
        self.call(&["rev-parse", "--quiet", "--verify", "--end-of-options", &commit])
            .optional_text()
    }

    pub fn head_commit(&self) -> Result<String, GitError> {
        self.call(&["rev-parse", "--verify", "HEAD"]).text()
    }

    pub fn tree_of(&self, commit: &str) -> Result<String, GitError> {
        self.call(&["rev-parse", "--verify", &format!("{commit}^{{tree}}")]).text()
    }

    pub fn merge_base(&self, one: &str, other: &str) -> Result<Option<String>, GitError> {
        if self.is_recent_ancestor(one, other) {
            return Ok(Some(one.to_owned()));
        }
        self.call(&["merge-base", "--end-of-options", one, other]).optional_text()
    }

    pub fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool, GitError> {
        Ok(older == newer
            || self.is_recent_ancestor(older, newer)
            || self.call(&["merge-base", "--is-ancestor", older, newer]).optional_text()?.is_some())
    }

    fn is_recent_ancestor(&self, older: &str, newer: &str) -> bool {
        self.ask_libgit2(|objects| objects.linear_commits_between(older, newer)).is_some()
    }
}
