//! Landed work that has left the piece's branch. The piece stops until it is back or given up.

use super::Transition;
use crate::piece::{Pause, Piece};
use crate::provider::Holds;
use crate::spec::TaskSpec;
use crate::task::{Next, TaskStatus};
use crate::{Code, Event, MissingWork, Origin, PieceState, Refusal, Role, TaskKey};

impl Piece {
    pub(crate) fn is_restorer(&self, at: TaskKey) -> bool {
        self.restorer() == Some(at)
    }

    /// The restorer starts past any checkpoint, because nothing else can go on before it has landed.
    pub(super) fn may_restore(&self, at: TaskKey) -> bool {
        self.is_restorer(at) && !self.is_disk_full() && !self.has_spent_its_cap()
    }

    pub(super) fn restorer(&self) -> Option<TaskKey> {
        self.index.key_of(self.record.missing.as_ref()?.restorer.as_ref()?)
    }

    /// No other task runs before the restorer, so one that needed another would wait for ever.
    pub(super) fn check_restorer_in(&self, tasks: &[TaskSpec]) -> Result<(), Refusal> {
        let id = self.restorer().map(|at| &self.task(at).spec.id);
        let Some(task) = tasks.iter().find(|it| Some(&it.id) == id && !it.needs.is_empty()) else {
            return Ok(());
        };
        let message = format!(
            "Task `{}` lands the missing work before any other task runs, so it cannot need one.",
            task.id
        );
        Err(Refusal::new(Code::BadPiece, message).hint("Leave its `needs` empty."))
    }

    /// Only the last missing task can be given up, because landing a task's work again brings back
    /// all the commits beneath it.
    pub(super) fn may_give_up(&self, at: TaskKey) -> bool {
        let missing = self.record.missing.as_ref();
        missing.is_some_and(|it| it.tasks.last() == Some(&self.task(at).spec.id))
            && !self.is_restoring()
    }

    /// Whether the restorer's provider is on a hold that only a person can lift.
    pub(super) fn is_restorer_held(&self, holds: &Holds) -> bool {
        let hold = self.restorer().and_then(|at| self.awaited_hold(at, holds));
        hold.is_some_and(|(_, hold)| !hold.will_lift())
            && self.restorer().is_none_or(|at| !self.will_be_taken(at, holds))
    }

    pub(crate) fn is_restoring(&self) -> bool {
        self.restorer().is_some_and(|at| {
            let is_next = self.index.is_ready(at) && self.may_start(at);
            is_next
                || self.index.active.contains(&at)
                || matches!(self.task(at).status(), TaskStatus::Backoff { .. })
        })
    }
}

impl Transition<'_> {
    /// `tasks` are those whose work the branch lacked when `landed_tip` was the last landing.
    pub(super) fn observe_missing(&mut self, landed_tip: String, tasks: Vec<String>) {
        let record = &self.piece.record;
        let known = record.missing.as_ref().map(|missing| &missing.tasks);
        if Some(landed_tip) != record.landed_tip
            || record.state == PieceState::Done
            || *known.unwrap_or(&Vec::new()) == tasks
            || self.piece.is_restoring()
        {
            return;
        }
        if tasks.is_empty() {
            return self.work_is_back();
        }
        let known = record.missing.clone().unwrap_or_default();
        self.log(Event::WorkMissing { tasks: tasks.clone() });
        self.piece.edit().missing = Some(MissingWork { tasks, ..known });
    }

    pub(super) fn pause_for_missing_work(&mut self) {
        if self.piece.restorer().is_some_and(|at| self.task(at).is_done()) {
            self.work_is_back();
        }
        let record = &self.piece.record;
        let Some(missing) = &record.missing else { return };
        let pause = Some(Pause::WorkMissing(missing.tasks.clone()));
        if record.pause != pause && !self.piece.is_disk_full() {
            let record = self.piece.edit();
            let other = std::mem::replace(&mut record.pause, pause);
            if let (Some(missing), Some(other)) = (&mut record.missing, other)
                && !matches!(other, Pause::WorkMissing(_))
            {
                missing.other_pause = Some(other);
            }
        }
    }

    fn work_is_back(&mut self) {
        self.log(Event::WorkRestored);
        self.end_missing();
    }

    /// Lifts the pause. Pending tasks rebase first, since their worktrees may be based on the wrong
    /// tip.
    fn end_missing(&mut self) {
        if let Some(at) = self.piece.restorer().filter(|at| self.task(*at).progress.is_parked()) {
            self.skip(at, false);
        }
        let record = self.piece.edit();
        let other_pause = record.missing.take().and_then(|missing| missing.other_pause);
        if matches!(record.pause, Some(Pause::WorkMissing(_))) {
            record.pause = other_pause;
        }
        for at in self.piece.keys() {
            if let TaskStatus::Pending(next) = self.task(at).status().clone()
                && self.task(at).progress.has_worktree
                && !self.task(at).is_in_review()
            {
                let status = TaskStatus::Pending(Next { rebase: true, ..next });
                self.piece.update(at, |task| task.progress.status = status);
            }
        }
    }

    /// Adds or retries the restorer: the task that merges the missing commits onto the present tip.
    pub(super) fn land_again(&mut self) {
        let Some(missing) = self.piece.record.missing.clone() else { return };
        let last = missing.tasks.last().and_then(|id| self.piece.index.key_of(id));
        let Some(crate::Landed { commit, .. }) =
            last.and_then(|at| self.task(at).progress.landed.clone())
        else {
            return;
        };
        match self.piece.restorer() {
            Some(at) if !self.task(at).progress.is_parked() && !self.task(at).is_settled() => {
                return;
            }
            Some(at) if self.task(at).merges() == Some(&commit) => return self.retry(at, false),
            Some(at) if !self.task(at).is_settled() => self.skip(at, false),
            _ => {}
        }
        let brief = format!(
            "Work that had landed on the piece's branch was taken off it. Reprise merges commit \
             {commit}, which holds that work, into this worktree. If `git status` shows conflicts, \
             resolve each so that the intent of both sides is kept, and commit the merge. Keep the \
             merge commit: where you would rebase, merge instead."
        );
        let task = TaskSpec {
            id: self.piece.free_id("land-again", |_| false),
            title: Some("Land the missing work again".into()),
            brief: Some(brief),
            may_be_empty: Some(true),
            ..TaskSpec::default()
        };
        self.piece.edit().missing =
            Some(MissingWork { restorer: Some(task.id.clone()), ..missing });
        self.add_requested(task, Origin::generated(Role::Restore { commit }));
    }

    /// Drops the task's missing work at a person's request, so that the task counts as left out.
    pub(super) fn give_up_missing(&mut self, at: TaskKey) {
        let id = self.task(at).spec.id.clone();
        self.piece.update(at, |task| task.progress.landed = None);
        let has_gate = self.piece.flow().gate.is_some();
        let record = self.piece.edit();
        (record.gating.tip, record.gating.final_check) =
            (None, has_gate.then_some(crate::FinalCheck::Due));
        record.missing.iter_mut().for_each(|missing| missing.tasks.retain(|task| *task != id));
        if record.missing.as_ref().is_some_and(|missing| missing.tasks.is_empty()) {
            self.end_missing();
        }
    }

    pub(super) fn give_up_all_missing(&mut self) {
        let missing = self.piece.record.missing.iter().flat_map(|missing| &missing.tasks);
        for at in missing.filter_map(|id| self.piece.index.key_of(id)).collect::<Vec<_>>() {
            self.give_up_missing(at);
            if self.task(at).is_done() {
                self.skip(at, false);
            }
        }
    }
}
