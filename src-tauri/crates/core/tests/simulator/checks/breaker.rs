//! The breaker trips at a threshold, not below it, and never twice on the same evidence.

use std::collections::BTreeSet;

use reprise_core::*;

use super::{Ledger, Step};
use crate::coverage::Coverage;

/// The simulator's own count.
#[derive(Clone, Default)]
pub struct Dossier {
    /// Each task with each anomaly that it has ever reported.
    heard: Vec<(String, AgentReport)>,
    /// What has not been acknowledged: the kind, the key and the task.
    open: Vec<(String, String, String)>,
    tripped: BTreeSet<(String, String)>,
}

const FAILURE: &str = "failure";

impl Dossier {
    fn reaches_threshold(&self, kind: &str, key: &str) -> bool {
        let tasks = self.open.iter().filter(|it| it.0 == kind && it.1 == key).map(|it| &it.2);
        match kind {
            "debt" => tasks.count() >= 3,
            FAILURE => tasks.collect::<BTreeSet<_>>().len() >= 3,
            _ => tasks.collect::<BTreeSet<_>>().len() >= 2,
        }
    }

    /// The kind and key of each new piece of evidence.
    fn hear(&mut self, task: &str, reports: &[AgentReport]) -> Vec<(String, String)> {
        let mut news = Vec::new();
        for report in reports {
            let entry = (task.to_owned(), report.clone());
            if let AgentReport::Anomaly { kind, key, .. } = report
                && !self.heard.contains(&entry)
            {
                let word = key
                    .to_lowercase()
                    .split(' ')
                    .next()
                    .filter(|_| kind != "debt")
                    .unwrap_or("")
                    .to_owned();
                self.heard.push(entry);
                self.open.push((kind.clone(), word.clone(), task.to_owned()));
                news.push((kind.clone(), word));
            }
        }
        news
    }

    fn withdraw_failure(&mut self, task: &str) {
        self.open.retain(|it| it.0 != FAILURE || it.2 != task);
    }

    /// After a restore, which may have found a task landed or lifted the checkpoint.
    pub fn take_stock(&mut self, piece: &Piece) {
        piece
            .tasks()
            .iter()
            .filter(|task| task.is_done())
            .for_each(|task| self.withdraw_failure(&task.spec.id));
        self.follow_checkpoint(piece);
    }

    fn follow_checkpoint(&mut self, piece: &Piece) {
        if !piece.record().lifecycle.waits_at(Trigger::CircuitBreaker) {
            let acknowledged = std::mem::take(&mut self.tripped);
            self.open.retain(|it| !acknowledged.contains(&(it.0.clone(), it.1.clone())));
        }
    }
}

impl Ledger {
    pub(super) fn check_breaker(&mut self, step: &Step, coverage: &mut Coverage) {
        for (&id, changed) in &step.changes.pieces {
            let piece = step.world.piece(id).unwrap();
            let dossier = &mut self.piece(id).dossier;
            let mut news = Vec::new();
            if let Input::Report { job: JobRef { piece, task: Some(task), .. }, report } =
                step.input
                && *piece == id
            {
                news = match report {
                    JobReport::Update(JobUpdate::Reported(report)) => {
                        dossier.hear(task, std::slice::from_ref(report))
                    }
                    JobReport::Finished(JobResult::Launch(LaunchResult::Ended {
                        ending, ..
                    })) => dossier.hear(task, &ending.reports),
                    _ => Vec::new(),
                };
            }
            for task in changed.tasks.keys().map(|at| piece.task(*at)) {
                let name = &task.spec.id;
                let is_final = matches!(task.status(), TaskStatus::Failed { .. })
                    && step.told(id, name, "task_failed");
                let counts = is_final && task.failure().is_some_and(has_error_text);
                if counts || task.is_done() {
                    dossier.withdraw_failure(name);
                }
                if counts {
                    dossier.open.push((FAILURE.into(), String::new(), name.clone()));
                    news.push((FAILURE.into(), String::new()));
                }
            }
            news.retain(|(kind, key)| dossier.reaches_threshold(kind, key));
            let lifecycle = &piece.record().lifecycle;
            if changed.events.iter().any(|event| event.kind.name() == "breaker_tripped") {
                assert!(
                    !news.is_empty(),
                    "The breaker trips below its threshold, or on old evidence."
                );
                assert!(piece.flow().breaker, "The breaker trips though it is off.");
            }
            let is_tripped = lifecycle.waits_at(Trigger::CircuitBreaker);
            let is_unstarted = |task: &Task| {
                matches!(task.status(), TaskStatus::Pending(_)) && task.attempts.is_empty()
            };
            let was_unstarted =
                |task: &&Task| step.before.task(id, &task.spec.id).is_some_and(is_unstarted);
            let protects = piece.tasks().iter().filter(was_unstarted).any(is_unstarted);
            assert!(
                is_tripped || news.is_empty() || !protects || !piece.flow().breaker,
                "The breaker does not trip at its threshold."
            );
            let known =
                step.before.pieces.get(&id).map_or(0, |rows| rows.record.lifecycle.tripped.len());
            if lifecycle.tripped.len() > known
                || changed.events.iter().any(|it| it.kind.name() == "breaker_tripped")
            {
                // A report may trip it, and the same step's failure then skip all that there was to protect.
                let is_on_failures =
                    lifecycle.tripped.iter().any(|it| it.pattern.name() == "retry_cluster");
                news.retain(|(kind, _)| kind != FAILURE || is_on_failures || protects);
                dossier.tripped.extend(news);
            }
            dossier.follow_checkpoint(piece);
            lifecycle.tripped.iter().for_each(|it| coverage.count("tripped", it.pattern.name()));
            let launches =
                step.host.runs.iter().filter(|run| run.job.piece == id && run.is_launch());
            let mut live = launches.filter(|run| !step.is_restorer(&run.job));
            assert!(
                !is_tripped || live.all(|run| run.stop_asked || run.agent.is_none()),
                "A conversation goes on past the breaker."
            );
        }
    }
}

fn has_error_text(failure: &Failure) -> bool {
    use FailureKind::{Crashed, GateFailed, NeverStarted, SetupFailed};
    failure.reason().contains(crate::reports::ERROR_TEXT)
        && matches!(failure.kind, None | Some(Crashed | GateFailed | NeverStarted | SetupFailed))
}
