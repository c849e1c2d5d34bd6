//! The landing queue: who joins it, and which tasks go next.

use super::Transition;
use crate::job::{JobId, Work};
use crate::piece::Piece;
use crate::provider::Holds;
use crate::task::{LandedBy, Task, TaskStatus};
use crate::{
    Batch, ChangedPath, Event, FinalCheck, Member, Preparation, Purpose, QueuePlace, Role, Run,
    SprintPhase, TaskKey,
};

impl Task {
    /// A merge has to land even if it changes no file.
    pub fn has_commits_to_land(&self) -> bool {
        self.progress.place().is_some_and(|place| !place.change.is_empty())
            || self.merges().is_some()
    }
}

impl Piece {
    /// The gate that the task has to pass now. Mark Completed passes none.
    pub(super) fn gate_to_pass(&self, at: TaskKey) -> Option<&str> {
        let task = self.task(at);
        let is_by_hand = matches!(task.status(), TaskStatus::Landing { by: LandedBy::Hand, .. });
        task.gate(self.flow()).filter(|_| !is_by_hand)
    }

    /// The queued task that holds this ticket.
    pub(crate) fn task_with_ticket(&self, ticket: JobId) -> Option<TaskKey> {
        let mut holders =
            self.index.queue.range((ticket, TaskKey::Listed(0))..=(ticket, TaskKey::Verdict));
        holders.next().map(|(_, at)| *at)
    }

    /// Whether a landing is under way. A second one would build on a stale tip.
    fn is_landing(&self) -> bool {
        let is_queued = |at: &TaskKey| self.task(*at).progress.place().is_some();
        self.record.gating.batch().is_some() || self.index.busy.iter().any(is_queued)
    }

    /// The queued tasks that may land now, in order, each with its ticket.
    fn free_to_land(&self, holds: &Holds) -> impl Iterator<Item = (JobId, TaskKey)> {
        let is_open = !self.index.queue.is_empty() && !self.is_landing() && !self.is_disk_full();
        let resolvers = if is_open { self.resolvers(holds) } else { Vec::new() };
        self.index.queue.iter().copied().take_while(move |_| is_open).filter(move |(_, at)| {
            (self.record.missing.is_none() || self.is_restorer(*at))
                && self.awaited_resolver(*at, &resolvers).is_none()
        })
    }

    pub(super) fn next_batch(&self, holds: &Holds) -> Option<Run> {
        let gating = &self.record.gating;
        let mut gated = self.free_to_land(holds).filter(|(_, at)| self.gate_to_pass(*at).is_some());
        let first = gated.next()?;
        let (places, is_second_run) = match &gating.suspects {
            Some(suspects) => {
                let half = &suspects.tickets[..suspects.tickets.len().div_ceil(2)];
                let placed = |ticket: &JobId| Some((*ticket, self.task_with_ticket(*ticket)?));
                (half.iter().filter_map(placed).collect(), suspects.tickets.len() == 1)
            }
            None => (self.fill_batch(first, gated), false),
        };
        let gate = self.gate_to_pass(places.first()?.1).map(str::to_owned);
        let member = |(ticket, at): (JobId, TaskKey)| Member {
            task: self.task(at).spec.id.clone(),
            ticket,
            commit: None,
            stop: None,
        };
        let preparation = match &gating.final_check {
            // A warm checkout hid the fault that the final check found, and would hide it again.
            Some(FinalCheck::Failed { .. }) => Preparation::FromNothing,
            _ if is_second_run => Preparation::SetUpAgain,
            _ => Preparation::Warm,
        };
        let batch = Batch { members: places.into_iter().map(member).collect(), is_second_run };
        Some(Run::new(Purpose::Batch(batch), gate, preparation))
    }

    /// The first task, and those of the rest that can share its gate run.
    fn fill_batch(
        &self,
        first: (JobId, TaskKey),
        rest: impl Iterator<Item = (JobId, TaskKey)>,
    ) -> Vec<(JobId, TaskKey)> {
        let gate = self.gate_to_pass(first.1);
        let can_share = |at: TaskKey| self.task(at).merges().is_none();
        let is_red = self.red_tip().is_some_and(|red| Some(&*red.gate) == gate);
        let size = if is_red || !can_share(first.1) { 1 } else { self.flow().batch as usize };
        let others = rest.filter(|(_, at)| self.gate_to_pass(*at) == gate && can_share(*at));
        std::iter::once(first).chain(others).take(size).collect()
    }
}

impl Transition<'_> {
    /// If `changed` is empty, nothing from the worktree lands and the gate runs on the tip alone.
    pub(super) fn join_queue(&mut self, at: TaskKey, by: LandedBy, changed: Vec<ChangedPath>) {
        if changed.is_empty() && !self.has_to_queue(at) {
            return self.finish_empty(at);
        }
        if self.piece.gate_to_pass(at).is_some() {
            self.log_task(at, Event::TaskLanding);
        }
        let kept = self.task(at).progress.resolving.as_ref().map(|resolving| resolving.ticket);
        let ticket = kept.unwrap_or_else(|| self.piece.new_id());
        let place = Some(QueuePlace { ticket, change: changed });
        self.piece.update(at, |task| {
            task.progress.status = TaskStatus::Landing { place, by };
            task.progress.job = None;
            task.progress.cautions.passed_second_run = false;
        });
    }

    /// Whether a task with no changes must still queue. A task that only proposes needs no gate.
    fn has_to_queue(&self, at: TaskKey) -> bool {
        match self.task(at).progress.origin.role {
            Role::Sync { .. } | Role::Restore { .. } | Role::TakeIn { .. } => {
                self.task(at).progress.has_work()
            }
            Role::Doer(SprintPhase::Build) | Role::Repair => self.piece.gate_to_pass(at).is_some(),
            _ => false,
        }
    }

    /// Lands the next task that has no gate, whenever no batch is under way. It waits for a
    /// bisection or a check of the tip, because moving the tip would void their results.
    pub(super) fn land_ungated(&mut self) {
        let piece = &*self.piece;
        if piece.record.gating.runs_for(&Purpose::Tip) {
            return;
        }
        let mut free = piece.free_to_land(&self.providers.holds);
        let next = free.find(|(_, at)| piece.gate_to_pass(*at).is_none());
        drop(free);
        match next.filter(|_| piece.record.gating.suspects.is_none()) {
            Some((_, at)) if self.task(at).has_commits_to_land() => {
                self.piece.assign_job(at, Work::Rebase)
            }
            // Its gate was removed while it waited.
            Some((_, at)) => self.finish_empty(at),
            None => {}
        }
    }
}
