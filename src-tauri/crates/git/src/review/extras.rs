//! Commits that a piece's branch took from its base and a target lacks, and how they are dropped.

use std::collections::{BTreeSet, HashSet};

use reprise_core::{ExtraCommit, Extras, Refusal};

use super::Lineage;
use crate::Repo;
use crate::branch::mark;
use crate::error::GitError;

const MOST_LISTED: usize = 100;

/// Which of the extras Update from Base takes out of the piece's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dropping {
    Nothing,
    /// Those that the base has lost.
    Lost,
    All,
}

struct Commit {
    id: String,
    parents: Vec<String>,
    subject: String,
}

impl Repo {
    /// `changed` are the paths that the whole merge would change.
    pub(super) fn extras(
        &self,
        piece: &Lineage<'_>,
        target: &str,
        changed: &BTreeSet<String>,
    ) -> Result<Option<Extras>, Refusal> {
        let taken = self.taken(piece)?;
        let mut commits = self.commits(&taken, &[target.to_owned()])?;
        if commits.is_empty() {
            return Ok(None);
        }
        let own = self.own(piece)?;
        let mut files = BTreeSet::new();
        for head in heads(&commits).into_iter().filter(|head| !own.contains(*head)) {
            let trial = self.git.try_merge(&self.git.merge_bases(target, head)?, target, head)?;
            files.extend(trial.changed.intersection(changed).cloned());
        }
        commits.retain(|commit| !own.contains(&commit.id));
        // A merge is worth naming only if nothing else accounts for the files.
        if files.is_empty() || commits.iter().any(|commit| commit.parents.len() < 2) {
            commits.retain(|commit| commit.parents.len() < 2);
        }
        if commits.is_empty() {
            return Ok(None);
        }
        let lost = self.lost(piece, &taken)?;
        Ok(Some(Extras {
            count: commits.len() as u32,
            lost: commits.iter().all(|commit| lost.contains(&commit.id)),
            files: Vec::from_iter(files),
            commits: (commits.into_iter().rev().take(MOST_LISTED))
                .map(|Commit { id, subject, .. }| ExtraCommit { id, subject })
                .collect(),
        }))
    }

    /// The commit that Update from Base merges to bring in `commit`, which `name` names. `None` if
    /// that would change nothing.
    ///
    /// Git compares both sides of a merge with their common ancestors. So to drop extras, or to go
    /// on after a squash, this is a new commit with the files of `commit`, and with the extras or
    /// the squashed work as further parents.
    pub fn prepare_sync(
        &self,
        piece: &Lineage<'_>,
        name: &str,
        commit: &str,
        dropping: Dropping,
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
        let signs = git.call(&["config", "--type=bool", "commit.gpgSign"]).answer()?;
        let signing = if signs.as_deref() == Some("true") { "-S" } else { "--no-gpg-sign" };
        let call = git.call(&["commit-tree", signing, &git.tree_of(commit)?, "-p", commit]);
        let call = parents.iter().fold(call, |call, parent| call.arg("-p").arg(parent));
        let message = format!(
            "Take the files of {name} as they are\n\n{name} has dropped or squashed the commits of \
             the other parents.\n"
        );
        let made = call.input(message).line()?;
        // Nothing else keeps it from `git gc` until its task has merged it.
        git.call(&["update-ref", &mark("sync", piece.branch), &made]).run()?;
        Ok(Some(made))
    }

    /// The newest of the extras to drop. Dropping a commit drops its ancestors too, so one that
    /// builds on anything that has to stay is left alone.
    fn droppable(
        &self,
        piece: &Lineage<'_>,
        target: &str,
        dropping: Dropping,
    ) -> Result<Vec<String>, Refusal> {
        let taken = self.taken(piece)?;
        let mut commits = self.commits(&taken, &[target.to_owned()])?;
        if dropping == Dropping::Nothing || commits.is_empty() {
            return Ok(Vec::new());
        }
        let lost = (dropping == Dropping::Lost).then(|| self.lost(piece, &taken)).transpose()?;
        let (own, mut staying) = (self.own(piece)?, HashSet::new());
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

    /// The commits of the base that the tip builds on. A person may have merged the base into the
    /// branch by hand, or rebased the branch away from where it began.
    fn taken(&self, piece: &Lineage<'_>) -> Result<Vec<String>, Refusal> {
        let base = self.named(piece.base)?;
        let mut taken = Vec::new();
        for commit in piece.synced.iter().chain(&base).map(String::as_str).chain([piece.start]) {
            // After such a rebase, `git gc` may have removed the commit.
            if self.git.commit_of(commit)?.is_some() {
                taken.extend(self.git.merge_base(commit, piece.tip)?);
            }
        }
        Ok(taken)
    }

    /// The piece's own commits, and its squash. A base that it was merged into holds them too.
    fn own(&self, piece: &Lineage<'_>) -> Result<HashSet<String>, GitError> {
        let input: String = piece.landed.iter().flat_map(|commit| [commit, "\n"]).collect();
        let list = self.git.call(&["rev-list", "--first-parent", "--ignore-missing", "--stdin"]);
        let listing = list.input(format!("{input}^{}\n", piece.start)).line()?;
        let squash = self.git.commit_of(&mark("squash", piece.branch))?;
        Ok(listing.lines().map(str::to_owned).chain(squash).collect())
    }

    /// The commits that the base once had. One that Update from Base took from a remote is not
    /// lost just because the local branch lags behind.
    fn lost(&self, piece: &Lineage<'_>, taken: &[String]) -> Result<HashSet<String>, Refusal> {
        let Some(base) = self.named(piece.base)? else { return Ok(HashSet::new()) };
        let mut versions = vec![base];
        let start = Vec::from_iter(self.git.commit_of(piece.start)?);
        let at_start = self.commits(&start, &versions)?;
        for name in self.versions_of_base(piece.base)? {
            versions.extend(self.named(&name)?);
        }
        let since = self.commits(taken, &versions)?;
        Ok(at_start.into_iter().chain(since).map(|commit| commit.id).collect())
    }

    /// The ancestors of `from` that are none of `without`, parents first.
    fn commits(&self, from: &[String], without: &[String]) -> Result<Vec<Commit>, GitError> {
        let excluded = without.iter().map(|commit| format!("^{commit}\n"));
        let input: String = from.iter().map(|it| format!("{it}\n")).chain(excluded).collect();
        let order = ["rev-list", "--topo-order", "--reverse", "--no-commit-header", "--stdin"];
        let listing = self.git.call(&order).arg("--format=%H%x00%P%x00%s").input(input).line()?;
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

/// Those that are the parent of none of the others.
fn heads(commits: &[Commit]) -> Vec<&str> {
    let parents: HashSet<_> = commits.iter().flat_map(|commit| &commit.parents).collect();
    commits.iter().filter(|it| !parents.contains(&it.id)).map(|it| it.id.as_str()).collect()
}
