//! A snapshot is a commit whose tree is the work tree. Its first parent is HEAD. Further parents
//! hold what is in neither: the index, commits that HEAD left on the task's branch, and the edits
//! that a half-done rebase or merge put aside.

use std::fs;

use bstr::ByteSlice;
use reprise_core::{Failure, Snapshot};

use super::diff::{self, records};
use super::residue::Residue;
use super::rewrite::Committer;
use super::status::Entry;
use super::{OpenWorktree, Worktree};
use crate::command::Git;
use crate::error::GitError;

/// A snapshot that no ref points to yet.
pub struct Capture {
    pub commit: String,
    pub base: String,
    pub commits: usize,
    pub edits: usize,
}

impl Worktree {
    /// Keeps the worktree as it stands, without residue, and disturbs nothing. If the reference
    /// exists, it stays and is described instead.
    pub fn snapshot(&self, reference: &str) -> Result<Snapshot, Failure> {
        let git = &self.repo.git;
        let take = || Ok(self.open()?.capture()?.store(git, reference)?);
        take().or_else(|failure| stored(git, reference).ok_or(failure))
    }
}

impl OpenWorktree<'_> {
    pub fn capture(&self) -> Result<Capture, Failure> {
        let status = self.status()?;
        let history = self.history(status.head.as_ref().unwrap_or(&self.state.base))?;
        let residue = self.residue(&history.base)?;
        let head = self.scrub(&history, &residue, Committer::Reprise)?;
        let mut parents = vec![head.clone()];
        let mut tree = format!("{head}^{{tree}}");
        let mut commits = history.commits.len();
        let mut edits = 0;

        let entries = self.with_nested_files(residue.sift(&status))?;
        if !entries.is_empty() {
            if entries.iter().any(|entry| entry.staged) {
                parents.push(self.commit_index(&entries, &residue, &head)?);
            }
            tree = self.copy_of_index()?.capture(&entries, &residue)?;
            edits = diff::between(&self.git, &head, &tree)?.len();
        }
        if !status.on_task_branch
            && let Some(branch) = self.left_on_branch(&history.head)?
        {
            parents.push(self.scrub(&branch, &residue, Committer::Reprise)?);
            commits = commits.max(branch.commits.len());
        }
        if let Some(stash) = self.autostash() {
            parents.push(self.scrub(&self.history(&stash)?, &residue, Committer::Reprise)?);
        }
        Ok(Capture::new(&self.git, &tree, &parents, history.base, commits, edits)?)
    }

    fn autostash(&self) -> Option<String> {
        ["rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH"]
            .iter()
            .find_map(|file| fs::read_to_string(self.admin.git_file(file)).ok())
            .map(|commit| commit.trim().to_owned())
            .filter(|commit| !commit.is_empty())
    }

    /// A tree cannot hold unmerged entries, so those are taken from the work tree.
    fn commit_index(
        &self,
        entries: &[Entry],
        residue: &Residue,
        head: &str,
    ) -> Result<String, Failure> {
        let unmerged: Vec<_> = entries.iter().filter(|entry| entry.unmerged).cloned().collect();
        let tree = self.copy_of_index()?.capture(&unmerged, residue)?;
        Ok(commit(&self.git, &tree, &[head.to_owned()], "The index")?)
    }

    /// Of a repository made in the work tree, git would keep a pointer and none of the files.
    fn with_nested_files(&self, entries: Vec<Entry>) -> Result<Vec<Entry>, Failure> {
        let (mut nested, mut plain): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|entry| entry.untracked && entry.repository);
        while let Some(outer) = nested.pop() {
            let folder = self.git.folder.join(outer.path.to_path_lossy());
            let options = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
            for name in records(&self.git.within(&folder).call(&options).run()?) {
                let file = folder.join(name.to_path_lossy());
                let path = [&outer.path, &b"/"[..], name.strip_suffix(b"/").unwrap_or(name)];
                let entry = Entry { path: path.concat(), unstaged: true, ..Entry::default() };
                if file.is_symlink() || file.is_file() {
                    plain.push(entry);
                } else if file.join(".git").exists() {
                    nested.push(entry);
                }
            }
        }
        Ok(plain)
    }
}

impl Capture {
    pub fn new(
        git: &Git,
        tree: &str,
        parents: &[String],
        base: String,
        commits: usize,
        edits: usize,
    ) -> Result<Self, GitError> {
        let message = format!("Snapshot\n\nBase: {base}\nCommits: {commits}\nEdits: {edits}");
        Ok(Self { commit: commit(git, tree, parents, &message)?, base, commits, edits })
    }

    /// Fails if the reference exists.
    pub fn store(&self, git: &Git, reference: &str) -> Result<Snapshot, GitError> {
        git.call(&["update-ref", "--", reference, &self.commit, ""]).run()?;
        let count = |count: usize| u32::try_from(count).unwrap_or(u32::MAX);
        Ok(Snapshot {
            reference: reference.to_owned(),
            base: self.base.clone(),
            commits: count(self.commits),
            edits: count(self.edits),
        })
    }

    /// For work that is about to be put aside, where the caller named no reference for it.
    pub fn keep(&self, git: &Git) -> Result<(), GitError> {
        if self.commits + self.edits > 0 {
            let reference = format!("refs/reprise/+kept/{}", self.commit);
            git.call(&["update-ref", &reference, &self.commit]).run()?;
            tracing::info!(reference, "kept work that was put aside");
        }
        Ok(())
    }
}

pub fn stored(git: &Git, reference: &str) -> Option<Snapshot> {
    let text = git.call(&["cat-file", "commit", reference]).line().ok()?;
    let field = |name| text.lines().find_map(|line| line.strip_prefix(name));
    Some(Snapshot {
        reference: reference.to_owned(),
        base: field("Base: ")?.to_owned(),
        commits: field("Commits: ")?.parse().ok()?,
        edits: field("Edits: ")?.parse().ok()?,
    })
}

fn commit(git: &Git, tree: &str, parents: &[String], message: &str) -> Result<String, GitError> {
    let call = git.call(&["commit-tree", "--no-gpg-sign", "-m", message, tree]);
    let call = parents.iter().fold(call, |call, parent| call.arg("-p").arg(parent));
    call.authored_by_reprise().committed_by_reprise().line()
}
