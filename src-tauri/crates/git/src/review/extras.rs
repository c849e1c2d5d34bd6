//! Finds and drops *extras*: commits that a piece's branch got from its base, and that the target
//! of a merge lacks.

use std::collections::{BTreeSet, HashSet};

use reprise_core::{ExtraCommit, Extras, Refusal};

use super::PieceHistory;
use crate::Repo;
use crate::branch::marker_ref;
use crate::error::GitError;

const MAX_LISTED: usize = 100;

/// Which of the extras Update from Base takes out of the piece's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DropExtras {
    Nothing,
    /// The extras that are no longer on the base.
    Lost,
    All,
}

struct Commit {
    id: String,
    parents: Vec<String>,
    subject: String,
}

impl Repo {
    /// Describes the extras that a merge into `target` would bring along. `changed` holds the paths
    /// that the whole merge would change.
    pub(super) fn extras(
        &self,
        piece: &PieceHistory<'_>,
        target: &str,
        changed: &BTreeSet<String>,
    ) -> Result<Option<Extras>, Refusal> {
        let from_base = self.base_commits(piece)?;
        let mut commits = self.commits(&from_base, &[target.to_owned()])?;
        if commits.is_empty() {
            return Ok(None);
        }
        let own = self.own_commits(piece)?;
        let mut files = BTreeSet::new();
        for head in heads(&commits).into_iter().filter(|head| !own.contains(*head)) {
            let trial = self.git.try_merge(&self.git.merge_bases(target, head)?, target, head)?;
            files.extend(trial.changed.intersection(changed).cloned());
        }
        commits.retain(|commit| !own.contains(&commit.id));
        // Merge commits are listed only if no other commit accounts for the files.
        if files.is_empty() || commits.iter().any(|commit| commit.parents.len() < 2) {
            commits.retain(|commit| commit.parents.len() < 2);
        }
        if commits.is_empty() {
            return Ok(None);
        }
        let lost = self.lost_commits(piece, &from_base)?;
        Ok(Some(Extras {
            count: commits.len() as u32,
            lost: commits.iter().all(|commit| lost.contains(&commit.id)),
            files: Vec::from_iter(files),
            commits: (commits.into_iter().rev().take(MAX_LISTED))
                .map(|Commit { id, subject, .. }| ExtraCommit { id, subject })
                .collect(),
        }))
    }

    /// Returns the commit that Update from Base should merge to bring in `commit`, whose name is
    /// `name`. Returns `None` if the merge would change nothing.
    ///
    /// Git compares both sides of a merge with their common ancestors. So to drop extras, or to
    /// continue after a squash, this makes a new commit with the files of `commit`, and with the
    /// extras or the squashed work as further parents.
    pub fn prepare_sync(
        &self,
        piece: &PieceHistory<'_>,
        name: &str,
        commit: &str,
        dropping: DropExtras,
    ) -> Result<Option<String>, Refusal> {
        let git = &self.git;
        let mut parents = self.droppable(piece, commit, dropping)?;
        if git.is_ancestor(commit, piece.tip)? {
            let extras = self.preview_merge(piece, commit)?.extras;
            if parents.is_empty() || extras.is_none_or(|extras| extras.files.is_empty()) {
                return Ok(None);
            }
        }
        parents.extend(self.squashed_into(piece, commit)?.unknown_to_git());
        if parents.is_empty() {
            return Ok(Some(commit.to_owned()));
        }
        let signs = git.call(&["config", "--type=bool", "commit.gpgSign"]).optional_text()?;
        let signing = if signs.as_deref() == Some("true") { "-S" } else { "--no-gpg-sign" };
        let call = git.call(&["commit-tree", signing, &git.tree_of(commit)?, "-p", commit]);
        let call = parents.iter().fold(call, |call, parent| call.arg("-p").arg(parent));
        let message = format!(
            "Take the files of {name} as they are\n\n{name} has dropped or squashed the commits of \
             the other parents.\n"
        );
        let made = call.input(message).text()?;
        // This ref protects the commit from `git gc` until its task has merged it.
        git.call(&["update-ref", &marker_ref("sync", piece.branch), &made]).run()?;
        Ok(Some(made))
    }

    /// Returns the newest of the extras to drop. Dropping a commit drops its ancestors too, so a
    /// commit that descends from one that must stay is not dropped.
    fn droppable(
        &self,
        piece: &PieceHistory<'_>,
        target: &str,
        dropping: DropExtras,
    ) -> Result<Vec<String>, Refusal> {
        let from_base = self.base_commits(piece)?;
        let mut commits = self.commits(&from_base, &[target.to_owned()])?;
        if dropping == DropExtras::Nothing || commits.is_empty() {
            return Ok(Vec::new());
        }
        let lost = (dropping == DropExtras::Lost)
            .then(|| self.lost_commits(piece, &from_base))
            .transpose()?;
        let (own, mut staying) = (self.own_commits(piece)?, HashSet::new());
        for commit in &commits {
            if own.contains(&commit.id)
                || lost.as_ref().is_some_and(|lost| !lost.contains(&commit.id))
                || commit.parents.iter().any(|parent| staying.contains(parent))
            {
                staying.insert(commit.id.clone());
            }
        }
        commits.retain(|commit| !staying.contains(&commit.id));
        Ok(heads(&commits).into_iter().map(str::to_owned).collect())
    }

    /// Lists the commits of the base that the tip builds on. They are looked up, since a person may
    /// have merged the base into the branch by hand, or rebased the branch away from its start.
    fn base_commits(&self, piece: &PieceHistory<'_>) -> Result<Vec<String>, Refusal> {
        let base = self.resolve(piece.base)?;
        let mut from_base = Vec::new();
        for commit in piece.synced.iter().chain(&base).map(String::as_str).chain([piece.start]) {
            // After such a rebase, `git gc` may have removed the commit.
            if self.git.commit_of(commit)?.is_some() {
                from_base.extend(self.git.merge_base(commit, piece.tip)?);
            }
        }
        Ok(from_base)
    }

    /// Lists the piece's own commits and its squash. They are not extras, although a base that the
    /// piece was merged into contains them.
    fn own_commits(&self, piece: &PieceHistory<'_>) -> Result<HashSet<String>, GitError> {
        let input: String = piece.landed.iter().flat_map(|commit| [commit, "\n"]).collect();
        let list = self.git.call(&["rev-list", "--first-parent", "--ignore-missing", "--stdin"]);
        let listing = list.input(format!("{input}^{}\n", piece.start)).text()?;
        let squash = self.git.commit_of(&marker_ref("squash", piece.branch))?;
        Ok(listing.lines().map(str::to_owned).chain(squash).collect())
    }

    /// Lists the commits that the base once had and has no longer. A commit that Update from Base
    /// took from a remote does not count just because the local branch lags behind.
    fn lost_commits(
        &self,
        piece: &PieceHistory<'_>,
        from_base: &[String],
    ) -> Result<HashSet<String>, Refusal> {
        let Some(base) = self.resolve(piece.base)? else { return Ok(HashSet::new()) };
        let mut versions = vec![base];
        let start = Vec::from_iter(self.git.commit_of(piece.start)?);
        let at_start = self.commits(&start, &versions)?;
        for name in self.versions_of_base(piece.base)? {
            versions.extend(self.resolve(&name)?);
        }
        let since = self.commits(from_base, &versions)?;
        Ok(at_start.into_iter().chain(since).map(|commit| commit.id).collect())
    }

    /// Lists the commits reachable from `from` and not from `without`, parents first.
    fn commits(&self, from: &[String], without: &[String]) -> Result<Vec<Commit>, GitError> {
        let excluded = without.iter().map(|commit| format!("^{commit}\n"));
        let input: String = from.iter().map(|it| format!("{it}\n")).chain(excluded).collect();
        let options = ["rev-list", "--topo-order", "--reverse", "--no-commit-header", "--stdin"];
        let listing = self.git.call(&options).arg("--format=%H%x00%P%x00%s").input(input).text()?;
        let parse = |line: &str| {
            let [id, parents, subject] = Vec::from_iter(line.splitn(3, '\0'))[..] else {
                return None;
            };
            let parents = parents.split_whitespace().map(str::to_owned).collect();
            Some(Commit { id: id.to_owned(), parents, subject: subject.to_owned() })
        };
        Ok(listing.lines().filter_map(parse).collect())
    }
}

/// Returns the commits that are not a parent of any of the others.
fn heads(commits: &[Commit]) -> Vec<&str> {
    let parents: HashSet<_> = commits.iter().flat_map(|commit| &commit.parents).collect();
    commits.iter().filter(|it| !parents.contains(&it.id)).map(|it| it.id.as_str()).collect()
}
