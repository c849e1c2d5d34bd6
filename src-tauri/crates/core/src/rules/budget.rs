//! Spending caps, for a task and for a piece.

use super::Transition;
use crate::flow::{Agent, Flow};
use crate::job::{AfterStop, Allowance, Job, Work};
use crate::piece::{Pause, Piece};
use crate::task::TaskStatus;
use crate::{Code, Cue, Failure, FailureKind, Refusal, TaskKey};

/// The extra share of its cap that a task gets after spending it, to finish or commit.
const LAST_ALLOWANCE: f64 = 0.25;

impl Flow {
    pub fn caps_spending(&self) -> bool {
        self.task_budget_usd.or(self.piece_budget_usd).is_some()
            || self.task_budget_tokens.is_some()
    }
}

impl Piece {
    /// An agent of the piece that reports no cost, and so would overrun a cap in dollars unnoticed.
    pub(super) fn uncounted_agent(&self, flow: &Flow) -> Option<Agent> {
        let is_capped = flow.task_budget_usd.or(flow.piece_budget_usd).is_some();
        if !is_capped || flow.task_budget_tokens.is_some() {
            return None;
        }
        self.agents(flow).into_iter().find(|agent| !agent.reports_cost())
    }

    pub(super) fn has_spent_its_cap(&self) -> bool {
        self.flow().piece_budget_usd.is_some_and(|cap| self.cost_usd() >= cap)
    }

    /// Whether the cap is reached while an agent is running or waiting to run.
    fn is_over_budget(&self, cap_usd: Option<f64>) -> bool {
        let index = &self.index;
        let is_agent_task = |at: TaskKey| !self.task(at).runs_command();
        cap_usd.is_some_and(|cap| self.cost_usd() >= cap)
            && !self.is_settled()
            && (index.working_for.iter().any(|(agent, count)| agent.is_some() && *count > 0)
                || index
                    .ready
                    .iter()
                    .any(|(lane, tasks)| lane.choice.is_some() && !tasks.is_empty())
                || index.timers.iter().any(|(_, at)| is_agent_task(*at)))
    }
}

impl Transition<'_> {
    /// What the next launch may spend, or the failure of a task whose cap is spent.
    pub(super) fn allowance(&self, at: TaskKey, cue: &Cue) -> Result<Option<Allowance>, Failure> {
        let flow = self.piece.flow();
        if self.agent(at).is_none() {
            return Ok(None);
        }
        let is_last = follows_spent_cap(cue);
        let of_task = flow.task_budget_usd.map(|cap_usd| {
            let left = cap_usd - self.task(at).cost_usd();
            // Diagnoses can spend the cap before any launch. A Retry's cue then names no budget
            // failure, so it would never get the last allowance.
            let is_last =
                is_last || self.task(at).attempts.iter().all(|tried| tried.launches() == 0);
            Allowance {
                usd: if is_last { left.max(cap_usd * LAST_ALLOWANCE) } else { left },
                of_piece: false,
                cap_usd,
            }
        });
        if let Some(Allowance { cap_usd, .. }) = of_task.filter(|allowance| allowance.usd <= 0.0) {
            return Err(Failure::new(
                FailureKind::Budget,
                format!("Its cap of ${cap_usd} is spent. `task_budget_usd` raises it."),
            ));
        }
        let of_piece = flow.piece_budget_usd.map(|cap_usd| Allowance {
            usd: cap_usd - self.piece.cost_usd(),
            of_piece: true,
            cap_usd,
        });
        // A settled piece does not pause at its cap, so the verdict fails instead. A diagnosis can
        // reach the cap just as the verdict starts.
        if self.piece.is_settled() && self.piece.has_spent_its_cap() {
            let reason = "The piece's cap is spent. `piece_budget_usd` raises it.";
            return Err(Failure::new(FailureKind::Budget, reason));
        }
        Ok(of_task.into_iter().chain(of_piece).min_by(|a, b| a.usd.total_cmp(&b.usd)))
    }

    /// As [`Self::allowance`], in tokens, for a CLI that reports no cost.
    pub(super) fn token_allowance(&self, at: TaskKey, cue: &Cue) -> Result<Option<u64>, Failure> {
        let is_counted = self.agent(at).is_some_and(|agent| !agent.reports_cost());
        let Some(cap) = self.piece.flow().task_budget_tokens.filter(|_| is_counted) else {
            return Ok(None);
        };
        let left = cap.saturating_sub(self.task(at).tokens());
        match left {
            _ if follows_spent_cap(cue) => {
                Ok(Some(left.max((cap as f64 * LAST_ALLOWANCE).ceil() as u64)))
            }
            0 => Err(tokens_spent(cap)),
            _ => Ok(Some(left)),
        }
    }

    /// Reads the cap from the settings again, because it may have changed since the launch began.
    pub(super) fn count_tokens(&mut self, at: TaskKey, job: &Job, tokens: u64) {
        self.piece.update_job(at, |job| job.stats.spent_tokens = tokens);
        let (Work::Launch(order), Some(cap)) = (&job.work, self.piece.flow().task_budget_tokens)
        else {
            return;
        };
        let has_last_allowance = follows_spent_cap(&order.cue) && order.tokens > Some(tokens);
        if self.task(at).tokens() >= cap && !has_last_allowance {
            self.stop(at, AfterStop::Failed(tokens_spent(cap)));
        }
    }

    /// Returns whether the CLI stopped at the piece's cap, or at a cap that has changed since.
    /// Neither is the task's failure. The piece's cap also pauses the piece.
    pub(super) fn stopped_at_other_cap(&mut self, allowance: Option<Allowance>) -> bool {
        let (Some(allowance), flow) = (allowance, self.piece.flow()) else { return false };
        let cap_now = if allowance.of_piece { flow.piece_budget_usd } else { flow.task_budget_usd };
        let has_changed = cap_now != Some(allowance.cap_usd);
        if allowance.of_piece && !has_changed && !self.piece.is_paused() {
            self.piece.edit().pause = Some(Pause::Budget);
        }
        allowance.of_piece || has_changed
    }

    pub(super) fn enforce_budget(&mut self) {
        if !self.piece.is_over_budget(self.piece.flow().piece_budget_usd) {
            return;
        }
        if !self.piece.is_paused() {
            self.piece.edit().pause = Some(Pause::Budget);
        }
        self.interrupt_conversations();
    }

    /// Stops running agents for a spent budget or a tripped breaker. They resume in the same
    /// conversation later. Commands, gates and landings run to their end. So does the restorer at
    /// the breaker, since it would only be started again.
    pub(super) fn interrupt_conversations(&mut self) {
        let is_spending = |at: &TaskKey| {
            let task = self.task(*at);
            matches!(task.status(), TaskStatus::Working { .. })
                && !task.runs_command()
                && task.live_launch().is_some_and(|job| job.stop.is_none())
                && !self.piece.may_restore(*at)
        };
        for at in self.piece.index.active.iter().copied().filter(is_spending).collect::<Vec<_>>() {
            self.stop(at, AfterStop::Requeued);
        }
    }

    pub(super) fn check_budget_left(&self) -> Result<(), Refusal> {
        let cap = self
            .settings_on_resume
            .as_ref()
            .map_or(self.piece.flow().piece_budget_usd, |settings| {
                settings.flow().piece_budget_usd
            });
        if !self.piece.is_over_budget(cap) {
            return Ok(());
        }
        let message = format!(
            "The piece has spent about ${:.2} of its ${}.",
            self.piece.cost_usd(),
            cap.unwrap_or_default()
        );
        Err(Refusal::new(Code::BudgetSpent, message).hint("Raise `piece_budget_usd`, then resume."))
    }
}

fn follows_spent_cap(cue: &Cue) -> bool {
    matches!(cue, Cue::Continue { after: Some(after), .. } | Cue::Retry { after: Some(after) } if after.is(FailureKind::Budget))
}

fn tokens_spent(cap: u64) -> Failure {
    let reason = format!("Its cap of {cap} tokens is spent. `task_budget_tokens` raises it.");
    Failure::new(FailureKind::Budget, reason)
}
