//! A piece with its tasks and attempts.

use reprise_api::{AttemptView, HoldView, PieceView, TaskView};
use reprise_core::flow::{Agent, Flow};
use reprise_core::text::shortened;
use reprise_core::{
    AgentReport, Attempt, Hold, JobRef, NoteKind, Pause, Phase, Piece, PieceId, Refusal,
};

use super::sprints::{checkpoint_view, review_view};
use crate::engine::Engine;
use crate::places::Places;

const BRIEF_CHARS: usize = 4000;

impl Engine {
    pub fn piece_view(&self, id: PieceId) -> Result<PieceView, Refusal> {
        let (piece, holds) = (self.world.piece(id)?, self.world.holds());
        let (record, flow) = (piece.record(), self.world.settings_in_force(piece).flow());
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
            sprints: course.sprints.clone(),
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

    pub fn task_view(&self, piece: &Piece, at: usize, flow: &Flow, places: &Places) -> TaskView {
        let (task, holds) = (&piece.tasks()[at], self.world.holds());
        let (spec, progress) = (&task.spec, &task.progress);
        let launch = task.live_launch();
        let silent_since = launch.and_then(|job| job.signs.silent_since);
        let worktree = progress.has_worktree.then(|| places.worktree(task));
        let agent_stage = || {
            let job =
                JobRef { piece: piece.record().id, task: Some(spec.id.clone()), id: launch?.id };
            self.stages.get(&job).cloned()
        };
        TaskView {
            id: spec.id.clone(),
            position: at as u32 + 1,
            title: spec.title().to_owned(),
            brief: spec.brief.as_deref().map(|brief| shortened(brief, BRIEF_CHARS)),
            command: spec.command.as_deref().map(|command| shortened(command, BRIEF_CHARS)),
            agent: task.doer(flow),
            state: piece.task_state(at, holds),
            stage: self.world.stage(piece, at).or_else(agent_stage),
            needs: spec.needs.clone(),
            phase: task.sprint_phase(),
            parent: progress.origin.parent.clone(),
            reviews: progress.reviews.iter().map(review_view).collect(),
            worktree: worktree.as_ref().map(|path| path.display().to_string()),
            pid: launch.and_then(|job| job.pid),
            stalled: silent_since.is_some(),
            silent_since,
            warning: launch.and_then(|job| job.signs.warning.clone()),
            frontier: self.world.frontier(piece, at),
            area: spec.area.clone(),
            waiting_until: self.world.waiting_until(piece, at),
            failure: task.failure().map(Into::into),
            actions: piece.task_actions(at, holds),
            further_actions: piece.further_actions(at, holds),
            editable: piece.is_editable(at),
            recoveries: piece.recoveries(at),
            inbox: progress
                .inbox
                .iter()
                .filter(|note| note.kind == NoteKind::Nudge)
                .map(|note| note.text.clone())
                .collect(),
            unapproved: match task.phase() {
                Phase::Blocked(block) => {
                    block.protected.iter().map(|change| change.path.clone()).collect()
                }
                _ => Vec::new(),
            },
            acknowledged: progress.acknowledged,
            diagnosis: progress.diagnosis.clone(),
            mishap: progress.mishap.clone(),
            take_over: worktree.filter(|_| matches!(task.phase(), Phase::Stopped { .. })).map(
                |path| {
                    let agent = task.attempts.last().and_then(|attempt| attempt.agent);
                    let conversation = agent.zip(task.conversation());
                    reprise_agents::take_over(&path, conversation, &self.world.launch_flow(piece))
                },
            ),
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
        idle_seconds: attempt.idle.as_secs() as u32,
        turns: attempt.turns,
        tokens: attempt.tokens,
        cost_usd: attempt.cost_usd(),
        snapshot: snapshot.map(|snapshot| snapshot.reference.clone()),
        commits: snapshot.map_or(0, |snapshot| snapshot.commits),
        edits: snapshot.map_or(0, |snapshot| snapshot.edits),
        failure: attempt.failure.as_ref().map(Into::into),
        summary: attempt.summary.clone(),
        handoff: attempt.handoff.clone(),
        decisions: attempt
            .reports
            .iter()
            .filter_map(|report| {
                if let AgentReport::Decision { text } = report { Some(text.clone()) } else { None }
            })
            .collect(),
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
