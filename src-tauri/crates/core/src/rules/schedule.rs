//! What starts next, and what state a piece is in. This runs after every input.

use super::{Turn, counted, touches};
use crate::attempt::Attempt;
use crate::flow::Agent;
use crate::input::Now;
use crate::job::Work;
use crate::piece::{Pause, Piece};
use crate::provider::Holds;
use crate::task::Phase;
use crate::transcript::Level;
use crate::{PieceState, World};

impl World {
    pub(crate) fn schedule(&mut self, now: Now) {
        self.providers.ease_throttles(now.wall, self.max_agents);
        let zone = self.zone.clone();
        self.each_started(now, |turn| {
            turn.end_due_waits();
            turn.free_caught_tasks();
            turn.watch_deadline(&zone);
            turn.follow_missing_work();
            turn.follow_repairer();
            turn.move_on();
            turn.follow_final_check();
            turn.follow_verdict();
            turn.enforce_breaker();
            turn.keep_stopped();
            turn.enforce_budget();
            turn.drop_stuck_probes();
            turn.give_up_late_base_check();
            turn.follow_run();
            turn.land_ungated();
            turn.ask_for_turn();
        });
        self.share_gates(now);
        self.each_started(now, |turn| turn.send_due_probes());
        self.fill_slots(now);
        self.each_started(now, |turn| turn.settle());
    }

    fn each_started(&mut self, now: Now, rule: impl Fn(&mut Turn)) {
        for piece in self.pieces.values_mut().filter(|piece| piece.record.start.is_some()) {
            rule(&mut Turn::new(piece, &mut self.providers, now, self.max_agents));
        }
    }

    /// Each free slot goes to the piece that has the fewest, so that none starves another.
    fn fill_slots(&mut self, now: Now) {
        let working: usize = self.pieces.values().map(|piece| piece.index.working).sum();
        for _ in working..self.max_agents {
            let throttled = self.throttled();
            let holds = &self.providers.holds;
            let candidates = self
                .pieces
                .values_mut()
                .filter_map(|piece| Some((piece.next_start(holds, &throttled)?, piece)));
            let Some((at, piece)) = candidates.min_by_key(|(_, piece)| piece.index.working) else {
                return;
            };
            Turn::new(piece, &mut self.providers, now, self.max_agents).begin(at);
        }
    }

    /// The providers that have as many agents at work as their governor allows.
    pub(super) fn throttled(&self) -> Vec<Agent> {
        let working = |agent: Agent| {
            self.pieces
                .values()
                .filter_map(|piece| piece.index.working_for.get(&Some(agent)))
                .sum::<usize>()
        };
        let is_full = |agent: &Agent| {
            self.providers
                .concurrency(*agent)
                .is_some_and(|limit| working(*agent) >= limit as usize)
        };
        self.providers.climates.keys().copied().filter(is_full).collect()
    }
}

impl Piece {
    fn next_start(&self, holds: &Holds, throttled: &[Agent]) -> Option<usize> {
        let has_slot = self.index.working < self.flow().parallel as usize;
        if self.record.start.is_none() || !has_slot {
            return None;
        }
        let is_free = |at: &usize| {
            let agent = self.tasks()[*at].agent(self.flow());
            self.index.is_ready(*at)
                && self.may_start(*at)
                && self.hold_on(*at, holds).is_none()
                && agent.is_none_or(|agent| !throttled.contains(&agent))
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
        let open_lanes = self
            .index
            .ready
            .iter()
            .filter(|(agent, _)| agent.is_none_or(|agent| !throttled.contains(&agent)));
        let fits = |at: &usize| self.rival(*at).is_none();
        let first_of_lane = open_lanes.filter_map(|(agent, lane)| {
            match agent.and_then(|agent| holds.get(&agent)) {
                Some(hold) => hold.probe_in(self).filter(|at| lane.contains(at) && fits(at)),
                None => lane.iter().copied().find(fits),
            }
        });
        first_of_lane.min()
    }

    /// One at a time means that each task builds on the work of the one before.
    pub(super) fn waits_for_landing(&self) -> bool {
        self.flow().parallel == 1 && !self.index.active.is_empty()
    }

    /// No pause or checkpoint is in its way. A drain lets running tasks land, and so be reviewed.
    pub fn may_start(&self, at: usize) -> bool {
        let drains = || {
            self.record.pause == Some(Pause::Drain)
                && !self.is_stopped_at_checkpoint()
                && !self.has_spent_its_cap()
        };
        let restores = || self.is_restorer(at) && !self.is_disk_full() && !self.has_spent_its_cap();
        !self.is_held_back() || (self.tasks()[at].is_in_review() && drains()) || restores()
    }

    /// Some ready task will start without a person's help.
    fn can_start(&self, holds: &Holds) -> bool {
        let will_open = |agent: &Option<Agent>| {
            agent
                .and_then(|agent| holds.get(&agent))
                .is_none_or(|hold| hold.until.is_some() || hold.probe.is_some())
        };
        self.index.ready.iter().any(|(agent, lane)| !lane.is_empty() && will_open(agent))
    }

    /// A task under way whose `touches` overlap this one's.
    pub(super) fn rival(&self, at: usize) -> Option<usize> {
        let globs = |at: usize| &self.tasks()[at].spec.touches;
        if globs(at).is_empty() || self.tasks()[at].is_in_review() {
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
            |at: &usize| self.may_start(*at) && self.hold_on(*at, holds).is_none();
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
            None if self.awaits_final_check() && !self.record.course.cut_short => {
                PieceState::Running
            }
            None if self.record.course.conclusion.is_some() => PieceState::Done,
            None => PieceState::Review,
        }
    }
}

impl Turn<'_> {
    fn end_due_waits(&mut self) {
        while let Some(&(_, at)) =
            self.piece.index.timers.first().filter(|timer| timer.0 <= self.now.wall)
        {
            self.piece.update(at, |task| {
                if let Phase::Backoff { next, .. } = task.phase() {
                    task.progress.phase = Phase::Pending(next.clone());
                }
            });
        }
    }

    fn begin(&mut self, at: usize) {
        let (task, flow) = (self.task(at), self.piece.flow());
        let Phase::Pending(next) = task.phase().clone() else { return };
        let attempt = Attempt {
            model_chosen: task.progress.chosen_model.is_some(),
            ..Attempt::new(task.agent(flow), task.model(flow), self.now.wall)
        };
        if task.is_in_review() && !next.same_attempt {
            self.begin_review(at);
        }
        self.piece.update(at, |task| {
            task.progress.phase = Phase::Working { spawned: false };
            if next.same_attempt || task.is_in_review() {
                task.with_attempt(|attempt| attempt.reopen(self.now.wall));
            } else {
                task.attempts.push(attempt);
            }
        });
        self.piece.assign(at, Work::Prepare(next));
    }

    fn settle(&mut self) {
        let state = self.piece.derived_state(&self.providers.holds);
        if state != self.piece.record.state {
            self.piece.edit().state = state;
            self.announce_state(state);
        }
        let goes_on = matches!(state, PieceState::Checkpoint | PieceState::Review)
            && !self.piece.is_stopped_at_checkpoint()
            && self.piece.is_moving(&self.providers.holds);
        if goes_on != self.piece.record.goes_on {
            self.piece.edit().goes_on = goes_on;
        }
        self.bound_base_check();
        self.remove_checkout_when_finished();
        let at_rest = self.piece.is_at_rest();
        if at_rest != self.piece.record.rested_at.is_some() {
            self.piece.edit().rested_at = at_rest.then_some(self.now.wall);
        }
    }

    fn announce_state(&mut self, state: PieceState) {
        let index = &self.piece.index;
        let (kind, level, text) = match state {
            PieceState::Draft | PieceState::Running => {
                ("piece_running", Level::Info, "Running.".to_owned())
            }
            PieceState::Paused => {
                let pause = self.piece.record.pause.as_ref().unwrap_or(&Pause::Operator);
                let level = if matches!(pause, Pause::Operator | Pause::Drain) {
                    Level::Info
                } else {
                    Level::Error
                };
                ("piece_paused", level, pause.reason())
            }
            // Raising it has said why.
            PieceState::Checkpoint => return,
            PieceState::Done => ("piece_done", Level::Success, "Done.".to_owned()),
            PieceState::Halted if index.needs_you == 0 => {
                ("piece_halted", Level::Warning, "Halted: what is left cannot start.".to_owned())
            }
            PieceState::Halted => (
                "piece_halted",
                Level::Warning,
                format!(
                    "Halted, with {} for you to settle.",
                    counted(self.piece.tasks_needing_you(), "task")
                ),
            ),
            PieceState::Review => {
                let level =
                    if self.piece.has_succeeded() { Level::Success } else { Level::Warning };
                ("piece_review", level, format!("Ready for review: {}", self.piece.outcome()))
            }
        };
        self.piece.tell(None, kind, level, text);
    }
}
