//! Chooses the commit at which a worktree is created: the piece's tip, or the task's earlier work.

use std::collections::BTreeSet;

use reprise_core::Failure;

use super::Worktree;
use super::diff;
use super::snapshot::SnapshotCommit;
use crate::Repo;

pub struct StartPoint {
    pub commit: String,
    /// The commit of the piece's branch that `commit` builds on.
    pub base: String,
    /// The snapshot whose uncommitted changes still have to be applied.
    pub pending_snapshot: Option<String>,
}

impl Worktree {
    pub(super) fn start_point(&self) -> Result<StartPoint, Failure> {
        let reading = Self { repo: Repo { git: self.repo.git.sharing_objects() }, ..self.clone() };
        let (git, tip, own) = (&reading.repo.git, reading.piece_tip()?, reading.last_commit()?);
        if let Some(start_point) = self.start_point_from_snapshot(own.as_deref())? {
            return Ok(start_point);
        }
        let (commit, base) = match own {
            None => (tip.clone(), tip),
            Some(own) => match git.merge_base(&own, &tip)? {
                Some(shared) if shared == own => (tip.clone(), tip),
                shared => (own, shared.unwrap_or(tip)),
            },
        };
        Ok(StartPoint { commit, base, pending_snapshot: None })
    }

    /// Returns the task's branch, or the deleted worktree's last HEAD if that descends from the
    /// branch.
    fn last_commit(&self) -> Result<Option<String>, Failure> {
        let git = &self.repo.git;
        Ok(match (git.commit_of(&self.task_ref)?, self.repo.last_head(&self.path)) {
            (Some(branch), Some(head)) if !git.is_ancestor(&branch, &head)? => Some(branch),
            (branch, head) => head.or(branch),
        })
    }

    /// A later commit's version of a file wins over the snapshot's, which must not go unsaid.
    fn remark_on_replaced_edits(
        &self,
        reference: &str,
        saved: &SnapshotCommit,
        own: &str,
    ) -> Result<(), Failure> {
        let changed = |from, to| {
            diff::between(&self.repo.git, from, to).map(|it| BTreeSet::from_iter(diff::paths(it)))
        };
        let both = &changed(&saved.head, &saved.commit)? & &changed(&saved.head, own)?;
        if !both.is_disjoint(&changed(&saved.commit, own)?) {
            self.remark(format!(
                "Some files that it had edited were committed since, and that version is kept. \
                 `reprise restore {reference} FOLDER` shows its own."
            ));
        }
        Ok(())
    }

    /// Returns the start point from the snapshot, unless that holds no work or the task has moved
    /// past it.
    fn start_point_from_snapshot(&self, own: Option<&str>) -> Result<Option<StartPoint>, Failure> {
        let git = &self.repo.git;
        let Some(reference) = &self.saved else { return Ok(None) };
        let Some(saved) = SnapshotCommit::read(git, reference) else {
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
            Some(own) if saved.edits > 0 && git.is_ancestor(&saved.head, own)? => {
                self.remark_on_replaced_edits(reference, &saved, own)?;
                own
            }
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
        Ok(Some(StartPoint { commit, base: saved.base, pending_snapshot: Some(saved.commit) }))
    }
}
