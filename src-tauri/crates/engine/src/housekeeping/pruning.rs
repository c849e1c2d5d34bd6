//! Removes the refs of pieces that were merged long ago, as far as their work has landed.

use reprise_core::{Conclusion, Failure, Observation, Piece, PieceId};
use reprise_git::Repo;

use crate::clock::wall_clock;
use crate::handle::Handle;
use crate::places::Places;
use crate::state::State;

struct Candidate {
    piece: PieceId,
    repo: Repo,
    prefixes: [String; 4],
    /// The branch that the piece was merged into, and its own.
    holders: [String; 2],
    start: String,
    base: String,
    tip: String,
    /// A task with work that has not landed is rebuilt from these.
    needed: Vec<String>,
}

pub fn prune(handle: &Handle) {
    let due = handle.read(|state| {
        let due = state.world.pieces().filter(|piece| piece.is_due_for_pruning(wall_clock()));
        Ok(Vec::from_iter(due.filter_map(|piece| Candidate::of(state, piece))))
    });
    for candidate in due.into_iter().flatten().filter(|it| it.repo.is_present()) {
        if let Err(failure) = candidate.prune(handle) {
            tracing::debug!(%failure, "a merged piece keeps its snapshots for now");
        }
    }
}

impl Candidate {
    fn of(state: &State, piece: &Piece) -> Option<Self> {
        let record = piece.record();
        let Conclusion::Merged { into } = &record.lifecycle.conclusion.as_ref()?.how else {
            return None;
        };
        Some(Self {
            piece: record.id,
            repo: state.repo(piece).ok()?,
            prefixes: Places::of(piece, &state.folder).ref_prefixes(),
            holders: [into.clone(), record.branch.clone()],
            start: record.start.as_ref()?.base_commit.clone(),
            base: piece.base_commit()?.to_owned(),
            tip: record.landed_tip.clone()?,
            needed: piece
                .tasks()
                .iter()
                .filter_map(|task| task.progress.saved().map(str::to_owned))
                .collect(),
        })
    }

    fn prune(&self, handle: &Handle) -> Result<(), Failure> {
        let mut refs = self.repo.landed_refs(
            &self.prefixes.each_ref().map(String::as_str),
            &self.start,
            &self.tip,
        )?;
        // If the merge was undone and the branch deleted, these refs are all that holds the work.
        let is_held = self.is_work_held()?;
        refs.retain(|name, _| is_held && !self.needed.contains(name));
        self.repo.delete_refs(&refs)?;
        let _ = handle.observe(self.piece, Observation::Pruned(refs.into_keys().collect()));
        Ok(())
    }

    fn is_work_held(&self) -> Result<bool, Failure> {
        for name in &self.holders {
            if let Some(commit) = self.repo.base_commit(name)?
                && self.repo.has_merged(&commit, &self.base, &self.tip)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
