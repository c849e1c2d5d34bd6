//! What starts next, and what state a piece is in. This runs after every input.

use super::{Transition, touches};
use crate::Provider;
use crate::attempt::Attempt;
use crate::input::Now;
use crate::job::Work;
use crate::piece::{Pause, Piece};
use crate::provider::Holds;
use crate::task::TaskStatus;
use crate::{Event, PieceState, TaskKey, World};

impl World {
    pub(crate) fn schedule(&mut self, now: Now) {
        self.providers.relax_throttles(now.wall, self.max_agents);
        let zone = self.zone.clone();
        self.each_live(now, |transition| {
            transition.end_due_waits();
            transition.end_diversion_with_its_holds();
            transition.release_tasks_on_hold();
            transition.watch_deadline(&zone);
            transition.pause_for_missing_work();
            transition.assign_repairer();
            transition.advance_sprints();
            transition.stop_final_check_with_piece();
            transition.schedule_verdict();
            transition.enforce_breaker();
            transition.keep_stopped();
            transition.enforce_budget();
            transition.drop_stuck_probes();
            transition.give_up_late_base_check();
            transition.cancel_obsolete_run();
            transition.land_ungated();
            transition.ask_for_turn();
        });
        self.assign_gate_turns(now);
        self.each_live(now, |transition| transition.send_due_probes());
        self.fill_slots(now);
        self.each_live(now, |transition| {
            transition.update_state();
            // The state comes first, since a finished piece keeps its time.
            transition.watch_turn();
        });
        self.open_due_pieces(now);
    }

    /// Each free slot goes to the piece that has the fewest, so that none starves another.
    fn fill_slots(&mut self, now: Now) {
        let working: usize = self.live_pieces().map(|piece| piece.index.working).sum();
        for _ in working..self.host_limit().unwrap_or(self.max_agents) {
            let throttled = self.throttled();
            let holds = &self.providers.holds;
            let candidates = self
                .live_pieces()
                .filter_map(|piece| Some((piece.next_start(holds, &throttled)?, piece)));
            let Some((at, piece)) = candidates.min_by_key(|(_, piece)| piece.index.working) else {
                return;
            };
            if let Ok(mut transition) = self.transition(piece.record.id, now) {
                transition.start_task(at);
            }
        }
    }

    /// The accounts that have as many agents at work as their governor allows.
    pub(super) fn throttled(&self) -> Vec<Provider> {
        let working = |account: &Provider| {
            let paid_for =
                self.live_pieces().filter(|it| it.fingerprint(account.agent) == account.account);
            paid_for.filter_map(|it| it.index.working_for.get(&Some(account.agent))).sum::<usize>()
        };
        let is_full = |account: &&Provider| {
            self.providers
                .concurrency(account)
                .is_some_and(|limit| working(account) >= limit as usize)
        };
        self.providers.states.keys().filter(is_full).cloned().collect()
    }
}

impl Piece {
    fn next_start(&self, holds: &Holds, throttled: &[Provider]) -> Option<TaskKey> {
        let has_slot = self.index.working < self.flow().parallel as usize;
        if self.record.start.is_none() || !has_slot || self.runner_hold().is_some() {
            return None;
        }
        let is_free = |at: &TaskKey| {
            let stand_in = self.stand_in(*at, holds).map(|it| it.agent);
            let agent =
                stand_in.or(self.task(*at).agent(self.flow())).filter(|_| !throttled.is_empty());
            self.index.is_ready(*at)
                && self.may_start(*at)
                && self.hold_on(*at, holds).is_none()
                && agent.is_none_or(|agent| !throttled.contains(&self.account_of(agent)))
        };
        if self.record.missing.is_some() {
            return self.restorer().filter(is_free);
        }
        if self.waits_for_landing() {
            return None;
        }
        // A review comes first, since finished work waits for it.
        let review = self.index.in_review.iter().copied().find(is_free);
        if review.is_some() || self.is_held_back() {
            return review;
        }
        let fits = |at: &TaskKey| self.overlapping_task(*at).is_none();
        let probes = holds.values().filter_map(|hold| hold.probe_in(self)).filter(fits);
        self.index.heads_among(fits).chain(probes).filter(is_free).min()
    }

    /// With `parallel = 1` a task waits for the one before to land, so that it builds on that work.
    pub(super) fn waits_for_landing(&self) -> bool {
        self.flow().parallel == 1 && !self.index.active.is_empty()
    }

    /// Whether no pause, checkpoint or turn keeps the task from starting. A drain allows reviews, because
    /// running tasks need them to land.
    pub fn may_start(&self, at: TaskKey) -> bool {
        let drains = || {
            self.record.pause == Some(Pause::Drain)
                && !self.is_stopped_at_checkpoint()
                && !self.has_spent_its_cap()
        };

        !self.is_held_back() || (self.task(at).is_in_review() && drains()) || self.may_restore(at)
    }

    /// Whether some ready task will start without a person's help.
    fn can_start(&self, holds: &Holds) -> bool {
        self.index.heads().any(|at| {
            self.is_queued()
                || self.hold_of(at, holds).is_none_or(|(_, hold)| hold.will_lift())
                || self.will_be_taken(at, holds)
        })
    }

    /// A task under way whose `touches` overlap this one's.
    pub(super) fn overlapping_task(&self, at: TaskKey) -> Option<TaskKey> {
        let globs = |at: TaskKey| &self.task(at).spec.touches;
        if globs(at).is_empty() || self.task(at).is_in_review() {
            return None;
        }
        self.index.active.iter().copied().find(|other| touches::overlap(globs(at), globs(*other)))
    }

    fn is_moving(&self, holds: &Holds) -> bool {
        !self.index.active.is_empty()
            || !self.index.timers.is_empty()
            || self.can_start(holds)
            || self.record.gating.tip_is_due
    }

    fn derived_state(&self, holds: &Holds) -> PieceState {
        let index = &self.index;
        let awaits_reviewer =
            |at: &TaskKey| self.may_start(*at) && self.hold_on(*at, holds).is_none();
        let is_draining = || {
            !self.is_settled()
                && (!index.active.is_empty() || index.in_review.iter().any(awaits_reviewer))
        };
        match self.record.pause {
            Some(Pause::Drain) if is_draining() => PieceState::Running,
            Some(Pause::WorkMissing(_)) if self.is_restoring() && !self.is_restorer_held(holds) => {
                PieceState::Running
            }
            Some(_) => PieceState::Paused,
            None if self.checkpoint().is_some() => PieceState::Checkpoint,
            None if !self.is_settled() && self.is_moving(holds) => PieceState::Running,
            None if !self.is_settled() => PieceState::Halted,
            // A person who went on to Review does not wait for the check.
            None if self.awaits_final_check() && !self.record.lifecycle.cut_short => {
                PieceState::Running
            }
            None if self.record.lifecycle.conclusion.is_some() => PieceState::Done,
            None => PieceState::Review,
        }
    }
}

impl Transition<'_> {
    fn end_due_waits(&mut self) {
        while let Some(&(_, at)) =
            self.piece.index.timers.first().filter(|timer| timer.0 <= self.now.wall)
        {
            self.piece.update(at, |task| {
                if let TaskStatus::Backoff { next, .. } = task.status() {
                    task.progress.status = TaskStatus::Pending(next.clone());
                }
            });
        }
    }

    fn start_task(&mut self, at: TaskKey) {
        let TaskStatus::Pending(mut next) = self.task(at).status().clone() else { return };
        let stand_in = self.choose_stand_in(at, &mut next);
        let (task, flow) = (self.task(at), self.piece.flow());
        let attempt = Attempt {
            model_chosen: task.progress.chosen_model.is_some(),
            ..Attempt::new(task.agent(flow), task.model(flow), self.now.wall)
        };
        if task.is_in_review() && !next.same_attempt {
            self.begin_review(at);
        }
        self.piece.update(at, |task| {
            task.progress.status = TaskStatus::Working { spawned: false };
            if next.same_attempt || task.is_in_review() {
                task.with_attempt(|attempt| attempt.reopen(self.now.wall));
            } else {
                task.attempts.push(attempt);
            }
            stand_in.iter().for_each(|stand_in| task.give_to(stand_in.clone()));
        });
        stand_in.into_iter().for_each(|it| self.log_and_note(at, Event::StandInStarted(it)));
        self.piece.assign_job(at, Work::Prepare(next));
    }

    fn update_state(&mut self) {
        let state = self.piece.derived_state(&self.providers.holds);
        if state != self.piece.record.state {
            self.piece.edit().state = state;
            self.log_state(state);
        }
        let goes_on = matches!(state, PieceState::Checkpoint | PieceState::Review)
            && !self.piece.is_stopped_at_checkpoint()
            && self.piece.is_moving(&self.providers.holds);
        if goes_on != self.piece.record.goes_on {
            self.piece.edit().goes_on = goes_on;
        }
        self.set_base_check_deadline();
        self.remove_checkout_when_finished();
        let at_rest = self.piece.is_at_rest();
        if at_rest != self.piece.record.rested_at.is_some() {
            self.piece.edit().rested_at = at_rest.then_some(self.now.wall);
        }
    }

    fn log_state(&mut self, state: PieceState) {
        self.log(match state {
            PieceState::Draft | PieceState::Running => Event::PieceRunning,
            PieceState::Paused => Event::PiecePaused,
            // The checkpoint was logged when it was raised.
            PieceState::Checkpoint => return,
            PieceState::Halted => Event::PieceHalted,
            PieceState::Review => Event::PieceReview,
            PieceState::Done => Event::PieceDone,
        });
    }
}
