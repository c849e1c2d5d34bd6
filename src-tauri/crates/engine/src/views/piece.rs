//! A piece with its tasks and attempts.

use reprise_api::{AttemptView, HoldView, PieceView, TaskView};
use reprise_core::flow::{Agent, Flow};
use reprise_core::{Attempt, Hold, JobRef, Phase, Piece, PieceId, Refusal, Work};

use crate::engine::Engine;
use crate::places::Places;

const BRIEF_CHARS: usize = 4000;

impl Engine {
    pub fn piece_view(&self, id: PieceId) -> Result<PieceView, Refusal> {
        let (piece, holds) = (self.world.piece(id)?, self.world.holds());
        let (record, flow) = (piece.record(), self.world.settings_in_force(piece).flow());
        let places = Places::of(piece, &self.folder);
        let tasks: Vec<_> =
            (0..piece.tasks().len()).map(|at| self.task_view(piece, at, &flow, &places)).collect();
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
            cost_usd: tasks.iter().fold(0.0, |sum, task| sum + task.cost_usd),
            checkpoint: None,
            verdict: None,
            holds: piece.holds(holds).into_iter().map(hold_view).collect(),
            base_check: record.base_check.clone(),
            actions: piece.actions(holds),
            scripted: tasks.iter().any(|task| task.agent == Some(Agent::Scripted)),
            on_failure: flow.on_failure,
            max_retries: flow.max_retries,
            parallel: flow.parallel,
            gate: flow.gate,
            billing: record.accounts.values().next().map(|account| account.label.clone()),
            started_at: record.start.as_ref().map(|start| start.at),
            rested_at: record.rested_at,
            tasks,
        })
    }

    fn task_view(&self, piece: &Piece, at: usize, flow: &Flow, places: &Places) -> TaskView {
        let (task, holds) = (&piece.tasks()[at], self.world.holds());
        let (spec, progress) = (&task.spec, &task.progress);
        let launch = progress.job.as_ref().filter(|job| matches!(job.work, Work::Launch { .. }));
        let agent_stage = || {
            let job =
                JobRef { piece: piece.record().id, task: Some(spec.id.clone()), id: launch?.id };
            self.stages.get(&job).cloned()
        };
        TaskView {
            id: spec.id.clone(),
            position: at as u32 + 1,
            title: spec.title().to_owned(),
            brief: spec.brief.as_deref().map(shortened),
            command: spec.command.as_deref().map(shortened),
            agent: task.agent(flow),
            state: piece.task_state(at, holds),
            stage: piece.stage(at, holds).or_else(agent_stage),
            needs: spec.needs.clone(),
            worktree: progress.has_worktree.then(|| places.worktree(task).display().to_string()),
            pid: launch.and_then(|job| job.pid),
            stalled: false,
            waiting_until: if let Phase::Backoff { until, .. } = task.phase() {
                Some(*until)
            } else {
                None
            },
            failure: task.failure().map(Into::into),
            actions: piece.task_actions(at, holds),
            notice: piece.notice(at),
            revision: progress.revision,
            retries: progress.retries,
            accepted_by_hand: matches!(task.phase(), Phase::Done { by_hand: true, .. }),
            commit: if let Phase::Done { commit, .. } = task.phase() {
                commit.clone()
            } else {
                None
            },
            cost_usd: task.cost_usd(),
            attempts: task.attempts.iter().zip(1..).map(attempt_view).collect(),
        }
    }
}

fn attempt_view((attempt, number): (&Attempt, u32)) -> AttemptView {
    let snapshot = attempt.snapshot.as_ref();
    AttemptView {
        number,
        launches: attempt.launches() as u32,
        agent_label: attempt.agent.map_or("Shell command", Agent::label).to_owned(),
        model: attempt.model.clone(),
        started_at: attempt.started_at,
        ended_at: attempt.ended_at,
        turns: attempt.turns,
        cost_usd: attempt.cost_usd,
        snapshot: snapshot.map(|snapshot| snapshot.reference.clone()),
        commits: snapshot.map_or(0, |snapshot| snapshot.commits),
        edits: snapshot.map_or(0, |snapshot| snapshot.edits),
        failure: attempt.failure.as_ref().map(Into::into),
        summary: attempt.summary.clone(),
    }
}

fn hold_view((provider, hold): (Agent, &Hold)) -> HoldView {
    HoldView {
        provider,
        kind: hold.cause.kind,
        title: hold.title(provider),
        reason: hold.cause.reason.clone(),
        fix: reprise_agents::hold_fix(provider, hold.cause.kind),
        probing: hold.probe.is_some(),
    }
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(BRIEF_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
