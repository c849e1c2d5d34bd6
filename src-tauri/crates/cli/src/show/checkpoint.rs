//! A checkpoint with its summary, the plan that waits there, and the verdict.

use console::style;
use reprise_api::{CheckpointView, Commands, PieceView};
use reprise_core::text::headline;
use reprise_core::{PlanState, Proposed, SprintState, TaskLine, Verdict, VerdictOutcome};

use super::{breaker, counted, dim, paragraphs, prose, table, task_item, warning, wrapped};
use crate::safe_text;

const MAX_LINES: usize = 20;
const BRIEF_CHARS: usize = 100;

/// The phases as "spec ✓ → plan ✓ → [build] → integrate". `None` if the piece has only one.
pub fn phases(piece: &PieceView) -> Option<String> {
    let present = piece.sprints.last().filter(|_| piece.started_at.is_some());
    let step = |phase: &reprise_core::SprintPhase| match present {
        Some(sprint) if sprint.phase == *phase && sprint.state != SprintState::Completed => {
            style(format!("[{}]", phase.name())).bold().to_string()
        }
        Some(sprint) if sprint.phase >= *phase => format!("{} ✓", phase.name()),
        _ => dim(phase.name()),
    };
    (piece.phases.len() > 1).then(|| piece.phases.iter().map(step).collect::<Vec<_>>().join(" → "))
}

/// The checkpoint's report. It leaves out blocked and failed tasks, whose cards are printed above
/// it.
pub fn report(
    piece: &PieceView,
    checkpoint: &CheckpointView,
    commands: &Commands<'_>,
) -> Vec<String> {
    let summary = &checkpoint.summary;
    let clusters = checkpoint.breaker.iter().map(|cluster| breaker::cluster(cluster, commands));
    let landed = format!("Landed, {} in all", counted(summary.landed_count as usize, "task"));
    let lists = [
        list("Anomalies", &summary.anomalies),
        list("Decisions that agents made", &summary.decisions),
        list(&landed, &summary.landed),
        plan(piece),
    ];
    paragraphs(
        [warning(&checkpoint.title, &checkpoint.reason)].into_iter().chain(clusters).chain(lists),
    )
}

fn list(title: &str, items: &[TaskLine]) -> Vec<String> {
    let item = |line: &TaskLine| {
        let text = match line.text.as_str() {
            "" if line.title == line.task => "Done.",
            "" => &line.title,
            text => text,
        };
        task_item(&line.task, text)
    };
    let title = (!items.is_empty()).then(|| format!("{title}:"));
    let more = (items.len() > MAX_LINES).then(|| dim("  and more, which --json lists"));
    title.into_iter().chain(items.iter().take(MAX_LINES).flat_map(item)).chain(more).collect()
}

fn plan(piece: &PieceView) -> Vec<String> {
    let Some(plan) = piece.plans.last().filter(|plan| plan.state == PlanState::Proposed) else {
        return Vec::new();
    };
    let row = |Proposed { task, .. }: &Proposed| {
        let needs = if task.needs.is_empty() {
            String::new()
        } else {
            format!("needs {}", task.needs.join(", "))
        };
        let words = task.title.as_ref().or(task.brief.as_ref()).or(task.command.as_ref());
        let words = headline(words.map_or("", String::as_str), BRIEF_CHARS);
        [
            format!("  {}", style(safe_text::line(&task.id)).bold()),
            safe_text::line(&words),
            dim(&needs),
        ]
    };
    let title = match piece.plans.iter().filter(|it| it.state == PlanState::Superseded).count() {
        0 => "The plan:".to_owned(),
        count => format!("The plan, after {} superseded:", count),
    };
    [vec![title], table(plan.tasks.iter().map(row))].concat()
}

pub fn verdict(verdict: &Verdict) -> Vec<String> {
    let label = style(verdict.outcome.label()).bold();
    let title = match verdict.outcome {
        VerdictOutcome::Ready => format!("Verdict: {}", label.green()),
        VerdictOutcome::ReadyWithGaps => format!("Verdict: {}", label.yellow()),
        VerdictOutcome::NotReady => format!("Verdict: {}", label.red()),
        VerdictOutcome::Degraded => format!("{} (degraded)", label.yellow()),
    };
    let title = if verdict.outdated {
        format!("{title} {}", dim("(before the latest work)"))
    } else {
        title
    };
    let findings = (1..).zip(&verdict.findings).flat_map(|(number, finding)| {
        wrapped(&format!("  {number}. {}", safe_text::line(&finding.to_string())), "     ")
    });
    [title].into_iter().chain(prose(&verdict.summary)).chain(findings).collect()
}
