//! The last run of a gate on a task's work.

use reprise_api::{GateOutcome, GateRun};
use reprise_core::{Exit, ExitStatus, FailureKind, Piece, Step, StopReason, Task, TaskStatus};

use reprise_host::Launch;

use crate::places::Places;

pub struct LastRun {
    /// The run as the database has it. The launch's folder is more exact, but it may have been
    /// removed.
    run: GateRun,
    launch: Launch,
    has_failed: bool,
    /// The last commit of each task that this run let land. It is empty if the check in a fresh
    /// clone is still due or has failed.
    landed: Vec<String>,
}

impl LastRun {
    pub fn of(piece: &Piece, places: &Places) -> Option<Self> {
        let runs = || {
            piece.tasks().iter().flat_map(|task| {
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
                && matches!(task.status(), TaskStatus::Done { by_hand: false, .. })
        };
        let (job, task, attempt, number) = runs().max_by_key(|(job, ..)| *job)?;
        let launch = places.launch(job);
        let has_failed = attempt.failure.as_ref().is_some_and(|it| it.is(FailureKind::GateFailed));
        let is_running = piece.record().gating.job.as_ref().is_some_and(|it| it.id == job);
        let outcome = match () {
            () if is_running => GateOutcome::Running,
            () if has_landed(task, number) => GateOutcome::Passed,
            () if has_failed => GateOutcome::Failed,
            () => GateOutcome::Unfinished,
        };
        let command = task.gate(piece.flow()).unwrap_or_default().to_owned();
        let landed = runs()
            .filter(|(run, task, _, number)| *run == job && has_landed(task, *number))
            .filter_map(|(_, task, ..)| Some(task.progress.landed.clone()?.commit))
            .filter(|_| piece.is_green());
        let task = task.spec.id.clone();
        let run = GateRun { command, outcome, task, attempt: number, covers_tip: false };
        Some(Self { run, launch, has_failed, landed: landed.collect() })
    }

    /// Describes the run, and whether it covers `tip`. `passed` is the gate that a fresh clone of
    /// `tip` is known to pass.
    pub fn view_at(self, tip: &str, passed: Option<&str>) -> GateRun {
        let outcome = match (self.launch.exit(), self.run.outcome) {
            (Some(Exit { status: ExitStatus::Code(0), stopped_for: None }), _) => {
                GateOutcome::Passed
            }
            (Some(Exit { status: ExitStatus::Code(_), stopped_for: None }), _)
            | (Some(Exit { stopped_for: Some(StopReason::Timeout), .. }), _) => GateOutcome::Failed,
            (Some(_), GateOutcome::Passed) if self.has_failed => GateOutcome::Failed,
            (Some(_), GateOutcome::Passed) => GateOutcome::Unfinished,
            (_, recorded) => recorded,
        };
        let command = self.launch.label().unwrap_or(self.run.command);
        let covers = self.landed.iter().any(|it| it == tip) || passed == Some(&command);
        GateRun {
            covers_tip: covers && outcome == GateOutcome::Passed,
            outcome,
            command,
            ..self.run
        }
    }
}
