//! A person's actions on one task.

use super::Transition;
use crate::flow::Agent;
use crate::job::{AfterStop, Work};
use crate::task::{LandedBy, Next, TaskStatus};
use crate::{Action, Code, Cue, Event, FailureKind, Refusal, TaskCommand, TaskKey};

impl Transition<'_> {
    pub(crate) fn act(
        &mut self,
        id: &str,
        command: TaskCommand,
        seen: Option<u32>,
    ) -> Result<(), Refusal> {
        let at = self.piece.find(id)?;
        self.check_action(at, &command, seen)?;
        match command {
            TaskCommand::Continue { message } => self.continue_task(at, non_blank(message)),
            TaskCommand::Retry { fresh, agent, model } => {
                if fresh {
                    self.piece.update(at, |task| task.progress.leave_review());
                }
                self.choose_agent_and_model(at, agent, model);
                self.retry(at, fresh);
            }
            TaskCommand::TryAgain => {
                self.log_task(at, Event::TaskReset);
                self.piece.update_attempt(at, |attempt| attempt.failure = None);
                self.set_status(at, TaskStatus::Stopped { unstarted: None });
                self.revive_dependents(at);
            }
            TaskCommand::Skip => {
                if self.piece.may_give_up(at) {
                    self.give_up_missing(at);
                }
                self.skip(at, false);
                if self.task(at).is_done() {
                    return Ok(());
                }
                for dependent in self.piece.dependents_to_skip(at) {
                    self.skip(dependent, !self.task(dependent).is_stopped());
                }
            }
            TaskCommand::Complete => {
                self.log_task(at, Event::TaskAccepted);
                self.resume_landing(at, LandedBy::Hand);
            }
            TaskCommand::Land => {
                self.log_and_note(at, Event::TaskHandedBack);
                self.resume_landing(at, LandedBy::Operator);
                self.revive_dependents(at);
            }
            TaskCommand::Again => {
                self.log_task(at, Event::TaskAgain);
                self.restart_task(at, Next::attempt(Cue::Again));
            }
            TaskCommand::Stop => self.stop(at, AfterStop::Stopped),
            TaskCommand::ForceQuit => self.force_quit(at),
            TaskCommand::TakeOver if self.task(at).is_stopped() => {}
            TaskCommand::TakeOver => {
                self.stop(at, AfterStop::Stopped);
                self.revive_dependents(at);
            }
            TaskCommand::Nudge { text } => self.nudge(at, text),
            TaskCommand::WrapUp => self.wrap_up(at, "The operator asked for it.".into(), true),
            TaskCommand::Unblock { message, rebase } => {
                self.unblock(at, non_blank(message), rebase)
            }
            TaskCommand::Approve => self.approve(at),
            TaskCommand::Ack => {
                self.log_task(at, Event::TaskAcknowledged);
                self.piece.update(at, |task| {
                    if let TaskStatus::Blocked(block) = &mut task.progress.status {
                        block.acknowledged = true;
                    }
                });
            }
            // A task with no work and no failure has nothing to recover.
            TaskCommand::Recover
                if !self.task(at).progress.has_work() && self.task(at).failure().is_none() => {}
            TaskCommand::Recover => self.begin_side_job(at, Work::Recover),
            TaskCommand::Diagnose => {
                self.refresh_settings();
                self.begin_side_job(at, Work::Diagnose);
            }
        }
        Ok(())
    }

    fn check_action(
        &self,
        at: TaskKey,
        command: &TaskCommand,
        seen: Option<u32>,
    ) -> Result<(), Refusal> {
        let (task, action) = (self.task(at), command.action());
        let id = &task.spec.id;
        // A stop or a nudge applies even if the task has changed since the person looked.
        if !matches!(action, Action::Stop | Action::ForceQuit | Action::Nudge)
            && seen.is_some_and(|seen| seen != task.progress.revision)
        {
            return Err(Refusal::new(
                Code::StaleView,
                format!("Task `{id}` has changed since you looked, so nothing was done."),
            )
            .hint("Look at it again, and choose anew."));
        }
        if matches!(command, TaskCommand::Nudge { text } if text.trim().is_empty()) {
            return Err(Refusal::new(Code::BadUsage, "The nudge is empty.")
                .hint("Say what the agent should know."));
        }
        let held = self.piece.hold_on_diagnosis(at, &self.providers.holds);
        if let Some((provider, hold)) = held.filter(|_| action == Action::Diagnose) {
            return Err(Refusal::new(
                Code::AgentUnavailable,
                format!("{}, so no agent can diagnose this.", hold.title(provider)),
            )
            .hint("Resolve that first."));
        }
        let addresses_agent = match command {
            TaskCommand::Continue { message } => message.is_some(),
            TaskCommand::Retry { agent, model, .. } => agent.is_some() || model.is_some(),
            _ => false,
        };
        let holds = &self.providers.holds;
        let moves =
            action == Action::Retry && addresses_agent && self.piece.offers_other_agent(at, holds);
        if !moves && !self.piece.accepts(at, action, holds) {
            return Err(self.piece.not_offered(at, action, holds));
        }
        if addresses_agent && task.spec.command.is_some() {
            return Err(Refusal::new(
                Code::BadUsage,
                format!("Task `{id}` is a shell command: it has no agent, model or conversation."),
            )
            .hint("Leave that option out."));
        }
        Ok(())
    }

    /// Clears the piece's stop and refreshes its settings, because a person has asked for work.
    pub(super) fn activate_piece(&mut self) {
        let record = self.piece.edit();
        (record.stopped, record.lifecycle.cut_short) = (false, false);
        self.refresh_settings();
    }

    /// Unless the piece is locked, freezes its current settings and takes the client's environment.
    pub(super) fn refresh_settings(&mut self) {
        if let Some(settings) = self.settings_on_resume.take() {
            self.piece.freeze(settings);
            self.piece.journal.takes_environment = true;
        }
    }

    pub(super) fn restart_task(&mut self, at: TaskKey, next: Next) {
        self.piece.update(at, |task| {
            (task.progress.retries, task.progress.moves) = (0, 0);
            task.progress.counters.clear();
            task.progress.last_error = None;
        });
        self.make_pending(at, next);
        self.revive_dependents(at);
    }

    fn make_pending(&mut self, at: TaskKey, next: Next) {
        self.activate_piece();
        self.set_status(at, TaskStatus::Pending(next));
        self.send_probe(at);
    }

    fn continue_task(&mut self, at: TaskKey, message: Option<String>) {
        self.log_task(at, Event::TaskContinued);
        let task = self.task(at);
        let resume = |message| task.next_launch(task.failure().cloned(), message);
        match task.status() {
            // Ending a wait early does not reset the count of retries.
            TaskStatus::Pending(next) | TaskStatus::Backoff { next, .. } => {
                self.make_pending(
                    at,
                    if message.is_some() { resume(message) } else { next.clone() },
                );
            }
            _ => self.restart_task(at, resume(message)),
        }
    }

    pub(super) fn retry(&mut self, at: TaskKey, fresh: bool) {
        self.log_task(at, Event::TaskRetried { fresh });
        let next = self.task(at).next_attempt();
        // After a content filter the same prompt is never sent again, not even from a fresh start.
        let was_filtered = matches!(&next.cue, Cue::Retry { after: Some(after) } if after.is(FailureKind::TurnContentFilter));
        let next =
            Next { fresh, cue: if fresh && !was_filtered { Cue::Begin } else { next.cue }, ..next };
        self.restart_task(at, next);
    }

    /// A plain retry repeats what failed, which may be the reviewer. A choice applies to the task's
    /// own agent, so it ends the review.
    pub(super) fn choose_agent_and_model(
        &mut self,
        at: TaskKey,
        agent: Option<Agent>,
        model: Option<String>,
    ) {
        if agent.is_some() || model.is_some() {
            self.piece.update(at, |task| task.progress.leave_review());
        }
        if let Some(agent) = agent {
            self.log_task(at, Event::AgentChosen(agent));
            let is_other = self.task(at).first_choice(self.piece.flow()).agent != agent;
            self.piece.update(at, |task| {
                task.progress.chosen_agent = Some(agent);
                task.progress.chosen_model.take_if(|_| is_other);
            });
        }
        if let Some(model) = model {
            self.log_task(at, Event::ModelChosen { model: model.clone(), was_advised: false });
            self.piece.update(at, |task| task.progress.chosen_model = Some(model));
        }
    }

    /// Stops the task now, or when its job reports if it has one. Stopping a side job leaves the
    /// task's status as it is.
    pub(super) fn stop(&mut self, at: TaskKey, after: AfterStop) {
        let Some(job) = &self.task(at).progress.job else {
            if !self.defer_stop(at, &after) {
                self.apply_stop(at, after);
            }
            return;
        };
        if !matches!(job.work, Work::Tidy(_))
            && job.stop.as_ref().is_none_or(|earlier| earlier.rank() < after.rank())
        {
            if at != TaskKey::Verdict {
                self.log_task(at, Event::TaskStopping);
            }
            self.piece.update_job(at, |job| job.stop = Some(after));
        }
    }

    pub(super) fn force_quit(&mut self, at: TaskKey) {
        let is_news = self.task(at).progress.job.as_ref().is_some_and(|job| !job.force);
        if self.batch_members().contains(&at) {
            self.kill_gate();
        }
        self.stop(at, AfterStop::Stopped);
        if is_news {
            self.log_task(at, Event::TaskForceQuit);
            self.piece.update_job(at, |job| job.force = true);
        }
    }
}

fn non_blank(message: Option<String>) -> Option<String> {
    message.filter(|text| !text.trim().is_empty())
}
