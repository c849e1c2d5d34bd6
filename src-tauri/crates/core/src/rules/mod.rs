//! The rules, one file per topic. Each works on a [`Turn`]: one piece at one moment.

mod actions;
mod asides;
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
mod final_check;
mod holds;
mod landing;
mod launches;
mod missing_work;
mod notes;
mod observations;
mod offers;
mod plan_edits;
mod planning;
mod policy;
mod queue;
mod recovery;
mod red_tip;
mod reports;
mod reviews;
mod runs;
mod schedule;
mod sealing;
mod spares;
mod sprints;
mod stages;
mod steering;
mod touches;
mod verdicts;
mod waits;

pub(crate) use policy::backoff;
pub(crate) use recovery::first_step_in_words;

use crate::counted;
use crate::flow::{Agent, Resolved};
use crate::input::Now;
use crate::piece::Piece;
use crate::provider::Providers;
use crate::task::{Phase, Task};
use crate::transcript::Level;

pub(crate) struct Turn<'a> {
    pub piece: &'a mut Piece,
    pub providers: &'a mut Providers,
    pub now: Now,
    pub max_agents: usize,
    /// What the piece would freeze if the operator set it going again. `None` while it is locked.
    pub settings_on_resume: Option<Resolved>,
}

impl<'a> Turn<'a> {
    pub fn new(
        piece: &'a mut Piece,
        providers: &'a mut Providers,
        now: Now,
        max_agents: usize,
    ) -> Self {
        Self { piece, providers, now, max_agents, settings_on_resume: None }
    }

    fn provider(&self, at: usize) -> Option<Agent> {
        self.task(at).agent(self.piece.flow())
    }

    fn task(&self, at: usize) -> &Task {
        &self.piece.tasks()[at]
    }

    fn rest(&mut self, at: usize, phase: Phase) {
        let now = self.now.wall;
        self.piece.update(at, |task| task.rest(phase, now));
    }

    /// Says it in the events, and in its place in the task's transcript.
    fn announce(&mut self, at: usize, kind: &'static str, level: Level, text: impl Into<String>) {
        let text = text.into();
        self.piece.update(at, |task| task.note(level, &text));
        self.piece.tell(Some(at), kind, level, text);
    }
}
