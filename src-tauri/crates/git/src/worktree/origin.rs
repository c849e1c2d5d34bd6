//! Where a worktree is made: at the piece's tip, or on the work that its task has already.

use reprise_core::Failure;

use super::Worktree;
use super::snapshot::Capture;
use crate::Repo;

pub struct Origin {
    pub commit: String,
    /// The commit of the piece's branch beneath it.
    pub base: String,
    /// The snapshot whose uncommitted changes belong on it.
    pub owed: Option<String>,
}

impl Worktree {
    pub(super) fn origin(&self) -> Result<Origin, Failure> {
        let reading = Self { repo: Repo { git: self.repo.git.reading() }, ..self.clone() };
        let (git, tip, own) = (&reading.repo.git, reading.piece_tip()?, reading.last_commit()?);
        if let Some(origin) = self.saved_origin(own.as_deref())? {
            return Ok(origin);
        }
        let (commit, base) = match own {
            None => (tip.clone(), tip),
            Some(own) => match git.merge_base(&own, &tip)? {
                Some(shared) if shared == own => (tip.clone(), tip),
                shared => (own, shared.unwrap_or(tip)),
            },
        };
        Ok(Origin { commit, base, owed: None })
    }

    /// The task's branch, or where HEAD had gone on to from there.
    fn last_commit(&self) -> Result<Option<String>, Failure> {
        let git = &self.repo.git;
        Ok(match (git.commit_of(&self.task_ref)?, self.repo.last_head(&self.path)) {
            (Some(branch), Some(head)) if !git.is_ancestor(&branch, &head)? => Some(branch),
            (branch, head) => head.or(branch),
        })
    }

    /// `None` if the snapshot holds no work, or the task has moved past it.
    fn saved_origin(&self, own: Option<&str>) -> Result<Option<Origin>, Failure> {
        let git = &self.repo.git;
        let Some(reference) = &self.saved else { return Ok(None) };
        let Some(saved) = Capture::read(git, reference) else {
            self.remark(format!("{reference} is gone, so its worktree has only its commits."));
            return Ok(None);
        };
        let commit = match own {
            _ if !saved.holds_work() => return Ok(None),
            None => &saved.head,
            Some(own) if saved.branch.as_deref() == Some(own) => &saved.head,
            Some(own) if git.is_ancestor(own, &saved.head)? => &saved.head,
            // Signing gives the same commits other ids.
            Some(own) if git.tree_of(own)? == git.tree_of(&saved.head)? => own,
            Some(own) => {
                if saved.edits > 0 && git.tree_of(own)? != git.tree_of(&saved.commit)? {
                    self.remark(format!(
                        "Its branch has moved past its last snapshot, so its worktree has only \
                         its commits. `reprise restore {reference} FOLDER` shows the rest."
                    ));
                }
                return Ok(None);
            }
        };
        let commit = commit.to_owned();
        Ok(Some(Origin { commit, base: saved.base, owed: Some(saved.commit) }))
    }
}
