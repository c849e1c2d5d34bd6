//! A piece, and the holds that concern it.

use reprise_api::QueuedView;
use reprise_api::RunnerWaitView;
use reprise_api::{HoldView, PieceView, RedTipView};
use reprise_core::Piece;
use reprise_core::flow::Agent;
use reprise_core::{Account, Environment, Pause, PieceId, Refusal};
use reprise_core::{Held, Holds};

use super::sprints::{checkpoint_view, sprint_views};
use super::task_view;
use crate::handle::Handle;
use crate::places::Places;
use crate::state::State;

pub fn of_piece(handle: &Handle, piece: PieceId) -> Result<PieceView, Refusal> {
    handle.read(|state| piece_view(state, piece))
}

/// Works like [`of_piece`], but for a draft it adds who would pay if this client started it.
pub fn of_piece_for(
    handle: &Handle,
    id: PieceId,
    environment: &Environment,
) -> Result<PieceView, Refusal> {
    let (mut view, draft) = handle.read(|state| {
        let (view, piece) = (piece_view(state, id)?, state.world.piece(id)?);
        let flow = view.started_at.is_none().then(|| state.world.next_launch_flow(piece));
        Ok((view, flow.map(|flow| (piece.agents(&flow), flow))))
    })?;
    if let Some((agents, flow)) = draft {
        let account = |agent| reprise_workspace::account(agent, &flow, environment);
        view.billing = payers(agents.into_iter().filter_map(account));
    }
    Ok(view)
}

/// Names the accounts that pay for a piece's agents.
fn payers(accounts: impl Iterator<Item = Account>) -> Option<String> {
    let names = Vec::from_iter(accounts.map(|account| account.to_string()));
    (!names.is_empty()).then(|| names.join(" and "))
}

fn piece_view(state: &State, id: PieceId) -> Result<PieceView, Refusal> {
    let (piece, holds) = (state.world.piece(id)?, state.world.holds());
    let (record, flow) = (piece.record(), state.world.shown_flow(piece));
    let places = Places::of(piece, &state.folder);
    let tasks: Vec<_> =
        piece.keys().map(|at| task_view(state, piece, at, &flow, &places)).collect();
    let (lifecycle, payer) =
        (&record.lifecycle, piece.payers().first().map(|(agent, _)| piece.account_of(*agent)));
    Ok(PieceView {
        id,
        project: record.project,
        repo: state.world.project(record.project)?.path.clone(),
        name: record.name.clone(),
        goal: piece.definition().goal.clone(),
        state: record.state,
        at_rest: piece.is_at_rest(),
        succeeded: piece.has_succeeded(),
        branch: record.branch.clone(),
        base: record
            .start
            .as_ref()
            .map(|start| start.base_name.clone())
            .or(piece.definition().base.clone()),
        cost_usd: piece.cost_usd(),
        checkpoint: checkpoint_view(piece),
        verdict: lifecycle.verdict.clone(),
        being_judged: piece.is_verdict_pending(),
        judge: piece.verdict_key().map(|at| task_view(state, piece, at, &flow, &places)),
        spec_file: piece.definition().spec_file.as_ref().map(|file| file.name.clone()),
        phases: piece.phases(&flow),
        sprints: sprint_views(lifecycle),
        plans: piece.planning().plans.clone(),
        auto_resume: flow.auto_resume,
        deadline: lifecycle.deadline.as_ref().and_then(|deadline| deadline.at),
        conclusion: lifecycle.conclusion.clone().map(|it| it.how),
        pull_request: lifecycle.pull_request.clone(),
        forge: super::forge::forge_view(&state.world, piece),
        holds: piece.holds(holds).into_iter().map(|held| hold_view(piece, held, holds)).collect(),
        queued: queued_view(state, piece),
        pause_reason: record.pause.as_ref().map(Pause::reason),
        runner_wait: piece.runner_wait().map(|wait| RunnerWaitView {
            title: wait.trouble.title().to_owned(),
            reason: wait.reason(),
            needs_you: wait.needs_person,
            setting: wait.trouble.setting().filter(|_| wait.needs_person).map(str::to_owned),
        }),
        budget_usd: flow.piece_budget_usd,
        usage: payer.as_ref().and_then(|it| state.world.providers().states.get(it)?.usage.clone()),
        throttled_to: payer.and_then(|it| state.world.providers().concurrency(&it)),
        base_check: record.base_check.clone(),
        gating: piece.gate_activity(),
        final_check: piece.final_check().cloned(),
        red_tip: piece.red_tip().filter(|_| piece.held_up_by_red_tip() > 0).map(|red| RedTipView {
            name: piece.red_tip_name(),
            reason: red.failure.clone().unwrap_or_default(),
            holds_up: piece.held_up_by_red_tip() as u32,
            may_sync: piece.check_may_sync().is_ok(),
        }),
        gate_skipped: piece.was_gate_skipped(),
        missing_work: record.missing.iter().flat_map(|it| it.tasks.clone()).collect(),
        actions: piece.actions(holds),
        scripted: tasks.iter().any(|task| task.agent == Some(Agent::SCRIPTED)),
        on_failure: flow.on_failure,
        max_retries: flow.max_retries,
        parallel: flow.parallel,
        gate: flow.gate,
        billing: payers(piece.payers().into_iter().map(|(_, account)| account.clone())),
        started_at: record.start.as_ref().map(|start| start.at),
        rested_at: record.rested_at,
        tasks,
    })
}

fn queued_view(state: &State, piece: &Piece) -> Option<QueuedView> {
    let (turn, obstacle) =
        (piece.record().turn.as_ref().filter(|_| piece.is_queued())?, state.world.obstacle(piece));
    let is_stuck = obstacle.as_ref().is_some_and(|it| it.is_stuck);
    Some(QueuedView { at: turn.at, reason: obstacle.map(|it| it.reason), is_stuck })
}

pub fn hold_view(piece: &Piece, (provider, hold): Held, holds: &Holds) -> HoldView {
    HoldView {
        provider: provider.agent,
        model: provider.model.clone(),
        kind: hold.cause.kind,
        title: hold.title(provider),
        reason: hold.cause.reason(),
        fix: match hold.until {
            Some(_) => "Nothing needs doing: one task checks by itself, and the rest follow. Check Again does so now.".to_owned(),
            None => reprise_agents::hold_fix(provider.agent, hold.cause.kind),
        },
        until: hold.until,
        probing: hold.probe.is_some(),
        stand_in: piece.stand_in_for(provider, holds).map(|choice| choice.label()),
    }
}
