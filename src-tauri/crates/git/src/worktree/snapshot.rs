//! A snapshot is a commit whose tree is the work tree, with its hidden work. Its first parent is
//! HEAD. Further parents hold what is in neither: the index, commits that HEAD left on a branch,
//! the task's own stash, and the edits that a half-done rebase or merge stashed.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use bstr::ByteSlice;
use reprise_core::{Failure, Snapshot};

use super::diff::{self, records};
use super::hidden::masks_of;
use super::history::History;
use super::large_files::LargeFiles;
use super::masks::Masks;
use super::rewrite::Committer;
use super::setup_output::SetupOutput;
use super::status::{Entry, Status};
use super::{OpenWorktree, Worktree, side_by_side};
use crate::command::Git;
use crate::error::GitError;

/// What goes into a snapshot.
#[derive(Default)]
pub struct SnapshotContents {
    pub tree: String,
    pub head: String,
    pub index: Option<String>,
    pub further_parents: Vec<String>,
    pub branch: Option<String>,
    pub base: String,
    pub commits: usize,
    pub edits: usize,
    pub masks: Masks,
    pub large_files: LargeFiles,
}

/// A snapshot's commit, whether or not a ref points to it.
pub struct SnapshotCommit {
    pub commit: String,
    pub head: String,
    /// A commit on `head` with the index as its tree, if anything was staged.
    pub index: Option<String>,
    /// The commit of the task's branch, if `head` holds all of that branch's work.
    pub branch: Option<String>,
    pub base: String,
    pub commits: usize,
    pub edits: usize,
    /// The files whose edits were masked. They are masked again when the snapshot is applied, so
    /// that those edits do not land.
    pub masks: Masks,
    pub large_files: LargeFiles,
}

impl Worktree {
    /// Snapshots the worktree, without setup output, and changes nothing in it. If `reference`
    /// already exists, it is left alone and described instead.
    pub fn snapshot(&self, reference: &str) -> Result<Snapshot, Failure> {
        self.snapshot_and_status(reference).map(|(snapshot, _)| snapshot)
    }

    /// There is no status if the snapshot existed already.
    pub(super) fn snapshot_and_status(
        &self,
        reference: &str,
    ) -> Result<(Snapshot, Option<Status>), Failure> {
        let handle = self.with_long_grace();
        let take = || {
            let open = handle.open()?;
            let (status, masks) = side_by_side(|| open.status(), || open.masks());
            let status = status?;
            let snapshot =
                open.commit_snapshot_of(&status, masks?)?.store(&handle.repo.git, reference)?;
            Ok((snapshot, Some(status)))
        };
        take().or_else(|failure| {
            Ok((handle.repo.stored_snapshot(reference).ok_or::<Failure>(failure)?, None))
        })
    }
}

impl OpenWorktree<'_> {
    /// Snapshots the worktree under a ref of its own, before a step that could lose work. Returns
    /// the ref.
    pub fn keep_snapshot(&self) -> Result<String, Failure> {
        Ok(self.commit_snapshot()?.keep(&self.git, &self.handle.path)?)
    }

    /// Makes the commit of a snapshot, and no ref for it.
    pub fn commit_snapshot(&self) -> Result<SnapshotCommit, Failure> {
        let (status, masks) = side_by_side(|| self.status(), || self.masks());
        self.commit_snapshot_of(&status?, masks?)
    }

    fn commit_snapshot_of(&self, status: &Status, masks: Masks) -> Result<SnapshotCommit, Failure> {
        let history = self.history(status.head.as_ref().unwrap_or(&self.state.base))?;
        let setup_output = self.setup_output(&history.base)?;
        let cleaned = |it: &History| self.rewrite_history(it, &setup_output, Committer::Reprise);
        let head = cleaned(&history)?;
        let mut contents = SnapshotContents {
            tree: format!("{head}^{{tree}}"),
            head: head.clone(),
            base: history.base.clone(),
            commits: history.commits.len(),
            ..SnapshotContents::default()
        };

        let mut entries = self.with_nested_files(setup_output.possible_work(status))?;
        contents.large_files = self.keep_large_files(&mut entries)?;
        if !entries.is_empty() {
            if entries.iter().any(|entry| entry.staged) {
                contents.index = Some(self.commit_index(&entries, &setup_output, &head)?);
            }
            contents.tree = self.copy_of_index()?.build_tree(&entries, &setup_output)?;
        }
        let hidden = self.hidden_work(status, &masks, &setup_output)?;
        if !hidden.is_empty() {
            contents.tree = self.tree_with(&contents.tree, &hidden)?;
            contents.masks = masks_of(&hidden);
        }
        if !entries.is_empty() || !hidden.is_empty() {
            let mut edited = HashSet::new();
            for tree in contents.index.iter().chain([&contents.tree]) {
                edited.extend(diff::paths(diff::between(&self.git, &head, tree)?));
            }
            contents.edits = edited.len();
        }
        contents.edits += contents.large_files.len();
        if status.on_task_branch {
            contents.branch.clone_from(&status.head);
        } else if let Some(branch) = self.left_on_branch(&history.head)? {
            contents.further_parents.push(cleaned(&branch)?);
            contents.commits = contents.commits.max(branch.commits.len());
        } else {
            contents.branch = self.git.commit_of(&self.handle.task_ref)?;
        }
        let mut elsewhere = self.abandoned_commits(&history.head).unwrap_or_default();
        for private in self.private_commits().iter().filter_map(|it| self.history(it).ok()) {
            if !private.commits.is_empty() && !self.git.is_ancestor(&private.head, &history.head)? {
                elsewhere.push(private);
            }
        }
        for other in &elsewhere {
            let other = cleaned(other)?;
            if !contents.further_parents.contains(&other) {
                contents.further_parents.push(other);
            }
        }
        if let Some(stash) = self.autostash() {
            contents.further_parents.push(cleaned(&self.history(&stash)?)?);
        }
        Ok(contents.commit(&self.git)?)
    }

    fn autostash(&self) -> Option<String> {
        ["rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH"]
            .iter()
            .find_map(|file| fs::read_to_string(self.admin.git_file(file)).ok())
            .map(|commit| commit.trim().to_owned())
            .filter(|commit| !commit.is_empty())
    }

    /// Commits the index. A tree cannot hold unmerged entries, so those are taken from the work
    /// tree.
    fn commit_index(
        &self,
        entries: &[Entry],
        setup_output: &SetupOutput,
        head: &str,
    ) -> Result<String, Failure> {
        let unmerged: Vec<_> = entries.iter().filter(|entry| entry.unmerged).cloned().collect();
        let tree = self.copy_of_index()?.build_tree(&unmerged, setup_output)?;
        Ok(commit(&self.git, &tree, &[head], "The index")?)
    }

    /// Replaces each nested repository with its files. Git would store only a pointer to it.
    fn with_nested_files(&self, entries: Vec<Entry>) -> Result<Vec<Entry>, Failure> {
        let (mut nested, mut plain): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|entry| entry.untracked && entry.repository);
        while let Some(outer) = nested.pop() {
            let folder = self.git.folder.join(outer.path.to_path_lossy());
            let options = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
            for name in records(&self.git.in_nested(&folder).call(&options).run()?) {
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

impl SnapshotContents {
    /// Describes a commit with no uncommitted changes. Its own commits are those that `tip` lacks.
    pub fn of_commit(git: &Git, head: &str, tip: &str) -> Result<Self, GitError> {
        Ok(Self {
            tree: format!("{head}^{{tree}}"),
            head: head.to_owned(),
            base: git.merge_base(head, tip)?.unwrap_or_else(|| tip.to_owned()),
            commits: git.call(&["rev-list", head, "--not", tip, "--"]).text()?.lines().count(),
            ..Self::default()
        })
    }

    pub fn commit(self, git: &Git) -> Result<SnapshotCommit, GitError> {
        let Self {
            tree,
            head,
            index,
            further_parents,
            branch,
            base,
            commits,
            edits,
            masks,
            large_files,
        } = self;
        let mut message = format!("Snapshot\n\nBase: {base}\nCommits: {commits}\nEdits: {edits}");
        message.extend(index.iter().map(|index| format!("\nIndex: {index}")));
        message.extend(branch.iter().map(|branch| format!("\nBranch: {branch}")));
        if !masks.is_empty() {
            message += &format!("\nMasks: {}", serde_json::json!(masks));
        }
        if !large_files.is_empty() {
            message +=
                &format!("\nLarge: {}", serde_json::to_string(&large_files).unwrap_or_default());
        }
        let parents = [&head].into_iter().chain(&index).chain(&further_parents);
        let commit = commit(git, &tree, &Vec::from_iter(parents.map(String::as_str)), &message)?;
        Ok(SnapshotCommit { commit, head, index, branch, base, commits, edits, masks, large_files })
    }
}

impl SnapshotCommit {
    /// Reads a snapshot's commit. Returns `None` if the revision is not a snapshot.
    pub fn read(git: &Git, revision: &str) -> Option<Self> {
        let commit = git.commit_of(revision).ok()??;
        let text = git.call(&["cat-file", "commit", &commit]).text().ok()?;
        let field = |name| text.lines().find_map(|line| line.strip_prefix(name)).map(str::to_owned);
        Some(Self {
            head: field("parent ")?,
            index: field("Index: "),
            branch: field("Branch: "),
            base: field("Base: ")?,
            commits: field("Commits: ")?.parse().ok()?,
            edits: field("Edits: ")?.parse().ok()?,
            masks: field("Masks: ")
                .map_or(Ok(Masks::new()), |it| serde_json::from_str(&it))
                .ok()?,
            large_files: field("Large: ")
                .map_or(Ok(LargeFiles::new()), |it| serde_json::from_str(&it))
                .ok()?,
            commit,
        })
    }

    pub fn holds_work(&self) -> bool {
        self.commits + self.edits > 0
    }

    pub fn describe(&self, reference: &str) -> Snapshot {
        let count = |count: usize| u32::try_from(count).unwrap_or(u32::MAX);
        Snapshot {
            reference: reference.to_owned(),
            base: self.base.clone(),
            commits: count(self.commits),
            edits: count(self.edits),
        }
    }

    /// Stores the snapshot under `reference`, and fails if that exists.
    fn store(&self, git: &Git, reference: &str) -> Result<Snapshot, GitError> {
        git.call(&["update-ref", "--", reference, &self.commit, ""]).run()?;
        Ok(self.describe(reference))
    }

    /// Stores the snapshot under `reference`, or under a ref of its own if that exists, since the
    /// existing one may be older than the work. Returns the ref that was used.
    pub fn store_or_keep(
        &self,
        git: &Git,
        reference: &str,
        worktree: &Path,
    ) -> Result<String, GitError> {
        match git.commit_of(reference)? {
            Some(_) => self.keep(git, worktree),
            None => Ok(self.store(git, reference)?.reference),
        }
    }

    /// Stores the snapshot under a ref named after its worktree and its commit, and returns that ref.
    pub fn keep(&self, git: &Git, worktree: &Path) -> Result<String, GitError> {
        let reference = kept_prefix(worktree) + &self.commit;
        git.call(&["update-ref", &reference, &self.commit]).run()?;
        tracing::info!(reference, "kept work that was put aside");
        Ok(reference)
    }
}

/// The start of the refs of the snapshots that were taken of a worktree before a step that could lose
/// work. A worktree's folder is in one that is named after its piece.
pub fn kept_prefix(worktree: &Path) -> String {
    let name = |path: &Path| crate::slug(&path.file_name().unwrap_or_default().to_string_lossy());
    format!(
        "refs/reprise/+kept/{}/{}/",
        worktree.parent().map(name).unwrap_or_default(),
        name(worktree)
    )
}

pub fn commit(git: &Git, tree: &str, parents: &[&str], message: &str) -> Result<String, GitError> {
    let call = git.call(&["commit-tree", "--no-gpg-sign", "-m", message, tree]);
    let call = parents.iter().fold(call, |call, parent| call.arg("-p").arg(parent));
    call.authored_by_reprise().committed_by_reprise().text()
}
