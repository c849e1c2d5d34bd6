//! Carries out one job, on its own thread.
//!
//! The job may have been begun before a restart of the engine. Launches and git steps can both be
//! repeated without effect, so adopting a live keeper or reading its exit record is the ordinary path.

mod agent;
mod check;
mod diagnosis;
mod gate;
mod handoff;
mod last_seen;
mod prepare;
mod runner;
mod shortage;
mod task;
mod worker;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::Receiver;

use reprise_core::{Failure, JobReport};
use reprise_git::Interrupt;

pub use self::check::Check;
pub use self::last_seen::LastSeen;
use self::runner::Checkout;
pub use self::runner::{LaunchKind, Runner};
pub use self::shortage::recognised_in as recognise_shortage;
use self::worker::{JobWorker, Owner};
use crate::order::{JobOrder, JobOwner};
use crate::places::Places;
use crate::update::Update;
use crate::workspace::Workspace;

/// Returns the job's final report, even if the job panics.
pub fn run(
    workspace: &Workspace,
    order: &JobOrder,
    interrupt: Interrupt,
    answers: Receiver<bool>,
) -> JobReport {
    let sandboxes = workspace.sandboxes(Some(order.reference.piece), order.sandbox.clone());
    let repo = sandboxes.repo().with_interrupt(interrupt);
    let places = Places::of(order.names.clone(), &workspace.data);
    let runner = |checkout, folder| {
        Runner::new(workspace, order, &places, &sandboxes, answers, checkout, folder)
    };
    match &order.owner {
        JobOwner::Task(task) => {
            let worktree = task::worktree(workspace, order, task, &places, &repo);
            let mut runner = runner(Checkout::Task(&worktree), places.worktree(&task.name));
            runner.set_task(&task.spec.id, task.attempt_count);
            let seen = workspace.last_seen.take(&runner.folder).filter(|_| task.follows_at_once);
            let report = perform(JobWorker {
                runner,
                repo: &repo,
                owner: Owner::Task(task, &worktree),
                seen,
            });
            for text in worktree.take_remarks() {
                workspace
                    .outbox
                    .send(Update::WorktreeRemark { job: order.reference.clone(), text });
            }
            report
        }
        JobOwner::Gate(gate) => {
            let checkout = repo.gate_checkout(&places.gate_checkout());
            let mut runner = runner(Checkout::Gate(&checkout), places.gate_checkout());
            if let Some((id, attempt)) = &gate.lone_task {
                runner.set_task(id, *attempt);
            }
            perform(JobWorker {
                runner,
                repo: &repo,
                owner: Owner::Gate(gate, &checkout),
                seen: None,
            })
        }
    }
}

fn perform(mut worker: JobWorker) -> JobReport {
    let work = worker.runner.order.job.work.clone();
    let report = catch_unwind(AssertUnwindSafe(|| work.perform(&mut worker)));
    shortage::recognised_in(report.unwrap_or_else(|_| JobReport::Failed(internal_fault())))
}

/// The failure of a job that panicked, or whose order made no sense.
pub fn internal_fault() -> Failure {
    Failure::unexplained("A fault in Reprise ended this step. The engine's log has the details.")
}
