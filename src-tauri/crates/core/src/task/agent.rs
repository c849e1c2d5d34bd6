//! Which agent, model and conversation a task's current or next launch uses.

use super::{Task, TaskStatus};
use crate::Review;
use crate::StandIn;
use crate::flow::AgentChoice;
use crate::flow::{Agent, Flow, RoleChoice};

impl Task {
    /// The review that the task's current conversation belongs to, if any.
    pub fn review(&self) -> Option<&Review> {
        self.progress.reviews.last().filter(|_| self.is_in_review() && self.stays_in_attempt())
    }

    /// The conversation that Continue would resume.
    pub fn conversation(&self) -> Option<&str> {
        match self.is_in_review() {
            true => self.review()?.conversation.as_deref(),
            false => self.attempts.last().filter(|_| !self.runs_command())?.conversation.as_deref(),
        }
    }

    /// The agent of the current or next launch. It is `None` for a command.
    pub fn agent(&self, flow: &Flow) -> Option<Agent> {
        let resumed = match self.is_in_review() {
            _ if self.runs_command() => return None,
            true => self.review().map(|review| review.agent),
            false => {
                self.attempts.last().filter(|_| self.stays_in_attempt()).and_then(|it| it.agent)
            }
        };
        Some(resumed.unwrap_or_else(|| self.resolve_agent(flow).0))
    }

    /// The agent and model of the current or next launch. It is `None` for a command.
    pub fn choice(&self, flow: &Flow) -> Option<AgentChoice> {
        let has_begun = match self.is_in_review() {
            true => self.review().is_some(),
            false => {
                self.stays_in_attempt() && self.attempts.last().is_some_and(|it| it.agent.is_some())
            }
        };
        let model =
            if has_begun { self.present_model().map(str::to_owned) } else { self.model(flow) };
        Some(AgentChoice { agent: self.agent(flow)?, model })
    }

    /// The agent and model that the settings give the task's next conversation.
    pub fn first_choice(&self, flow: &Flow) -> AgentChoice {
        let (agent, model) = self.resolve_agent(flow);
        AgentChoice { agent, model: model.map(str::to_owned) }
    }

    /// Whether its agent or its present reviewer has been launched, even if that never got an answer.
    pub(crate) fn has_begun(&self) -> bool {
        if self.is_in_review() {
            return self.progress.reviews.last().is_some_and(|review| review.opinion.is_none());
        }
        self.attempts.iter().any(|attempt| attempt.launches() > 0)
    }

    /// Gives the current attempt or review to the stand-in.
    pub(crate) fn give_to(&mut self, stand_in: StandIn) {
        let (AgentChoice { agent, model }, stand_in) = (stand_in.choice.clone(), Some(stand_in));
        if self.is_in_review() {
            return self
                .with_review(|it| (it.agent, it.model, it.stand_in) = (agent, model, stand_in));
        }
        self.with_attempt(|it| {
            (it.agent, it.model, it.model_chosen, it.stand_in) =
                (Some(agent), model, false, stand_in)
        });
    }

    /// The agent that does the task's work, even during a review. It is `None` for a command.
    pub fn doer(&self, flow: &Flow) -> Option<Agent> {
        if self.is_in_review() { self.attempts.last()?.agent } else { self.agent(flow) }
    }

    /// The model for the task's next conversation.
    pub fn model(&self, flow: &Flow) -> Option<String> {
        self.resolve_agent(flow).1.filter(|_| !self.runs_command()).map(str::to_owned)
    }

    /// The model of the task's current conversation.
    pub fn present_model(&self) -> Option<&str> {
        match self.review() {
            Some(review) => review.model.as_deref(),
            None => self.attempts.last()?.model.as_deref(),
        }
    }

    fn resolve_agent<'a>(&'a self, flow: &'a Flow) -> (Agent, Option<&'a str>) {
        let (phase, progress) = (self.sprint_phase(), &self.progress);
        if self.only_reads() {
            let roles = &flow.roles;
            return flow.resolve_agent(&if self.is_verdict() {
                roles.verdict()
            } else {
                roles.reviewer(phase)
            });
        }
        flow.resolve_agent(&[
            RoleChoice { agent: progress.chosen_agent, model: progress.chosen_model.as_deref() },
            RoleChoice { agent: self.spec.agent, model: self.spec.model.as_deref() },
            flow.roles.worker(phase),
        ])
    }

    pub(crate) fn stays_in_attempt(&self) -> bool {
        match self.status() {
            TaskStatus::Pending(next) | TaskStatus::Backoff { next, .. } => next.same_attempt,
            _ => true,
        }
    }
}
