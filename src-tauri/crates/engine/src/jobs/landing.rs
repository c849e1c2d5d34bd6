//! Moves a piece's branch. The engine runs this job itself, because the branch is in the user's
//! repository, wherever the tasks' worktrees are.

use std::panic::{AssertUnwindSafe, catch_unwind};

use reprise_core::{JobRef, Report};
use reprise_git::{Interrupt, Landing};

use crate::engine::Engine;
use crate::handle::Message;
use crate::health;
use crate::places::Places;

/// Moves the branch from `tip` to `commit` on another thread. Returns what interrupts that.
pub fn start(engine: &Engine, job: &JobRef, tip: &str, commit: &str) -> Option<Interrupt> {
    let (piece, interrupt) = (engine.world.piece(job.piece).ok()?, Interrupt::default());
    // The stop may have been ordered before a restart of the engine.
    if engine.world.job(job)?.stop.is_some() {
        interrupt.raise();
    }
    let repo = engine.repo(piece).ok()?.with_interrupt(interrupt.clone());
    let (places, first) = (Places::of(piece, &engine.folder), piece.find(job.task.as_ref()?).ok()?);
    let receipt = |(at, end): (usize, &str)| (places.landed(&piece.tasks()[at]), end.to_owned());
    let receipts = Vec::from_iter(piece.landing_with(first, commit).into_iter().map(receipt));
    let (branch, tip, commit) = (piece.record().branch.clone(), tip.to_owned(), commit.to_owned());
    let (handle, job) = (engine.handle.clone(), job.clone());
    std::thread::spawn(move || {
        let land = AssertUnwindSafe(|| repo.land(&branch, &tip, &commit, &receipts));
        let report = match catch_unwind(land) {
            Ok(Ok(Landing::Landed)) => Report::Succeeded,
            Ok(Ok(Landing::TipMoved)) => Report::TipMoved,
            Ok(Err(failure)) => Report::Failed(failure),
            Err(_panic) => Report::Failed(reprise_workspace::internal_fault()),
        };
        health::pause_if_disk_is_to_blame(&handle, &job, &report);
        handle.send(Message::JobFinished { job, report: Box::new(report) });
    });
    Some(interrupt)
}
