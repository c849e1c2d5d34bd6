//! A task with its attempts.

use reprise_api::{AttemptView, FailureView, RefusedView, SettingsOf, TaskView};
use reprise_core::flow::{Agent, Flow};
use reprise_core::text::shortened;
use reprise_core::{AgentReport, Attempt, Failure, JobRef, NoteKind, Phase, Piece, Task};

use super::sprints::review_view;
use crate::engine::Engine;
use crate::places::Places;

const BRIEF_CHARS: usize = 4000;

impl Engine {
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
            failure: task.failure().map(|failure| failure_view(task, failure)),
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
            refused: refused_view(piece, task, flow),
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
            attempts: task
                .attempts
                .iter()
                .zip(1..)
                .map(|(it, number)| attempt_view(task, it, number))
                .collect(),
        }
    }
}

fn refused_view(piece: &Piece, task: &Task, flow: &Flow) -> Option<RefusedView> {
    let waits = matches!(task.phase(), Phase::Failed { .. } | Phase::Blocked(_));
    let item = task.progress.refused.clone().filter(|item| waits && !flow.allow.contains(item))?;
    let record = piece.record();
    let of = match record.overrides.0.contains_key("allow") {
        true => SettingsOf::Piece(record.id),
        false => SettingsOf::Project(record.project),
    };
    Some(RefusedView { allow: flow.allow.iter().chain([&item]).cloned().collect(), item, of })
}

fn attempt_view(task: &Task, attempt: &Attempt, number: u32) -> AttemptView {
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
        failure: attempt.failure.as_ref().map(|failure| failure_view(task, failure)),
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

fn failure_view(task: &Task, failure: &Failure) -> FailureView {
    let label = task.label_of(failure).map(str::to_owned);
    FailureView { kind: failure.kind, label, reason: failure.reason.clone() }
}
