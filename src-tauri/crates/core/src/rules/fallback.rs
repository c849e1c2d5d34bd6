//! Giving a task to another agent or model while its own is on hold.
//!
//! The choice is made when the task gets its slot, so a task that is still waiting when the hold
//! lifts goes to its first choice.

use super::Transition;
use crate::flow::{Agent, AgentChoice, Flow};
use crate::{
    Code, Cue, Diversion, Event, Held, Hold, Holds, Next, Piece, Provider, Refusal, StandIn,
    TaskKey,
};

/// How often a task may be moved before a person steps in. Each move costs a new agent's
/// reading, so two accounts that keep failing must not pass a task to and fro all night.
pub const MOST_MOVES: u32 = 6;

impl Hold {
    /// Whether the wait is worth another agent. A change of account is not, since that asks a person
    /// who is to pay.
    fn is_long(&self, flow: &Flow) -> bool {
        let lasts = self.since.zip(self.until).map(|(since, until)| until.since(since));
        self.cause.kind.is_some() && lasts.is_none_or(|lasts| lasts > flow.fallback_after.0)
    }
}

impl Piece {
    fn diverted_from(&self, provider: &Provider) -> Option<&AgentChoice> {
        self.record.diversion.as_ref().filter(|it| it.holds.contains(provider)).map(|it| &it.to)
    }

    /// Who may take the task while its own agent is on hold, in order, whether or not they are free.
    pub(super) fn alternatives(&self, at: TaskKey, holds: &Holds) -> Vec<AgentChoice> {
        let Some((provider, hold)) = self.hold_of(at, holds) else { return Vec::new() };
        let (task, flow) = (self.task(at), self.flow());
        let mut choices = Vec::from_iter(self.diverted_from(provider).cloned());
        if hold.is_long(flow) && (task.progress.moves < MOST_MOVES || !task.has_begun()) {
            choices.push(task.first_choice(flow));
            choices.extend(flow.fallback.iter().cloned());
        }
        choices.retain(|choice| self.hold_for(choice, holds).is_none_or(|it| it.0 != provider));
        choices
    }

    /// Who would take the task if it started now. `None` if that is its own agent, or nobody.
    pub fn stand_in(&self, at: TaskKey, holds: &Holds) -> Option<AgentChoice> {
        let (_, own) = self.hold_of(at, holds).filter(|(_, it)| it.probe_in(self) != Some(at))?;
        // A first probe is likely to get through, and the first choice is then free in a moment.
        let may_soon_lift = own.probe.is_some() && own.failed_probes == 0;
        let alternatives = self.alternatives(at, holds);
        let hold = |choice| self.hold_for(choice, holds).map(|(_, hold)| hold);
        let probed =
            alternatives.iter().find(|it| hold(it).is_some_and(|it| it.probe_in(self) == Some(at)));
        probed.or(alternatives.iter().find(|it| hold(it).is_none() && !may_soon_lift)).cloned()
    }

    /// Who takes the tasks that wait for this hold, if anyone does.
    pub fn stand_in_for(&self, provider: &Provider, holds: &Holds) -> Option<AgentChoice> {
        let mut waiting = self.index.heads().filter(|at| is(provider, self.hold_of(*at, holds)));
        waiting.find_map(|at| self.stand_in(at, holds))
    }

    /// Whether another agent will take the task without a person's help, now or after a wait.
    pub(super) fn will_be_taken(&self, at: TaskKey, holds: &Holds) -> bool {
        let will_open = |choice| self.hold_for(choice, holds).is_none_or(|(_, it)| it.will_lift());
        self.alternatives(at, holds).iter().any(will_open)
    }

    /// Whether this provider is among the task's alternatives, and on hold.
    pub(super) fn may_fall_back_on(&self, at: TaskKey, provider: &Provider, holds: &Holds) -> bool {
        self.alternatives(at, holds).iter().any(|it| is(provider, self.hold_for(it, holds)))
    }
}

pub(super) fn is(provider: &Provider, held: Option<Held>) -> bool {
    held.is_some_and(|(other, _)| other == provider)
}

impl Transition<'_> {
    /// Returns the task's stand-in if it has one, and changes `next` to suit that. Only the same
    /// profile can resume a conversation, so any other begins an attempt of its own.
    pub(super) fn choose_stand_in(&mut self, at: TaskKey, next: &mut Next) -> Option<StandIn> {
        let (task, holds) = (self.task(at), &self.providers.holds);
        let (choice, replaces) =
            self.piece.stand_in(at, holds).zip(task.choice(self.piece.flow()))?;
        let (provider, hold) = self.piece.hold_of(at, holds)?;
        let by_person = self.piece.diverted_from(provider) == Some(&choice);
        let (cause, is_move) = (hold.cause.kind, task.has_begun());
        let has_launched = task.attempts.last().is_some_and(|attempt| attempt.launches() > 0);
        if choice.agent != replaces.agent && (has_launched || task.is_in_review()) {
            next.same_attempt = false;
            if task.only_reads() {
                next.cue = Cue::Begin;
            }
        }
        self.piece.update(at, |task| task.progress.moves += u32::from(is_move));
        Some(StandIn { choice, replaces, cause, by_person })
    }

    /// Continue with: all that waits for the piece's present holds goes to this agent or model.
    pub(crate) fn divert(
        &mut self,
        agent: Option<Agent>,
        model: Option<String>,
    ) -> Result<(), Refusal> {
        let holds = &self.providers.holds;
        let held = Vec::from_iter(self.piece.holds(holds).into_iter().map(|it| it.0.clone()));
        let Some(first) = held.first().filter(|_| self.piece.record.start.is_some()) else {
            let message = format!("No task of `{}` waits for an agent.", self.piece.record.name);
            return Err(Refusal::new(Code::NotOffered, message)
                .hint("Name the task to retry, or add --all-failed."));
        };
        let to = AgentChoice { agent: agent.unwrap_or(first.agent), model };
        if let Some((provider, hold)) = self.piece.hold_for(&to, holds) {
            let message = format!("{}, so {} cannot go on.", hold.title(provider), to.label());
            return Err(Refusal::new(Code::AgentUnavailable, message).hint("Choose another agent."));
        }
        self.log(Event::PieceDiverted(to.clone()));
        self.piece.edit().diversion = Some(Diversion { holds: held, to });
        Ok(())
    }

    pub(super) fn end_diversion_with_its_holds(&mut self) {
        let is_over = |provider: &Provider| !self.providers.holds.contains_key(provider);
        if self.piece.record.diversion.as_ref().is_some_and(|it| it.holds.iter().all(is_over)) {
            self.piece.edit().diversion = None;
        }
    }
}
