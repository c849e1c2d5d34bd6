//! Moves a piece's branch. The engine runs this job itself, because the branch is in the user's
//! repository, wherever the tasks' worktrees are.

use std::panic::{AssertUnwindSafe, catch_unwind};

use reprise_core::{JobRef, JobReport, JobResult, LandOrder, LandResult};
use reprise_git::{Interrupt, Landing};

use crate::handle::Handle;
use crate::health;
use crate::message::Message;
use crate::places::Places;
use crate::state::State;

/// Moves the branch from `tip` to `commit` on another thread. Returns what interrupts that, or
/// the error of a host that has no thread to spare.
pub fn start(
    handle: &Handle,
    state: &State,
    job: &JobRef,
    LandOrder { tip, commit }: LandOrder,
) -> Option<std::io::Result<Interrupt>> {
    let (piece, interrupt) = (state.world.piece(job.piece).ok()?, Interrupt::default());
    // The stop may have been ordered before a restart of the engine.
    if state.world.job(job)?.stop.is_some() {
        interrupt.raise();
    }
    let repo = state.repo(piece).ok()?.with_interrupt(interrupt.clone());
    let (places, first) = (Places::of(piece, &state.folder), piece.find(job.task.as_ref()?).ok()?);
    let receipt = |(at, end): (_, &str)| (places.landed(piece.task(at)), end.to_owned());
    let receipts = Vec::from_iter(piece.landing_with(first, &commit).into_iter().map(receipt));
    let (handle, job, branch) = (handle.clone(), job.clone(), piece.record().branch.clone());
    let started = std::thread::Builder::new().spawn(move || {
        let land = AssertUnwindSafe(|| repo.land(&branch, &tip, &commit, &receipts));
        let report = match catch_unwind(land) {
            Ok(Ok(Landing::Landed)) => JobReport::Finished(JobResult::Land(LandResult::Landed)),
            Ok(Ok(Landing::TipMoved)) => JobReport::Finished(JobResult::Land(LandResult::TipMoved)),
            Ok(Err(failure)) => reprise_workspace::recognise_shortage(JobReport::Failed(failure)),
            Err(_panic) => JobReport::Failed(reprise_workspace::internal_fault()),
        };
        health::pause_if_disk_is_to_blame(&handle, &job, &report);
        handle.send(Message::JobFinished { job, report: Box::new(report) });
    });
    Some(started.map(|_| interrupt))
}
