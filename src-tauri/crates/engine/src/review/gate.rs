//! The last run of a gate.

use reprise_api::{GateOutcome, GateRun};
use reprise_core::{Exit, ExitStatus, FailureKind, Phase, Piece, Step, StopReason};

use crate::places::Places;

/// Also the commit that it let land, if it did.
pub fn last_run(piece: &Piece, places: &Places) -> Option<(GateRun, Option<String>)> {
    let runs = piece.listed().iter().flat_map(|task| {
        task.attempts.iter().zip(1..).flat_map(move |(attempt, number)| {
            attempt.steps.iter().filter_map(move |step| match step {
                Step::Gate(job) => Some((*job, task, attempt, number)),
                _ => None,
            })
        })
    });
    let (job, task, attempt, number) = runs.max_by_key(|(job, ..)| *job)?;
    let launch = places.launch(job);
    let is_latest = number as usize == task.attempts.len();
    let has_landed = is_latest && matches!(task.phase(), Phase::Done { by_hand: false, .. });
    let has_failed = attempt.failure.as_ref().is_some_and(|it| it.is(FailureKind::GateFailed));
    let outcome = match launch.exit() {
        Some(Exit { status: ExitStatus::Code(0), stopped_for: None }) => GateOutcome::Passed,
        Some(Exit { status: ExitStatus::Code(_), stopped_for: None })
        | Some(Exit { stopped_for: Some(StopReason::Timeout), .. }) => GateOutcome::Failed,
        _ if task.progress.job.as_ref().is_some_and(|it| it.id == job) => GateOutcome::Running,
        // Its launch's folder may have been cleaned away.
        None if has_landed => GateOutcome::Passed,
        _ if has_failed => GateOutcome::Failed,
        _ => GateOutcome::Unfinished,
    };
    let command = launch.label().or(task.gate(piece.flow()).map(Into::into)).unwrap_or_default();
    let landed = task.progress.landed.clone();
    let run = GateRun {
        command,
        outcome,
        task: task.spec.id.clone(),
        attempt: number,
        covers_tip: false,
    };
    Some((run, landed.filter(|_| has_landed && outcome == GateOutcome::Passed)))
}
