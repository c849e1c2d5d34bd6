//! What the core believes is under way is what is under way.

use reprise_core::{PieceState, Task, TaskState};

use super::{Ledger, Step};
use crate::coverage::Coverage;

impl Ledger {
    pub(super) fn check_processes(&mut self, step: &Step, coverage: &mut Coverage) {
        let (world, runs) = (step.world, &step.host.runs);
        for (at, run) in runs.iter().enumerate() {
            let mut twins = runs[..at].iter().filter(|other| other.job.piece == run.job.piece);
            assert!(twins.all(|twin| twin.job.task != run.job.task), "A task runs twice at once.");
            let job = match step.subject(&run.job) {
                Some((_, task)) => &task.progress.job,
                None => {
                    &world.piece(run.job.piece).expect("A live piece is gone.").record().gating.job
                }
            };
            let job = job.as_ref().filter(|job| job.id == run.job.id);
            assert!(job.is_some(), "A live job is forgotten.");
            if run.killed {
                assert!(self.force_quit.contains(&run.job), "A kill came without Force Quit.");
                coverage.count("event", "kill");
            }
        }
        if let Some(run) = step.ended {
            assert!(world.job(&run.job).is_none(), "A job that is over is still waited for.");
        }
        for &id in step.changes.pieces.keys() {
            let piece = world.piece(id).unwrap();
            for (at, task) in crate::history::all_keys(piece).zip(piece.all_tasks()) {
                let run = step.host.run_of(id, &task.spec.id);
                assert!(task.progress.job.is_none() || run.is_some(), "A job was never ordered.");
                let is_at_work = run.is_some_and(|run| run.is_progress());
                match piece.task_state(at, world.holds()) {
                    TaskState::Running => assert!(
                        is_at_work && run.is_some_and(|run| run.spawned),
                        "A task is `running` without a process."
                    ),
                    TaskState::Pending => assert!(
                        !is_at_work || run.is_some_and(|run| !run.spawned),
                        "A task with a live process is `pending`."
                    ),
                    TaskState::Landing | TaskState::Reviewing => {}
                    _ => assert!(!is_at_work, "A task is shown at rest while it is at work."),
                }
            }
            let is_at_work = runs
                .iter()
                .any(|run| run.job.piece == id && run.is_progress() && !run.is_verdict());
            let is_settled = piece.tasks().iter().all(Task::is_settled);
            let is_judged = runs.iter().any(|run| run.job.piece == id && run.is_verdict());
            assert!(
                !piece.is_at_rest() || !(is_at_work || is_judged),
                "A piece is at rest while it is at work."
            );
            match piece.record().state {
                PieceState::Review | PieceState::Done => {
                    assert!(is_settled, "A piece is in review with a task that is not settled.")
                }
                PieceState::Halted => {
                    assert!(!is_at_work && !is_settled, "A piece is halted for no reason.")
                }
                PieceState::Draft => assert!(!is_at_work, "A draft is at work."),
                PieceState::Running | PieceState::Paused | PieceState::Checkpoint => {}
            }
        }
        if runs.is_empty() && world.next_deadline().is_none() {
            assert!(!world.has_work(), "A piece is stranded: it runs, with no job and no timer.");
        }
    }
}
