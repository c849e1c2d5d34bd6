//! Brings unfinished work up to the piece's tip, with its uncommitted changes.

use std::collections::HashSet;

use reprise_core::Failure;
use serde::{Deserialize, Serialize};

use super::snapshot::{self, Capture, Contents};
use super::{OpenWorktree, Worktree, diff};

/// How the files begin that git leaves when it is ended while a merge driver runs.
const MERGE_SCRATCH: &[u8] = b".merge_file_";

/// What the worktree is to be once a move is over. It is stored before anything is touched, so a
/// move that is cut short is undone or completed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Destination {
    head: String,
    snapshot: String,
    /// The tip, some of whose files a rebase that was killed may have left.
    onto: String,
}

impl Worktree {
    /// False if that cannot be done, as on a conflict. The worktree is then as it was.
    pub fn catch_up(&self) -> Result<bool, Failure> {
        let tip = self.piece_tip()?;
        let caught_up = self.claim()?.catch_up(&tip)?;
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
        let entries = self.residue(&history.base)?.sift(&status);
        // A snapshot cannot give back a conflict, or the state of another repository, and a replay
        // would drop the merge of an Update from Base.
        if entries.iter().any(|entry| entry.unmerged || entry.repository)
            || self.half_done()?.is_some()
            || self.merged_base()?.is_some()
            || (!status.on_task_branch && self.left_on_branch(&head)?.is_some())
        {
            return Ok(false);
        }
        let before = self.capture()?;
        before.keep(&self.git)?;
        let onto = tip.to_owned();
        let back = Destination { head, snapshot: before.commit.clone(), onto: onto.clone() };
        self.state.destination = Some(back);
        self.save()?;

        let moved = self.carry(&before, tip);
        match &moved {
            Ok(Capture { commit, head, .. }) => {
                self.state.destination =
                    Some(Destination { head: head.clone(), snapshot: commit.clone(), onto });
                (self.state.base, self.state.sealed) = (tip.to_owned(), None);
                self.save()?;
            }
            Err(failure) => tracing::info!(%failure, "the work stays on its base"),
        }
        self.arrive()?;
        Ok(moved.is_ok())
    }

    /// Replays the commits, then what is staged, then the rest.
    fn carry(&self, before: &Capture, tip: &str) -> Result<Capture, Failure> {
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
                .once()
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
        Ok(Contents { tree, head, index, base, masks, ..Contents::default() }.commit(&self.git)?)
    }

    pub fn complete_cut_short_move(&mut self) -> Result<(), Failure> {
        if self.state.destination.is_none() {
            return Ok(());
        }
        // A person may have taken it up since.
        self.keep_snapshot()?;
        self.arrive()
    }

    /// Sweeps nothing: what an uncommitted `.gitignore` hides may be in no snapshot.
    fn arrive(&mut self) -> Result<(), Failure> {
        let Some(Destination { head, snapshot, onto }) = self.state.destination.clone() else {
            return Ok(());
        };
        let open = self.patient();
        let snapshot = open.read_snapshot(&snapshot)?;
        open.reset(&head)?;
        let foreign = diff::between(&open.git, &snapshot.commit, &onto)?;
        let foreign: HashSet<_> = diff::paths(foreign).into_iter().collect();
        let residue = open.residue(&open.state.base)?;
        let entries = residue.sift(&open.status()?);
        let is_stray = |path: &Vec<u8>| foreign.contains(path) || path.starts_with(MERGE_SCRATCH);
        let mut stray = entries.iter().filter(|entry| entry.untracked && is_stray(&entry.path));
        stray.try_for_each(|entry| open.delete(&entry.path))?;
        open.update_submodules(&entries, &residue)?;
        open.put_back_hidden()?;
        open.lay(&snapshot)?;
        open.put_back_touched(&snapshot.commit)?;
        self.state.destination = None;
        self.save()
    }
}
