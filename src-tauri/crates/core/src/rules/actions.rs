//! A person's actions on one task.

use super::Turn;
use crate::flow::Agent;
use crate::job::{AfterStop, Work};
use crate::task::{Next, Phase};
use crate::transcript::Level;
use crate::{Action, Code, Cue, Refusal, TaskCommand};

impl Turn<'_> {
    pub(crate) fn act(
        &mut self,
        id: &str,
        command: TaskCommand,
        seen: Option<u32>,
    ) -> Result<(), Refusal> {
        let at = self.piece.find(id)?;
        self.admit(at, &command, seen)?;
        match command {
            TaskCommand::Continue { message } => {
                self.carry_on(at, message.filter(|text| !text.trim().is_empty()))
            }
            TaskCommand::Retry { fresh, agent, model } => {
                self.choose(at, agent, model);
                self.retry(at, fresh);
            }
            TaskCommand::TryAgain => {
                self.piece.tell(
                    Some(at),
                    "task_reset",
                    Level::Info,
                    "The failure is cleared. Nothing was launched.",
                );
                self.piece.update(at, |task| task.with_attempt(|attempt| attempt.failure = None));
                self.rest(at, Phase::Stopped);
                self.revive_dependents(at);
            }
            TaskCommand::Skip => {
                self.skip(at, false);
                for dependent in self.piece.dependents_to_skip(at) {
                    self.skip(dependent, *self.task(dependent).phase() != Phase::Stopped);
                }
            }
            TaskCommand::Complete => {
                self.take_up();
                self.piece.tell(Some(at), "task_accepted", Level::Info, "Marked completed by you.");
                self.piece.update(at, |task| task.progress.revision += 1);
                self.begin_landing(at, Vec::new(), true);
            }
            TaskCommand::Again => {
                self.piece.tell(
                    Some(at),
                    "task_again",
                    Level::Info,
                    "To run again, at your request.",
                );
                self.set_going(at, Next::attempt(Cue::Again));
            }
            TaskCommand::Stop => self.stop(at, AfterStop::Stopped),
        }
        Ok(())
    }

    fn admit(&self, at: usize, command: &TaskCommand, seen: Option<u32>) -> Result<(), Refusal> {
        let (task, action) = (self.task(at), command.action());
        let id = &task.spec.id;
        // A stop is wanted whatever has happened since.
        if action != Action::Stop && seen.is_some_and(|seen| seen != task.progress.revision) {
            return Err(Refusal::new(
                Code::StaleView,
                format!("Task `{id}` has changed since you looked, so nothing was done."),
            )
            .hint("Look at it again, and choose anew."));
        }
        if !self.piece.accepts(at, action, self.holds) {
            return Err(self.piece.not_offered(at, action, self.holds));
        }
        let addresses_agent = match command {
            TaskCommand::Continue { message } => message.is_some(),
            TaskCommand::Retry { agent, model, .. } => agent.is_some() || model.is_some(),
            _ => false,
        };
        if addresses_agent && task.spec.command.is_some() {
            return Err(Refusal::new(
                Code::BadUsage,
                format!("Task `{id}` is a shell command: it has no agent, model or conversation."),
            )
            .hint("Leave that option out."));
        }
        Ok(())
    }

    /// The operator sets the piece going: it takes their environment, and its settings anew.
    pub(super) fn take_up(&mut self) {
        if let Some(settings) = self.settings_on_resume.take() {
            self.piece.freeze(settings);
            self.piece.journal.takes_environment = true;
        }
    }

    fn set_going(&mut self, at: usize, next: Next) {
        self.piece.update(at, |task| (task.progress.retries, task.progress.shutdowns) = (0, 0));
        self.make_pending(at, next);
        self.revive_dependents(at);
    }

    fn make_pending(&mut self, at: usize, next: Next) {
        self.take_up();
        self.rest(at, Phase::Pending(next));
        self.send_probe(at);
    }

    fn carry_on(&mut self, at: usize, message: Option<String>) {
        self.piece.tell(Some(at), "task_continued", Level::Info, "Continued by you.");
        let task = self.task(at);
        let resume = |message| task.next_launch(task.failure().cloned(), message);
        match task.phase() {
            // Ending a wait is not a new beginning, so the retries that were spent stay spent.
            Phase::Pending(next) | Phase::Backoff { next, .. } => {
                self.make_pending(
                    at,
                    if message.is_some() { resume(message) } else { next.clone() },
                );
            }
            _ => self.set_going(at, resume(message)),
        }
    }

    pub(super) fn retry(&mut self, at: usize, fresh: bool) {
        let text = if fresh { "Retried by you, from the piece's tip." } else { "Retried by you." };
        self.piece.tell(Some(at), "task_retried", Level::Info, text);
        let next = if fresh {
            Next { fresh, ..Next::attempt(Cue::Begin) }
        } else {
            self.task(at).next_attempt()
        };
        self.set_going(at, next);
    }

    fn choose(&mut self, at: usize, agent: Option<Agent>, model: Option<String>) {
        if let Some(agent) = agent {
            self.piece.tell(
                Some(at),
                "agent_chosen",
                Level::Info,
                format!("You chose {}.", agent.label()),
            );
            self.piece.update(at, |task| task.progress.chosen_agent = Some(agent));
        }
        if let Some(model) = model {
            self.piece.tell(
                Some(at),
                "model_chosen",
                Level::Info,
                format!("You chose the model {model}."),
            );
            self.piece.update(at, |task| task.progress.chosen_model = Some(model));
        }
    }

    /// A task with a job under way stops when that job reports.
    pub(super) fn stop(&mut self, at: usize, after: AfterStop) {
        match &self.task(at).progress.job {
            None => self.obey_stop(at, after),
            Some(job)
                if job.stop == Some(after)
                    || job.stop == Some(AfterStop::Skipped)
                    || job.work == Work::Tidy => {}
            Some(_) => {
                self.piece.tell(Some(at), "task_stopping", Level::Info, "Asked to stop.");
                self.piece.update(at, |task| {
                    task.progress.job.iter_mut().for_each(|job| job.stop = Some(after))
                });
            }
        }
    }
}
