//! Conflicts with the tip. Tasks that change the same files resolve them one at a time.

use std::collections::BTreeSet;

use super::Transition;
use crate::piece::Piece;
use crate::provider::Holds;
use crate::task::Task;
use crate::{Event, Failure, Remedy, Resolving, ReviewState, TaskKey};

impl Task {
    /// The files that the reviewer must read again after a conflict. It is empty for a full review.
    pub fn resolution(&self) -> Vec<String> {
        let (Some(resolving), ReviewState::UnderReview(now)) =
            (&self.progress.resolving, &self.progress.review)
        else {
            return Vec::new();
        };
        let [before, now] = [&resolving.change, now].map(|change| {
            change.iter().map(|changed| (&changed.path, &changed.object)).collect::<BTreeSet<_>>()
        });
        let differing = before.symmetric_difference(&now).map(|(path, _)| *path);
        differing.chain(&resolving.paths).collect::<BTreeSet<_>>().into_iter().cloned().collect()
    }
}

impl Piece {
    /// The tasks that are resolving a conflict, and that later tasks wait for. One that cannot
    /// start is left out, or a pause or a usage limit would block the queue for ever.
    pub(super) fn resolvers(&self, holds: &Holds) -> Vec<TaskKey> {
        let can_start = |at: TaskKey| {
            self.index.is_ready(at)
                && self.may_start(at)
                && self.hold_on(at, holds).is_none()
                && self.overlapping_task(at).is_none()
                && self.flow().parallel > 1
        };
        let resolving = self.index.resolving.iter().copied();
        resolving.filter(|at| self.index.active.contains(at) || can_start(*at)).collect()
    }

    /// The resolver that this queued task waits for: one ahead of it, with a conflict in a file
    /// that it changes.
    pub(super) fn awaited_resolver(&self, at: TaskKey, resolvers: &[TaskKey]) -> Option<TaskKey> {
        // No resolver can land before the missing work is back, so the restorer waits for none.
        let place = self.task(at).progress.place().filter(|_| !self.is_restorer(at))?;
        resolvers.iter().copied().find(|resolver| {
            self.task(*resolver).progress.resolving.as_ref().is_some_and(|claim| {
                claim.ticket < place.ticket
                    && place.change.iter().any(|it| claim.paths.binary_search(&it.path).is_ok())
            })
        })
    }
}

impl Transition<'_> {
    pub(super) fn conflicted(
        &mut self,
        at: TaskKey,
        failure: Failure,
        base: String,
        mut paths: Vec<String>,
    ) {
        let (task, progress) = (self.task(at), &self.task(at).progress);
        let Some(crate::QueuePlace { ticket, change }) = progress.place().cloned() else { return };
        let has_resolved = progress.resolving.as_ref().is_some_and(|earlier| earlier.base != base);
        let is_free = has_resolved && task.conversation().is_some() && !self.is_by_hand(at);
        paths.sort();
        self.piece.update(at, |task| {
            task.progress.resolving = Some(Resolving { ticket, paths, base, change })
        });
        if !is_free {
            return self.fail(at, failure);
        }
        self.log_and_note(
            at,
            Event::TaskRecovering {
                failure: failure.clone(),
                remedy: Remedy::ResolveAgain,
                count: 0,
            },
        );
        self.piece.update_attempt(at, |it| it.failure = Some(failure.clone()));
        self.resume_task(at, Some(failure));
    }
}
