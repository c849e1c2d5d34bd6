//! What starts next, and what state a piece is in. This runs after every input.

use std::time::Duration;

use super::{Turn, counted, touches};
use crate::hold::Holds;
use crate::input::Now;
use crate::job::{AfterStop, Work};
use crate::piece::Piece;
use crate::task::{Attempt, Phase};
use crate::transcript::Level;
use crate::{PieceState, World};

/// How long the base check may outlast the rest of its piece. It must hold nothing up.
const BASE_CHECK_GRACE: Duration = Duration::from_secs(5);

impl World {
    pub(crate) fn schedule(&mut self, now: Now) {
        self.each_started(now, |turn| {
            turn.end_due_waits();
            turn.follow_holds();
            turn.land_next();
        });
        self.fill_slots(now);
        self.each_started(now, |turn| turn.settle());
    }

    fn each_started(&mut self, now: Now, rule: impl Fn(&mut Turn)) {
        for piece in self.pieces.values_mut().filter(|piece| piece.record.start.is_some()) {
            rule(&mut Turn { piece, holds: &mut self.holds, now, settings_on_resume: None });
        }
    }

    /// Each free slot goes to the piece that has the fewest, so that none starves another.
    fn fill_slots(&mut self, now: Now) {
        let working: usize = self.pieces.values().map(|piece| piece.index.working).sum();
        for _ in working..self.max_agents {
            let candidates = self
                .pieces
                .values_mut()
                .filter_map(|piece| Some((piece.next_start(&self.holds)?, piece)));
            let Some((at, piece)) = candidates.min_by_key(|(_, piece)| piece.index.working) else {
                return;
            };
            Turn { piece, holds: &mut self.holds, now, settings_on_resume: None }.begin(at);
        }
    }
}

impl Piece {
    fn next_start(&self, holds: &Holds) -> Option<usize> {
        let has_slot = self.index.working < self.flow().parallel as usize;
        if self.record.start.is_none() || self.record.paused || !has_slot {
            return None;
        }
        self.first_ready(holds, |at| self.rival(at).is_none())
    }

    /// The first ready task in file order that no hold keeps back.
    fn first_ready(&self, holds: &Holds, fits: impl Fn(usize) -> bool) -> Option<usize> {
        let first_of_lane = self.index.ready.iter().filter_map(|(agent, lane)| {
            match agent.and_then(|agent| holds.get(&agent)) {
                Some(hold) => hold.probe_in(self).filter(|at| lane.contains(at) && fits(*at)),
                None => lane.iter().copied().find(|at| fits(*at)),
            }
        });
        first_of_lane.min()
    }

    /// A task under way whose `touches` overlap this one's.
    pub(super) fn rival(&self, at: usize) -> Option<usize> {
        let globs = |at: usize| &self.tasks()[at].spec.touches;
        self.index.active.iter().copied().find(|other| touches::overlap(globs(at), globs(*other)))
    }

    fn derived_state(&self, holds: &Holds) -> PieceState {
        let index = &self.index;
        if self.record.paused {
            PieceState::Paused
        } else if !index.active.is_empty()
            || !index.timers.is_empty()
            || self.first_ready(holds, |_| true).is_some()
        {
            PieceState::Running
        } else if index.settled < self.tasks().len() {
            PieceState::Halted
        } else {
            PieceState::Review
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
        let attempt = Attempt::new(task.agent(flow), task.model(flow), self.now.wall);
        self.piece.update(at, |task| {
            task.progress.phase = Phase::Working { spawned: false };
            if next.same_attempt {
                task.with_attempt(|attempt| (attempt.ended_at, attempt.failure) = (None, None));
            } else {
                task.attempts.push(attempt);
            }
        });
        self.piece.assign(at, Work::Prepare(next));
    }

    fn settle(&mut self) {
        let state = self.piece.derived_state(self.holds);
        if state != self.piece.record.state {
            self.piece.edit().state = state;
            self.announce_state(state);
        }
        self.bound_base_check();
        let at_rest = self.piece.is_at_rest();
        if at_rest != self.piece.record.rested_at.is_some() {
            self.piece.edit().rested_at = at_rest.then_some(self.now.wall);
        }
    }

    fn announce_state(&mut self, state: PieceState) {
        let (index, total) = (&self.piece.index, self.piece.tasks().len());
        let (kind, level, text) = match state {
            PieceState::Draft | PieceState::Running => {
                ("piece_running", Level::Info, "Running.".to_owned())
            }
            PieceState::Paused => {
                ("piece_paused", Level::Info, "Paused. Nothing new starts.".to_owned())
            }
            PieceState::Halted if index.needs_you == 0 => {
                ("piece_halted", Level::Warning, "Halted: what is left cannot start.".to_owned())
            }
            PieceState::Halted => (
                "piece_halted",
                Level::Warning,
                format!("Halted, with {} for you to settle.", counted(index.needs_you, "task")),
            ),
            PieceState::Review => {
                let level = if index.done == total { Level::Success } else { Level::Warning };
                (
                    "piece_review",
                    level,
                    format!("Ready for review: {} of {} done.", index.done, counted(total, "task")),
                )
            }
        };
        self.piece.tell(None, kind, level, text);
    }

    fn bound_base_check(&mut self) {
        let record = &self.piece.record;
        let outlasts = record.base_job.as_ref().is_some_and(|job| job.stop.is_none())
            && record.state != PieceState::Running
            && self.piece.index.busy.is_empty();
        match record.base_deadline {
            None if outlasts => {
                self.piece.edit().base_deadline = Some(self.now.wall.plus(BASE_CHECK_GRACE))
            }
            Some(_) if !outlasts => self.piece.edit().base_deadline = None,
            Some(deadline) if deadline <= self.now.wall => self.stop_base_check(),
            _ => {}
        }
    }

    pub(super) fn stop_base_check(&mut self) {
        let record = self.piece.edit();
        record.base_deadline = None;
        if let Some(job) = &mut record.base_job {
            job.stop = Some(AfterStop::Stopped);
        }
    }
}
