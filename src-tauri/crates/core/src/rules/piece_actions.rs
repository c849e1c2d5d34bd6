//! A person's actions on a whole piece.

use std::collections::BTreeSet;

use super::Transition;
use crate::flow::Agent;
use crate::flow::Resolved;
use crate::input::PieceCommand;
use crate::job::AfterStop;
use crate::piece::{Pause, Piece, Start};
use crate::task::{Fate, TaskStatus};
use crate::{Approver, Code, Event, PieceState, PlanState, Refusal, TaskKey};

impl Piece {
    pub fn check_startable(&self) -> Result<(), Refusal> {
        if self.record.start.is_none() {
            return Ok(());
        }
        Err(Refusal::new(
            Code::NotOffered,
            format!("The piece `{}` has been started already.", self.record.name),
        )
        .hint("Resume it if it is paused, or act on its tasks."))
    }

    pub(super) fn draft_refusal(&self) -> Refusal {
        Refusal::new(Code::NotOffered, format!("The piece `{}` is a draft.", self.record.name))
            .hint("Start it first.")
    }
}

impl Transition<'_> {
    pub(crate) fn start(
        &mut self,
        settings: Resolved,
        branch: String,
        base_name: String,
        base_commit: String,
    ) -> Result<(), Refusal> {
        self.piece.check_startable()?;
        self.settings_on_resume = Some(settings);
        self.activate_piece();
        self.piece.edit().branch = branch;
        let record = self.piece.edit();
        record.start = Some(Start { at: self.now.wall, base_name, base_commit });
        record.state = PieceState::Running;
        if !self.piece.is_queued() {
            self.begin_work();
        }
        self.open_first_sprint();
        if let Some(agent) = self.piece.uncounted_agent(self.piece.flow()) {
            self.log(Event::CapUncounted(agent));
        }
        Ok(())
    }

    pub(crate) fn steer(&mut self, command: PieceCommand) -> Result<(), Refusal> {
        if self.piece.record.start.is_none() {
            return Err(self.piece.draft_refusal());
        }
        match command {
            PieceCommand::RetryAllFailed => self.retry_all_failed(None, None)?,
            PieceCommand::Advance => self.advance(),
            PieceCommand::Pause | PieceCommand::Drain if self.piece.is_disk_full() => {}
            PieceCommand::Pause
                if self.piece.is_paused() && self.piece.record.missing.is_none() => {}
            PieceCommand::Pause => self.piece.edit().pause = Some(Pause::Operator),
            PieceCommand::Drain if self.piece.record.pause == Some(Pause::Drain) => {}
            PieceCommand::Drain => {
                self.log(Event::PieceDraining);
                self.piece.edit().pause = Some(Pause::Drain);
            }
            PieceCommand::Resume => self.resume()?,
            PieceCommand::Pass(step) => {
                self.check_step(step)?;
                self.resume()?;
            }
            PieceCommand::CheckAgain => {
                self.refresh_settings();
                self.probe_holds();
                self.check_again();
            }
            PieceCommand::Checkpoint => self.hold_at_checkpoint()?,
            PieceCommand::AskForVerdict => {
                self.piece.check_reviewed("judged")?;
                if self.piece.may_ask_for_verdict() {
                    self.refresh_settings();
                    self.ask_for_verdict();
                }
            }
            PieceCommand::Close => self.close()?,
            PieceCommand::Stop => self.stop_all(),
            PieceCommand::ForceQuit => {
                self.stop_all();
                self.kill_gate();
                self.piece.index.busy.clone().into_iter().for_each(|at| self.force_quit(at));
            }
        }
        Ok(())
    }

    pub(crate) fn retry_all_failed(
        &mut self,
        agent: Option<Agent>,
        model: Option<String>,
    ) -> Result<(), Refusal> {
        if self.piece.is_closed() {
            return Err(self.piece.closed_refusal());
        }
        if self.piece.index.failed.is_empty() {
            return Err(Refusal::new(
                Code::NotOffered,
                format!("No task of `{}` has failed.", self.piece.record.name),
            )
            .hint("Retry a stopped, blocked or skipped task by its name."));
        }
        for at in self.piece.index.failed.clone() {
            if self.task(at).spec.command.is_none() {
                self.choose_agent_and_model(at, agent, model.clone());
            }
            self.retry(at, false);
        }
        Ok(())
    }

    fn resume(&mut self) -> Result<(), Refusal> {
        self.check_budget_left()?;
        // Resuming must not open a sprint that Continue to Review left out.
        let cut_short = self.piece.record.lifecycle.cut_short;
        self.activate_piece();
        self.piece.edit().lifecycle.cut_short = cut_short;
        if !self.piece.is_paused() {
            self.pass_checkpoint(Approver::Person);
        }
        self.lift_pause();
        for at in self.piece.index.unstarted.clone() {
            if let TaskStatus::Stopped { unstarted: Some(next) } = self.task(at).status().clone() {
                self.set_status(at, TaskStatus::Pending(next));
            }
        }
        self.land_again();
        self.probe_holds();
        self.check_again();
        Ok(())
    }

    fn lift_pause(&mut self) {
        self.piece.edit().missing.iter_mut().for_each(|missing| missing.other_pause = None);
        if self.piece.edit().pause.take().is_some() {
            self.piece.journal.takes_environment = true;
            self.resume_deferred_seals();
        }
    }

    /// Stops the piece. A task that waits for its needs is stopped later, when it becomes ready.
    fn stop_all(&mut self) {
        self.piece.edit().stopped = true;
        self.stop_checks();
        self.stop_final_check();
        let index = &self.piece.index;
        let timed = index.timers.iter().map(|timer| &timer.1).chain(&index.awaiting_green);
        let stopping: BTreeSet<_> =
            index.active.iter().chain(&index.busy).chain(timed).copied().collect();
        for at in stopping {
            self.stop_side_job(at);
            match self.task(at).status() {
                TaskStatus::Pending(_) | TaskStatus::Backoff { .. } => self.stop_before_turn(at),
                TaskStatus::Working { .. }
                | TaskStatus::Landing { .. }
                | TaskStatus::AwaitingGreen { .. } => self.stop(at, AfterStop::Stopped),
                _ => {}
            }
        }
    }

    /// Stops each task of a stopped piece that becomes ready later, as through a last landing, a
    /// merge by hand or another piece's probe.
    pub(super) fn keep_stopped(&mut self) {
        if self.piece.record.stopped {
            let ready = self.piece.index.ready.values().flatten().copied();
            let ready: BTreeSet<_> = ready.filter(|at| *at != TaskKey::Verdict).collect();
            ready.into_iter().for_each(|at| self.stop_before_turn(at));
        }
    }

    fn stop_before_turn(&mut self, at: TaskKey) {
        match self.task(at).status().clone() {
            TaskStatus::Pending(next)
                if self.task(at).attempts.is_empty() && at != TaskKey::Verdict =>
            {
                self.set_status(at, TaskStatus::Stopped { unstarted: Some(next) })
            }
            _ => self.apply_stop(at, AfterStop::Stopped),
        }
    }

    fn stop_side_job(&mut self, at: TaskKey) {
        if self.task(at).progress.job.as_ref().is_some_and(|job| job.work.is_side_job()) {
            self.stop(at, AfterStop::Stopped);
        }
    }

    fn advance(&mut self) {
        if self.piece.is_finished() {
            return;
        }
        self.log(Event::PieceAdvanced);
        self.skip_remaining_work();
    }

    /// Stops what is live, and leaves out whatever is unfinished or only planned.
    pub(super) fn skip_remaining_work(&mut self) {
        self.close_plan(PlanState::Dropped, None);
        self.lift_checkpoints(|_| true);
        let record = self.piece.edit();
        (record.pause, record.turn) = (None, None);
        (record.stopped, record.lifecycle.cut_short) = (true, true);
        let planning = self.piece.edit_planning();
        if !std::mem::take(&mut planning.backlog).is_empty()
            && let Some(plan) =
                planning.plans.iter_mut().rfind(|it| it.state == PlanState::Approved)
        {
            plan.state = PlanState::Dropped;
        }
        self.stop_base_check();
        self.piece.edit().gating.tip_is_due = false;
        self.give_up_all_missing();
        for at in self.piece.keys() {
            self.stop_side_job(at);
            match self.task(at).status().clone() {
                TaskStatus::Done { .. } | TaskStatus::Skipped { .. } => {}
                TaskStatus::Failed { failure, .. } => {
                    self.set_status(at, TaskStatus::failed(failure, Fate::PassedOver))
                }
                TaskStatus::Working { .. } | TaskStatus::Landing { .. } => {
                    self.stop(at, AfterStop::Skipped)
                }
                status => self.skip(
                    at,
                    matches!(status, TaskStatus::Pending(_))
                        && self.piece.index.has_unmet_needs(at),
                ),
            }
        }
    }
}
