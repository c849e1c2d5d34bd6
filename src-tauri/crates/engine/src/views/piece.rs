//! A piece, and the holds that concern it.

use reprise_api::{HoldView, PieceView, RedTipView};
use reprise_core::flow::Agent;
use reprise_core::{Hold, Pause, PieceId, Refusal};

use super::sprints::{checkpoint_view, sprint_views};
use crate::engine::Engine;
use crate::places::Places;

impl Engine {
    pub fn piece_view(&self, id: PieceId) -> Result<PieceView, Refusal> {
        let (piece, holds) = (self.world.piece(id)?, self.world.holds());
        let (record, flow) = (piece.record(), self.world.flow_in_force(piece));
        let places = Places::of(piece, &self.folder);
        let tasks: Vec<_> =
            (0..piece.listed().len()).map(|at| self.task_view(piece, at, &flow, &places)).collect();
        let (course, payer) = (&record.course, record.accounts.first_key_value());
        Ok(PieceView {
            id,
            project: record.project,
            repo: self.world.project(record.project)?.path.clone(),
            name: record.name.clone(),
            goal: record.goal.clone(),
            state: record.state,
            at_rest: piece.is_at_rest(),
            succeeded: piece.has_succeeded(),
            branch: record.branch.clone(),
            base: record
                .start
                .as_ref()
                .map(|start| start.base_name.clone())
                .or(record.base.clone()),
            cost_usd: piece.cost_usd(),
            checkpoint: checkpoint_view(piece),
            verdict: course.verdict.clone(),
            being_judged: piece.is_being_judged(),
            judge: piece.judge().map(|at| self.task_view(piece, at, &flow, &places)),
            spec_file: record.spec_file.as_ref().map(|file| file.name.clone()),
            phases: piece.phases(&flow),
            sprints: sprint_views(course),
            plans: course.plans.clone(),
            auto_resume: flow.auto_resume,
            deadline: course.deadline.as_ref().and_then(|deadline| deadline.at),
            conclusion: course.conclusion.clone(),
            pull_request: course.pull_request.clone(),
            holds: piece.holds(holds).into_iter().map(hold_view).collect(),
            pause_reason: record.pause.as_ref().map(Pause::reason),
            budget_usd: flow.piece_budget_usd,
            usage: payer
                .and_then(|(agent, _)| self.world.providers().climates.get(agent)?.usage.clone()),
            throttled_to: payer.and_then(|(agent, _)| self.world.providers().concurrency(*agent)),
            base_check: record.base_check.clone(),
            gating: piece.gate_activity(),
            final_check: piece.final_check().cloned(),
            red_tip: piece.red_tip().filter(|_| piece.held_up_by_red_tip() > 0).map(|red| {
                RedTipView {
                    name: piece.red_tip_name(),
                    reason: red.failure.clone().unwrap_or_default(),
                    holds_up: piece.held_up_by_red_tip() as u32,
                    may_sync: piece.check_may_sync().is_ok(),
                }
            }),
            gate_skipped: piece.was_gate_skipped(),
            missing_work: record.missing.iter().flat_map(|it| it.tasks.clone()).collect(),
            actions: piece.actions(holds),
            scripted: tasks.iter().any(|task| task.agent == Some(Agent::Scripted)),
            on_failure: flow.on_failure,
            max_retries: flow.max_retries,
            parallel: flow.parallel,
            gate: flow.gate,
            billing: super::payers(record.accounts.values().map(|account| account.label.clone())),
            started_at: record.start.as_ref().map(|start| start.at),
            rested_at: record.rested_at,
            tasks,
        })
    }
}

pub fn hold_view((provider, hold): (Agent, &Hold)) -> HoldView {
    HoldView {
        provider,
        kind: hold.cause.kind,
        title: hold.title(provider),
        reason: hold.cause.reason.clone(),
        fix: match hold.until {
            Some(_) => "Nothing needs doing: one task checks by itself, and the rest follow. Check Again does so now.".to_owned(),
            None => reprise_agents::hold_fix(provider, hold.cause.kind),
        },
        until: hold.until,
        probing: hold.probe.is_some(),
    }
}
