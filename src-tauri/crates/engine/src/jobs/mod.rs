//! Connects the core to the workspace: effects become orders, and updates become inputs.

mod briefing;
mod landing;
mod orders;
mod spares;
mod updates;

use std::collections::HashMap;
use std::sync::Arc;

use reprise_core::{JobRef, Piece, Refusal, Report, Work};
use reprise_git::{Interrupt, Repo};
use reprise_host::Launch;
use reprise_workspace::{Order, Sandboxes};
pub use reprise_workspace::{account, ask_who_pays};

pub use self::orders::sandbox_settings;
pub use self::spares::SpareCounts;
pub use self::updates::{receive, retry_reports, store_report};
use crate::engine::Engine;
use crate::landed_work::BranchCheck;

/// What the engine keeps in memory about its running jobs.
#[derive(Default)]
pub struct JobState {
    /// The check of the piece's branch that must come before a job's final report.
    branch_checks: HashMap<JobRef, BranchCheck>,
    /// Carries a stop to the git commands of each landing.
    landings: HashMap<JobRef, Interrupt>,
    /// The jobs that wait to remove a worktree until no task of their piece is starting.
    waiting_to_tidy: Vec<JobRef>,
    /// The reports that could not be stored yet, as on a full disk, oldest first.
    unstored: Vec<(JobRef, Report)>,
}

/// Starts a job, unless it is running already.
pub fn run(engine: &mut Engine, job: JobRef) {
    if engine.running.contains(&job) || start(engine, &job).is_none() {
        return;
    }
    if let Some(check) = branch_check(engine, &job) {
        engine.jobs.branch_checks.insert(job.clone(), check);
    }
    engine.running.insert(job);
}

/// Returns `None` if the world no longer has the job, its task or its project.
fn start(engine: &mut Engine, job: &JobRef) -> Option<()> {
    if let Work::Land { tip, commit } = &engine.world.job(job)?.work {
        let interrupt = landing::start(engine, job, tip, commit)?;
        engine.jobs.landings.insert(job.clone(), interrupt);
    } else {
        engine.workspace.send(Order::Run(Box::new(orders::job_order(engine, job)?)));
    }
    Some(())
}

/// The reports of these jobs let work build on the branch's tip, or call a task done. So the core
/// must first hear whether the branch has lost landed work.
fn branch_check(engine: &Engine, job: &JobRef) -> Option<BranchCheck> {
    match engine.world.job(job)?.work {
        Work::Prepare(_) | Work::Seal { .. } | Work::Rebase | Work::CheckOut => {
            BranchCheck::of(engine, engine.world.piece(job.piece).ok()?)
        }
        _ => None,
    }
}

pub fn stop(engine: &Engine, job: JobRef) {
    engine.jobs.landings.get(&job).inspect(|landing| landing.raise());
    engine.workspace.send(Order::Stop { launch: orders::launch_of(&engine.world, &job), job });
}

pub fn kill(engine: &Engine, job: JobRef) {
    engine.jobs.landings.get(&job).inspect(|landing| landing.raise());
    engine.workspace.send(Order::Kill { launch: orders::launch_of(&engine.world, &job), job });
}

pub fn send_notes(engine: &Engine, job: &JobRef) {
    if let Some(order) = orders::notes_order(&engine.world, job) {
        engine.workspace.send(order);
    }
}

/// Sends the orders that follow from the state of the world rather than from an effect.
pub fn after_turn(engine: &mut Engine) {
    spares::adjust(engine);
    let Engine { world, workspace, jobs, .. } = engine;
    let may_tidy = |job: &mut JobRef| !world.piece(job.piece).is_ok_and(Piece::is_starting_task);
    for job in jobs.waiting_to_tidy.extract_if(.., may_tidy) {
        workspace.send(Order::Answer { job, may_go_on: true });
    }
}

/// These use the workspace's files directly, so they need it to be on the engine's own disk.
impl Engine {
    /// Returns the launch that the job has run or may run, if its kind of work has one.
    pub fn launches(&self, job: &JobRef) -> Vec<Launch> {
        Vec::from_iter(orders::launch_of(&self.world, job).map(|it| it.locate(&self.folder)))
    }

    pub fn sandboxes(&self, piece: &Piece) -> Result<Arc<Sandboxes>, Refusal> {
        Ok(self.workspace.sandboxes(Some(piece.record().id), orders::sandbox_of(self, piece)?))
    }

    pub fn repo(&self, piece: &Piece) -> Result<Repo, Refusal> {
        Ok(self.sandboxes(piece)?.repo())
    }
}
