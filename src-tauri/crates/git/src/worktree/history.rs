//! Which commits are the task's own, and what they build on.

use std::collections::HashSet;
use std::time::{Duration, SystemTime};

use bstr::ByteSlice;
use reprise_core::Failure;

use super::OpenWorktree;
use super::diff::records;

pub struct History {
    pub head: String,
    /// The newest commit of the piece's branch beneath the work. It is newer than the stored base
    /// once the agent has merged or rebased by itself.
    pub base: String,
    /// The stored base is no ancestor of the head any more.
    pub base_rewritten: bool,
    /// The task's own commits, parents first.
    pub commits: Vec<Commit>,
}

pub struct Commit {
    pub id: String,
    pub tree: String,
    pub parents: Vec<String>,
    pub signed: bool,
    pub subject: String,
    committed_at_s: u64,
}

impl Commit {
    /// Returns the end of the second in which the commit was made, since git keeps no finer time.
    pub fn made_before(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(self.committed_at_s.min(u32::MAX.into()) + 1)
    }
}

impl OpenWorktree<'_> {
    pub fn history(&self, head: &str) -> Result<History, Failure> {
        let stored = &self.state.base;
        let mut history = History {
            head: head.to_owned(),
            base: stored.clone(),
            base_rewritten: false,
            commits: Vec::new(),
        };
        if head == stored {
            return Ok(history);
        }
        history.commits = self.own_commits(head)?;

        let own: HashSet<_> = history.commits.iter().map(|commit| &commit.id).collect();
        let parents = history.commits.iter().flat_map(|commit| &commit.parents);
        let beneath: HashSet<_> = parents.filter(|parent| !own.contains(parent)).collect();
        if beneath == HashSet::from([stored]) {
            return Ok(history);
        }
        let shared = match self.git.commit_of(&self.handle.piece_ref)? {
            Some(tip) => self.git.merge_base(head, &tip)?,
            None => None,
        };
        match shared {
            Some(shared) if self.git.is_ancestor(stored, &shared)? => history.base = shared,
            _ => history.base_rewritten = !self.git.is_ancestor(stored, head)?,
        }
        Ok(history)
    }

    fn own_commits(&self, head: &str) -> Result<Vec<Commit>, Failure> {
        let (stored, piece) = (&self.state.base, &self.handle.piece_ref);
        // What Update from Base has merged is not the task's own.
        let merged = self.merged_base()?;
        let plain = self.git.ask_libgit2(|objects| {
            (merged.is_none() && objects.commit_of(piece)?? == *stored).then_some(())?;
            objects.linear_commits_between(stored, head)
        });
        if let Some(line) = plain {
            return Ok(line.iter().filter_map(|record| parse_commit(record)).collect());
        }
        let merged = merged.as_ref().unwrap_or(stored);
        let options = ["rev-list", "--header", "--topo-order", "--reverse", "--ignore-missing"];
        let range = [head, "--not", stored, merged, piece, "--"];
        let listing = self.git.call(&[&options[..], &range].concat()).run()?;
        Ok(records(&listing).filter_map(parse_commit).collect())
    }

    /// The history of the task's branch, if HEAD has left commits behind on it.
    pub fn left_on_branch(&self, head: &str) -> Result<Option<History>, Failure> {
        match self.git.commit_of(&self.handle.task_ref)? {
            Some(branch) if !self.git.is_ancestor(&branch, head)? => {
                Ok(Some(self.history(&branch)?).filter(|history| !history.commits.is_empty()))
            }
            _ => Ok(None),
        }
    }
}

fn parse_commit(record: &[u8]) -> Option<Commit> {
    let text = record.to_str_lossy();
    let headers: Vec<_> = text.lines().take_while(|line| !line.is_empty()).collect();
    let values = |name| headers.iter().filter_map(move |line| line.strip_prefix(name));
    Some(Commit {
        id: (*headers.first()?).to_owned(),
        tree: values("tree ").next()?.to_owned(),
        parents: values("parent ").map(str::to_owned).collect(),
        signed: values("gpgsig").next().is_some(),
        subject: text.lines().nth(headers.len() + 1).unwrap_or_default().trim().to_owned(),
        committed_at_s: values("committer ")
            .find_map(|line| line.rsplit(' ').nth(1)?.parse().ok())
            .unwrap_or_default(),
    })
}
