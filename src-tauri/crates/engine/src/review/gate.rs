//! The last run of a gate on a task's work.

use reprise_api::{GateOutcome, GateRun};
use reprise_core::{Exit, ExitStatus, FailureKind, Phase, Piece, Step, StopReason, Task};

use crate::places::Places;

pub struct LastRun {
    run: GateRun,
    /// Where the commits that it let land end, unless the check from nothing is owed or has failed.
    landed: Vec<String>,
}

impl LastRun {
    pub fn of(piece: &Piece, places: &Places) -> Option<Self> {
        let runs = || {
            piece.listed().iter().flat_map(|task| {
                task.attempts.iter().zip(1..).flat_map(move |(attempt, number)| {
                    attempt.steps.iter().filter_map(move |step| match step {
                        Step::Gate(job) => Some((*job, task, attempt, number)),
                        _ => None,
                    })
                })
            })
        };
        let has_landed = |task: &Task, number: u32| {
            number as usize == task.attempts.len()
                && matches!(task.phase(), Phase::Done { by_hand: false, .. })
        };
        let (job, task, attempt, number) = runs().max_by_key(|(job, ..)| *job)?;
        let launch = places.launch(job);
        let has_failed = attempt.failure.as_ref().is_some_and(|it| it.is(FailureKind::GateFailed));
        let is_running = piece.record().gating.job.as_ref().is_some_and(|it| it.id == job);
        let outcome = match launch.exit() {
            Some(Exit { status: ExitStatus::Code(0), stopped_for: None }) => GateOutcome::Passed,
            Some(Exit { status: ExitStatus::Code(_), stopped_for: None })
            | Some(Exit { stopped_for: Some(StopReason::Timeout), .. }) => GateOutcome::Failed,
            _ if is_running => GateOutcome::Running,
            // Its launch's folder may have been cleaned away.
            None if has_landed(task, number) => GateOutcome::Passed,
            _ if has_failed => GateOutcome::Failed,
            _ => GateOutcome::Unfinished,
        };
        let command =
            launch.label().or(task.gate(piece.flow()).map(Into::into)).unwrap_or_default();
        let landed = runs()
            .filter(|(run, task, _, number)| *run == job && has_landed(task, *number))
            .filter_map(|(_, task, ..)| task.progress.landed.clone())
            .filter(|_| piece.is_green());
        let task = task.spec.id.clone();
        let run = GateRun { command, outcome, task, attempt: number, covers_tip: false };
        Some(Self { run, landed: landed.collect() })
    }

    /// `passed` is the gate that a fresh clone of `tip` is known to pass.
    pub fn seen_from(self, tip: &str, passed: Option<&str>) -> GateRun {
        let covers = self.landed.iter().any(|it| it == tip) || passed == Some(&self.run.command);
        GateRun { covers_tip: covers && self.run.outcome == GateOutcome::Passed, ..self.run }
    }
}
