//! The rules, one file per topic. Each works on a [`Transition`]: one piece at one moment.

mod base_check;
mod batches;
mod blocks;
mod breaker;
mod budget;
mod checkpoints;
mod conclusion;
mod configure;
mod conflicts;
mod drafts;
mod edits;
mod fallback;
mod final_check;
mod following;
mod gate_turns;
mod holds;
mod landing;
mod launches;
mod missing_work;
mod notes;
mod observations;
mod offers;
mod piece_actions;
mod plan_edits;
mod planning;
mod policy;
mod profiles;
mod pruning;
mod queue;
mod recovery;
mod red_tip;
mod reports;
mod responses;
mod reviews;
mod runner_waits;
mod runs;
mod schedule;
mod sealing;
mod shortage;
mod side_jobs;
mod spares;
mod sprints;
mod stages;
mod task_actions;
mod touches;
mod turns;
mod verdicts;
mod waits;

pub use fallback::MOST_MOVES;
pub(crate) use policy::backoff;
pub(crate) use recovery::first_step_in_words;
pub use responses::MOST_LOGS;

use crate::flow::{Agent, Resolved};
use crate::input::Now;
use crate::piece::Piece;
use crate::provider::Providers;
use crate::task::{Task, TaskStatus};
use crate::{Event, Failure, TaskKey, counted};

pub(crate) struct Transition<'a> {
    pub piece: &'a mut Piece,
    pub providers: &'a mut Providers,
    pub now: Now,
    pub max_agents: usize,
    /// What the piece would freeze if the operator set it going again. `None` while it is locked.
    pub settings_on_resume: Option<Resolved>,
}

impl<'a> Transition<'a> {
    pub fn new(
        piece: &'a mut Piece,
        providers: &'a mut Providers,
        now: Now,
        max_agents: usize,
    ) -> Self {
        Self { piece, providers, now, max_agents, settings_on_resume: None }
    }

    fn agent(&self, at: TaskKey) -> Option<Agent> {
        self.task(at).agent(self.piece.flow())
    }

    fn task(&self, at: TaskKey) -> &Task {
        self.piece.task(at)
    }

    fn set_status(&mut self, at: TaskKey, status: TaskStatus) {
        let now = self.now.wall;
        self.piece.update(at, |task| task.set_status(status, now));
    }

    /// Makes the task pending, to go on in its conversation if it has one.
    fn resume_task(&mut self, at: TaskKey, after: Option<Failure>) {
        self.set_status(at, TaskStatus::Pending(self.task(at).next_launch(after, None)));
    }

    /// Logs an event that concerns no single task.
    fn log(&mut self, event: Event) {
        self.piece.log(None, &event);
    }

    fn log_task(&mut self, at: TaskKey, event: Event) {
        self.piece.log(Some(at), &event);
    }

    /// Logs an event of a task, and shows it in the task's transcript too.
    fn log_and_note(&mut self, at: TaskKey, event: Event) {
        self.piece.note(at, &event);
        self.log_task(at, event);
    }
}
