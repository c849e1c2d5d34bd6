//! Moves unfinished work, with its uncommitted changes, onto the piece's tip.

use std::collections::HashSet;

use reprise_core::Failure;
use serde::{Deserialize, Serialize};

use super::snapshot::{self, SnapshotCommit, SnapshotContents};
use super::{OpenWorktree, Worktree, diff};

/// The prefix of the files that git leaves if it is killed while a merge driver runs.
const MERGE_SCRATCH: &[u8] = b".merge_file_";

/// The state that a catch-up must leave the worktree in. It is stored before anything changes, so
/// that an interrupted catch-up can be undone or completed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CatchUpTarget {
    head: String,
    snapshot: String,
    /// The piece's tip. A rebase that was killed may have left some of its files.
    onto: String,
}

impl Worktree {
    /// Moves the work onto the tip. If it cannot, as on a conflict, it returns false and leaves the
    /// worktree as it was.
    pub fn catch_up(&self) -> Result<bool, Failure> {
        let tip = self.piece_tip()?;
        let caught_up = self.lock()?.catch_up(&tip)?;
        if !caught_up {
            self.remark("Its work does not go cleanly onto the piece's tip, and stays as it was.");
        }
        Ok(caught_up)
    }
}

impl OpenWorktree<'_> {
    pub fn catch_up(&mut self, tip: &str) -> Result<bool, Failure> {
        let status = self.status()?;
        let Some(head) = status.head.clone() else { return Ok(false) };
        let history = self.history(&head)?;
        if history.base == tip && !history.base_rewritten {
            return Ok(true);
        }
        let entries = self.setup_output(&history.base)?.possible_work(&status);
        // A snapshot cannot restore a conflict or a nested repository's state, and a rebase would
        // drop the merge of an Update from Base.
        if entries.iter().any(|entry| entry.unmerged || entry.repository)
            || self.half_done()?.is_some()
            || self.merged_base()?.is_some()
            || (!status.on_task_branch && self.left_on_branch(&head)?.is_some())
        {
            return Ok(false);
        }
        let before = self.commit_snapshot()?;
        before.keep(&self.git, &self.handle.path)?;
        let onto = tip.to_owned();
        let back = CatchUpTarget { head, snapshot: before.commit.clone(), onto: onto.clone() };
        self.state.catch_up_target = Some(back);
        self.save()?;

        let moved = self.replay_on(&before, tip);
        match &moved {
            Ok(SnapshotCommit { commit, head, .. }) => {
                self.state.catch_up_target =
                    Some(CatchUpTarget { head: head.clone(), snapshot: commit.clone(), onto });
                (self.state.base, self.state.sealed) = (tip.to_owned(), None);
                self.save()?;
            }
            Err(failure) => tracing::info!(%failure, "the work stays on its base"),
        }
        self.move_to_target()?;
        Ok(moved.is_ok())
    }

    /// Replays the commits on `tip`, then the staged changes, then the unstaged ones.
    fn replay_on(&self, before: &SnapshotCommit, tip: &str) -> Result<SnapshotCommit, Failure> {
        let edits = diff::between(&self.git, &before.head, &before.commit)?;
        let mut new_files = edits.iter().filter(|change| change.old.is_absent());
        new_files.try_for_each(|change| self.delete(&change.path))?;
        self.set_hidden_aside()?;
        self.reset(&before.head)?;
        let history = self.history(&before.head)?;
        self.run_rebase(self.without_merges(&history)?.as_deref(), &history.base, tip)?;
        let head = self.git.head_commit()?;

        let apply = |from: &str, to: &str| {
            let change = snapshot::commit(&self.git, &format!("{to}^{{tree}}"), &[from], "Edits")?;
            self.git
                .call(&["cherry-pick", "--no-commit", "--strategy=ort", &change])
                .no_retry()
                .run()?;
            self.own_index().write_tree()
        };
        let mut index = None;
        if let Some(staged) = &before.index {
            let tree = apply(&before.head, staged)?;
            index = Some(snapshot::commit(&self.git, &tree, &[&head], "The index")?);
        }
        let tree = apply(before.index.as_ref().unwrap_or(&before.head), &before.commit)?;
        let (base, masks) = (tip.to_owned(), before.masks.clone());
        Ok(SnapshotContents { tree, head, index, base, masks, ..SnapshotContents::default() }
            .commit(&self.git)?)
    }

    pub fn finish_interrupted_catch_up(&mut self) -> Result<(), Failure> {
        if self.state.catch_up_target.is_none() {
            return Ok(());
        }
        // A person may have worked in the worktree since.
        self.keep_snapshot()?;
        self.move_to_target()
    }

    /// Puts the worktree in the stored target state. It does not delete all untracked files, since
    /// those that an uncommitted `.gitignore` hides may be in no snapshot.
    fn move_to_target(&mut self) -> Result<(), Failure> {
        let Some(CatchUpTarget { head, snapshot, onto }) = self.state.catch_up_target.clone()
        else {
            return Ok(());
        };
        let open = self.with_long_grace();
        let snapshot = open.read_snapshot(&snapshot)?;
        open.reset(&head)?;
        let foreign = diff::between(&open.git, &snapshot.commit, &onto)?;
        let foreign: HashSet<_> = diff::paths(foreign).into_iter().collect();
        let setup_output = open.setup_output(&open.state.base)?;
        let entries = setup_output.possible_work(&open.status()?);
        let is_stray = |path: &Vec<u8>| foreign.contains(path) || path.starts_with(MERGE_SCRATCH);
        let mut stray = entries.iter().filter(|entry| entry.untracked && is_stray(&entry.path));
        stray.try_for_each(|entry| open.delete(&entry.path))?;
        open.update_submodules(&entries, &setup_output)?;
        open.put_back_hidden()?;
        open.apply_snapshot(&snapshot)?;
        open.reapply_setup_edits(&snapshot.commit)?;
        self.state.catch_up_target = None;
        self.save()
    }
}
