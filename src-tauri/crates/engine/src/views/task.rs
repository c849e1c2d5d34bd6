//! A task with its attempts.

use reprise_api::{AttemptView, FailureView, RefusedView, SettingsOf, TaskView};
use reprise_core::flow::{Agent, Flow};
use reprise_core::text::shortened;
use reprise_core::{
    AgentReport, Attempt, Failure, JobRef, NoteKind, Piece, Task, TaskKey, TaskStatus,
};

use super::sprints::review_view;
use crate::places::Places;
use crate::state::State;

const BRIEF_CHARS: usize = 4000;

pub fn task_view(
    state: &State,
    piece: &Piece,
    at: TaskKey,
    flow: &Flow,
    places: &Places,
) -> TaskView {
    let (task, holds) = (piece.task(at), state.world.holds());
    let (spec, progress) = (&task.spec, &task.progress);
    let launch = task.live_launch();
    let silent_since = launch.and_then(|job| job.stats.silent_since);
    let worktree = progress.has_worktree.then(|| places.worktree(task));
    let agent_stage = || {
        let job = JobRef { piece: piece.record().id, task: Some(spec.id.clone()), id: launch?.id };
        state.output.stage(&job)
    };
    TaskView {
        id: spec.id.clone(),
        position: at.number().unwrap_or(piece.tasks().len() + 1) as u32,
        title: spec.title().to_owned(),
        brief: spec.brief.as_deref().map(|brief| shortened(brief, BRIEF_CHARS)),
        command: spec.command.as_deref().map(|command| shortened(command, BRIEF_CHARS)),
        agent: task.doer(flow),
        stand_in: task
            .attempts
            .last()
            .and_then(|attempt| Some(attempt.stand_in.as_ref()?.summary())),
        state: piece.task_state(at, holds),
        stage: state.world.stage(piece, at).or_else(agent_stage),
        needs: spec.needs.clone(),
        phase: task.sprint_phase(),
        parent: progress.origin.parent.clone(),
        comment: progress.origin.comment.clone(),
        gate: task.gate(flow).map(str::to_owned),
        reviews: progress.reviews.iter().map(review_view).collect(),
        worktree: worktree.as_ref().map(|path| path.display().to_string()),
        pid: launch.and_then(|job| job.pid),
        stalled: silent_since.is_some(),
        silent_since,
        warning: launch.and_then(|job| job.stats.warning.clone()),
        frontier: state.world.frontier(piece, at),
        area: spec.area.clone(),
        waiting_until: state.world.waiting_until(piece, at),
        failure: task.failure().map(|failure| failure_view(task, failure)),
        actions: piece.task_actions(at, holds),
        further_actions: piece.further_actions(at, holds),
        editable: piece.is_editable(at),
        removable: piece.is_removable(at),
        offers_fresh_retry: piece.offers_fresh_retry(at, holds),
        offers_other_agent: piece.offers_other_agent(at, holds),
        recoveries: piece.recoveries(at),
        inbox: progress
            .inbox
            .iter()
            .filter(|note| note.kind == NoteKind::Nudge)
            .map(|note| note.text.clone())
            .collect(),
        unapproved: match task.status() {
            TaskStatus::Blocked(block) => {
                block.protected.iter().map(|change| change.path.clone()).collect()
            }
            _ => Vec::new(),
        },
        refused: refused_view(piece, task, flow),
        acknowledged: matches!(task.status(), TaskStatus::Blocked(block) if block.acknowledged),
        diagnosis: task.status().diagnosis().cloned(),
        mishap: progress.last_error.clone(),
        take_over: worktree.filter(|_| matches!(task.status(), TaskStatus::Stopped { .. })).map(
            |path| {
                let agent = task.attempts.last().and_then(|attempt| attempt.agent);
                let conversation = agent.zip(task.conversation());
                reprise_agents::take_over(&path, conversation, &state.world.launch_flow(piece))
            },
        ),
        notice: piece.notice(at),
        revision: progress.revision,
        retries: progress.retries,
        accepted_by_hand: matches!(task.status(), TaskStatus::Done { by_hand: true, .. }),
        commit: if let TaskStatus::Done { commit, .. } = task.status() {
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

fn refused_view(piece: &Piece, task: &Task, flow: &Flow) -> Option<RefusedView> {
    let waits = matches!(task.status(), TaskStatus::Failed { .. } | TaskStatus::Blocked(_));
    let item = task.progress.refused.clone().filter(|item| waits && !flow.allow.contains(item))?;
    let record = piece.record();
    let of = match piece.settings().overrides.0.contains_key("allow") {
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
        agent_label: attempt.agent.map_or("Shell command".into(), Agent::label),
        stand_in: attempt.stand_in.as_ref().map(|it| it.sentence()),
        model: attempt.model.clone(),
        started_at: attempt.started_at,
        ended_at: attempt.ended_at,
        idle_seconds: attempt.idle.as_secs() as u32,
        turns: attempt.turns,
        tokens: attempt.tokens,
        cost_usd: attempt.cost_usd(),
        snapshot: snapshot.map(|snapshot| snapshot.reference.clone()),
        landed: task.landed_attempt() == Some(number),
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
    FailureView { kind: failure.kind, label, reason: failure.reason() }
}
