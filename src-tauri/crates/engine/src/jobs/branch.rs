//! Moves a piece's branch. The engine runs these jobs itself, because the branch is in the user's
//! repository, wherever the tasks' worktrees are.

use std::panic::{AssertUnwindSafe, catch_unwind};

use reprise_core::{Failure, Opened, Piece, Work};
use reprise_core::{JobRef, JobReport, JobResult, LandOrder, LandResult};
use reprise_git::Repo;
use reprise_git::{Interrupt, Landing};

use crate::handle::Handle;
use crate::health;
use crate::message::Message;
use crate::places::Places;
use crate::state::State;

type Move = Box<dyn FnOnce(&Repo, &str) -> Result<JobResult, Failure> + Send>;

/// Runs a job of `Work::Land` or `Work::Open` on another thread. Returns what interrupts it, or the
/// error of a host that has no thread to spare.
pub fn start(handle: &Handle, state: &State, job: &JobRef) -> Option<std::io::Result<Interrupt>> {
    let (piece, stored, interrupt) =
        (state.world.piece(job.piece).ok()?, state.world.job(job)?, Interrupt::default());
    // The stop may have been ordered before a restart of the engine.
    if stored.stop.is_some() {
        interrupt.raise();
    }
    let repo = state.repo(piece).ok()?.with_interrupt(interrupt.clone());
    let work = match &stored.work {
        Work::Land(order) => landing(state, piece, job, order.clone())?,
        Work::Open(base) => opening(base.clone(), reprise_host::short_name(state.folder.root())),
        _ => return None,
    };
    let (handle, job, branch) = (handle.clone(), job.clone(), piece.record().branch.clone());
    let started = std::thread::Builder::new().spawn(move || {
        let report = match catch_unwind(AssertUnwindSafe(|| work(&repo, &branch))) {
            Ok(Ok(result)) => JobReport::Finished(result),
            Ok(Err(failure)) => reprise_workspace::recognise_shortage(JobReport::Failed(failure)),
            Err(_panic) => JobReport::Failed(reprise_workspace::internal_fault()),
        };
        health::pause_if_disk_is_to_blame(&handle, &job, &report);
        handle.send(Message::JobFinished { job, report: Box::new(report) });
    });
    Some(started.map(|_| interrupt))
}

fn landing(
    state: &State,
    piece: &Piece,
    job: &JobRef,
    LandOrder { tip, commit }: LandOrder,
) -> Option<Move> {
    let (places, first) = (Places::of(piece, &state.folder), piece.find(job.task.as_ref()?).ok()?);
    let receipt = |(at, end): (_, &str)| (places.landed(piece.task(at)), end.to_owned());
    let receipts = Vec::from_iter(piece.landing_with(first, &commit).into_iter().map(receipt));
    Some(Box::new(move |repo, branch| {
        Ok(JobResult::Land(match repo.land(branch, &tip, &commit, &receipts)? {
            Landing::Landed => LandResult::Landed,
            Landing::TipMoved => LandResult::TipMoved,
        }))
    }))
}

fn opening(base: String, owner: String) -> Move {
    Box::new(move |repo, branch| match repo.open_branch(branch, Some(&base), &owner) {
        Ok(base) => Ok(JobResult::Open(Opened { base_name: base.name, base_commit: base.commit })),
        Err(refusal) => Err(Failure::unexplained(refusal.message)),
    })
}
