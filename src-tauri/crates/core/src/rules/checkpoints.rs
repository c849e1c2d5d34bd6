//! Checkpoints: raising them, what waits meanwhile, and passing them.

use jiff::tz::TimeZone;

use super::Transition;
use crate::piece::Piece;
use crate::{
    Approver, Checkpoint, Code, Deadline, Event, PieceAction, PieceState, Refusal, SprintPhase,
    Trigger, counted,
};

impl Piece {
    /// The most urgent open checkpoint.
    pub fn checkpoint(&self) -> Option<&Checkpoint> {
        self.record.lifecycle.checkpoints.first()
    }

    /// Whether a pause, a checkpoint or the wait for its turn keeps tasks from starting.
    pub(crate) fn is_held_back(&self) -> bool {
        self.is_paused() || self.is_stopped_at_checkpoint() || self.is_queued()
    }

    pub(super) fn is_stopped_at_checkpoint(&self) -> bool {
        self.record.lifecycle.checkpoints.iter().any(|open| open.trigger.stops_starts())
    }

    /// The step that passes the most urgent checkpoint. `resume` takes it too.
    pub fn checkpoint_action(&self) -> Option<PieceAction> {
        Some(match self.checkpoint()?.trigger {
            Trigger::PlanningComplete => PieceAction::ApprovePlan,
            Trigger::SprintComplete => PieceAction::CompleteSprint,
            Trigger::ManyToOneReady => PieceAction::OpenNextPhase,
            Trigger::CircuitBreaker | Trigger::Deadline | Trigger::Manual => PieceAction::Proceed,
        })
    }

    /// The label of the button for [`Self::checkpoint_action`].
    pub fn checkpoint_button(&self) -> Option<&'static str> {
        Some(match self.checkpoint()?.trigger {
            Trigger::PlanningComplete => "Approve Plan",
            Trigger::SprintComplete => "Complete Sprint (1 of 2)",
            Trigger::ManyToOneReady => "Open Integrate (2 of 2)",
            Trigger::CircuitBreaker => "Acknowledge and Resume",
            _ if self.checkpoint_leads_to_review() => "Continue to Review",
            _ if self.would_complete_sprint() => "Complete Sprint (1 of 2)",
            _ => "Resume",
        })
    }

    /// Whether passing the checkpoint leads to Review, in which case no second button offers that.
    pub fn checkpoint_leads_to_review(&self) -> bool {
        let trigger = self.checkpoint().map(|checkpoint| checkpoint.trigger);
        matches!(trigger, Some(Trigger::Deadline | Trigger::Manual)) && self.has_no_work_left()
    }

    fn would_complete_sprint(&self) -> bool {
        let lifecycle = &self.record.lifecycle;
        self.is_settled()
            && self.planning().open_plan().is_none()
            && lifecycle.has_open_sprint()
            && self.next_phase() == Some(SprintPhase::Integrate)
    }

    /// The sentence that says why the piece waits at this checkpoint, and what is held up.
    pub fn checkpoint_reason(&self, trigger: Trigger) -> String {
        let lifecycle = &self.record.lifecycle;
        match trigger {
            Trigger::CircuitBreaker => {
                let causes = lifecycle.tripped.iter().map(|signature| signature.pattern);
                let causes = causes.map(|pattern| {
                    format!("{}, which points to {}.", pattern.label(), pattern.points_to())
                });
                let causes = causes.collect::<Vec<_>>().join(" ");
                format!("{causes} Nothing starts until you resume.")
            }
            Trigger::Deadline | Trigger::Manual => "Nothing starts until you resume.".into(),
            Trigger::PlanningComplete => {
                let count = self.planning().open_plan().map_or(0, |plan| plan.tasks.len());
                format!("It proposes {}. None is made until you approve.", counted(count, "task"))
            }
            Trigger::SprintComplete => {
                let (done, total) = (self.index.done, counted(self.tasks().len(), "task"));
                format!("{done} of {total} done. Look it over, then complete the sprint.")
            }
            Trigger::ManyToOneReady => {
                "All the built tasks are in. One agent is to check them together.".into()
            }
        }
    }
}

impl Transition<'_> {
    pub(super) fn raise_checkpoint(&mut self, trigger: Trigger) {
        if self.piece.record.lifecycle.waits_at(trigger) {
            return;
        }
        let open = &mut self.piece.edit().lifecycle.checkpoints;
        open.push(Checkpoint { trigger, at: self.now.wall });
        open.sort_by_key(|checkpoint| checkpoint.trigger);
        self.log(match trigger {
            Trigger::CircuitBreaker => Event::BreakerTripped,
            _ => Event::CheckpointReached(trigger),
        });
    }

    pub(super) fn lift_checkpoints(&mut self, lifts: impl Fn(Trigger) -> bool) {
        let lifecycle = &self.piece.record.lifecycle;
        if lifecycle.waits_at(Trigger::CircuitBreaker) && lifts(Trigger::CircuitBreaker) {
            self.acknowledge_evidence();
        }
        if self.piece.record.lifecycle.checkpoints.iter().any(|open| lifts(open.trigger)) {
            self.piece.edit().lifecycle.checkpoints.retain(|open| !lifts(open.trigger));
        }
    }

    pub(super) fn hold_at_checkpoint(&mut self) -> Result<(), Refusal> {
        if self.piece.is_finished() {
            let message = format!("The piece `{}` has no work left.", self.piece.record.name);
            return Err(Refusal::new(Code::NotOffered, message).hint("Review it instead."));
        }
        self.raise_checkpoint(Trigger::Manual);
        Ok(())
    }

    /// Refuses a step that is not the current one, so that a double press passes only one
    /// checkpoint.
    pub(super) fn check_step(&self, step: PieceAction) -> Result<(), Refusal> {
        if self.piece.checkpoint_action() == Some(step) && !self.piece.is_paused() {
            return Ok(());
        }
        let name = &self.piece.record.name;
        let message = format!("The piece `{name}` does not wait for that step now.");
        Err(Refusal::new(Code::StaleView, message).hint("Look at it again, and choose anew."))
    }

    pub(super) fn pass_checkpoint(&mut self, by: Approver) {
        let Some(trigger) = self.piece.checkpoint().map(|open| open.trigger) else { return };
        if trigger != Trigger::PlanningComplete {
            self.log(Event::CheckpointPassed { trigger, by });
        }
        let completes = self.piece.would_complete_sprint();
        // One press passes every checkpoint that interrupts the piece.
        self.lift_checkpoints(|open| {
            open == trigger || (open.interrupts() && trigger.interrupts())
        });
        match trigger {
            Trigger::PlanningComplete => self.approve_plan(by),
            Trigger::ManyToOneReady => self.open_integration(),
            _ if completes => {
                self.lift_checkpoints(|open| open == Trigger::SprintComplete);
                self.complete_sprint();
            }
            _ => {}
        }
    }

    /// Passes a checkpoint if `auto_resume` allows it, and returns whether it did.
    pub(super) fn pass_checkpoint_unattended(&mut self) -> bool {
        let piece = &*self.piece;
        let passes = piece.flow().auto_resume
            && !piece.is_paused()
            && !piece.record.stopped
            && piece.checkpoint().is_some_and(|open| !open.trigger.interrupts())
            && !piece.awaits_first_look();
        if passes {
            self.pass_checkpoint(Approver::AutoResume);
        }
        passes
    }

    /// Raises the deadline's checkpoint when it is due. A deadline that passes while the piece is
    /// at rest is dropped, because only a person can restart the piece anyway.
    pub(super) fn watch_deadline(&mut self, zone: &TimeZone) {
        // A deadline counts from the moment when a queued piece really starts.
        let setting = self.piece.flow().deadline.clone().filter(|_| !self.piece.is_queued());
        let now = self.now.wall;
        let known = self.piece.record.lifecycle.deadline.as_ref();
        if known.map(|deadline| &deadline.setting) != setting.as_ref() {
            self.piece.edit().lifecycle.deadline =
                setting.map(|setting| Deadline { at: now.next(&setting, zone), setting });
        }
        let record = &self.piece.record;
        if record.lifecycle.deadline.as_ref().and_then(|it| it.at).is_some_and(|at| at <= now) {
            let is_going = record.state == PieceState::Running || record.goes_on;
            self.piece.edit().lifecycle.deadline.iter_mut().for_each(|deadline| deadline.at = None);
            if is_going && !self.piece.has_no_work_left() {
                self.raise_checkpoint(Trigger::Deadline);
            }
        }
    }
}
