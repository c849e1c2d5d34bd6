//! Questions about commits, put to libgit2 where it can answer, and else to git.

use crate::command::Git;
use crate::error::GitError;
use crate::objects::Reader;

impl Git {
    /// For several questions in a row, which then share one open repository.
    pub fn reading(&self) -> Self {
        Self { objects: Some(self.objects.clone().unwrap_or_default()), ..self.clone() }
    }

    /// `None` if git itself has to be asked.
    pub fn read<T>(&self, question: impl FnOnce(Reader) -> Option<T>) -> Option<T> {
        self.objects.clone().unwrap_or_default().ask(&self.folder, question)
    }

    pub fn commit_of(&self, revision: &str) -> Result<Option<String>, GitError> {
        if let Some(commit) = self.read(|objects| objects.commit_of(revision)) {
            return Ok(commit);
        }
        let commit = format!("{revision}^{{commit}}");
        self.call(&["rev-parse", "--quiet", "--verify", "--end-of-options", &commit]).answer()
    }

    pub fn head_commit(&self) -> Result<String, GitError> {
        self.call(&["rev-parse", "--verify", "HEAD"]).line()
    }

    pub fn tree_of(&self, commit: &str) -> Result<String, GitError> {
        self.call(&["rev-parse", "--verify", &format!("{commit}^{{tree}}")]).line()
    }

    pub fn merge_base(&self, one: &str, other: &str) -> Result<Option<String>, GitError> {
        if self.is_just_before(one, other) {
            return Ok(Some(one.to_owned()));
        }
        self.call(&["merge-base", "--end-of-options", one, other]).answer()
    }

    pub fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool, GitError> {
        Ok(older == newer
            || self.is_just_before(older, newer)
            || self.call(&["merge-base", "--is-ancestor", older, newer]).answer()?.is_some())
    }

    fn is_just_before(&self, older: &str, newer: &str) -> bool {
        self.read(|objects| objects.line_between(older, newer)).is_some()
    }
}
