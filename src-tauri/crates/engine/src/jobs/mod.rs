//! Carries out the core's jobs, each on a thread of its own, and reports back.
//!
//! A job may be one that an earlier engine began. Launches and git steps can both be repeated
//! without effect, so adopting a live keeper or reading its exit record is the ordinary path.

mod accounts;
mod agent;
mod background;
mod diagnosis;
mod gate;
mod handoff;
mod notes;
mod prepare;
mod process;
mod prompts;
mod stagger;
mod task;

use std::panic::{AssertUnwindSafe, catch_unwind};

use reprise_core::{Code, Failure, Input, JobRef, Piece, Refusal, Report, StopReason, Work};
use reprise_git::{Glance, Interrupt, Repo, Worktree};
use reprise_host::Launch;

pub use self::accounts::{account, ask_who_pays};
use self::process::Runner;
pub use self::stagger::Stagger;
use crate::engine::{Engine, STORAGE_RETRY};
use crate::handle::Handle;
use crate::landed_work::BranchCheck;
use crate::places::Places;

type Order = Box<dyn FnOnce() -> Result<Report, Failure> + Send>;

impl Engine {
    pub fn run_job(&mut self, job: JobRef) {
        if self.running.contains(&job) {
            return;
        }
        let interrupt = Interrupt::default();
        let is_of_task = |(earlier, _): &mut (JobRef, _)| {
            (earlier.piece, &earlier.task) == (job.piece, &job.task)
        };
        let glance = self.glance.take_if(is_of_task).map(|(_, glance)| glance);
        let Some((order, worktree)) = self.order(&job, &interrupt, glance) else { return };
        self.interrupts.insert(job.clone(), interrupt);
        self.running.insert(job.clone());
        let (handle, branch_check) = (self.handle.clone(), self.branch_check(&job));
        std::thread::spawn(move || {
            let fault = || {
                Failure::unexplained(
                    "A fault in Reprise ended this step. The engine's log has the details.",
                )
            };
            let report = catch_unwind(AssertUnwindSafe(order)).unwrap_or_else(|_| Err(fault()));
            let report = report.unwrap_or_else(Report::Failed);
            let remarks = worktree.iter().flat_map(Worktree::take_remarks);
            remarks.for_each(|text| task::remark(&handle, &job, &text));
            branch_check.into_iter().for_each(|check| check.run(&handle));
            crate::health::pause_if_disk_is_to_blame(&handle, &job, &report);
            deliver_with(&handle, &job, &report, worktree.and_then(|it| it.take_glance()));
            handle.tell(move |engine| {
                engine.running.remove(&job);
                engine.interrupts.remove(&job);
                engine.stages.remove(&job);
            });
        });
    }

    /// The report of such a job lets work build on the branch's tip, or calls a task done.
    fn branch_check(&self, job: &JobRef) -> Option<BranchCheck> {
        match self.world.job(job)?.work {
            Work::Prepare(_) | Work::Seal { .. } | Work::Rebase | Work::CheckOut => {
                BranchCheck::of(self, self.world.piece(job.piece).ok()?)
            }
            _ => None,
        }
    }

    pub fn stop_job(&self, job: &JobRef) {
        self.signal(job, |launch| launch.stop(StopReason::Operator));
    }

    pub fn kill_job(&self, job: &JobRef) {
        self.signal(job, Launch::force_quit);
    }

    fn signal(&self, job: &JobRef, send: impl Fn(&Launch) -> std::io::Result<()>) {
        if let Some(interrupt) = self.interrupts.get(job) {
            interrupt.raise();
        }
        for error in self.launches(job).iter().filter_map(|launch| send(launch).err()) {
            tracing::error!(%error, ?job, "a stop could not be passed on");
        }
    }

    /// The launches that the job has run or may run.
    pub fn launches(&self, reference: &JobRef) -> Vec<Launch> {
        let (Ok(piece), Some(job)) = (self.world.piece(reference.piece), self.world.job(reference))
        else {
            return Vec::new();
        };
        let places = Places::of(piece, &self.folder);
        match job.work {
            Work::Prepare(_)
            | Work::Launch(_)
            | Work::Setup
            | Work::Gate
            | Work::Recover
            | Work::Diagnose => vec![places.launch(job.id)],
            Work::Handoff(_)
            | Work::Merge { .. }
            | Work::Seal { .. }
            | Work::Rebase
            | Work::Land { .. }
            | Work::Tidy(_)
            | Work::CheckOut
            | Work::RemoveCheckout
            | Work::Clean => Vec::new(),
        }
    }

    fn order(
        &self,
        reference: &JobRef,
        interrupt: &Interrupt,
        glance: Option<Glance>,
    ) -> Option<(Order, Option<Worktree>)> {
        let piece = self.world.piece(reference.piece).ok()?;
        let job = self.world.job(reference)?;
        // An earlier engine may have been asked to stop it.
        if job.stop.is_some() {
            interrupt.raise();
        }
        let (work, repo) =
            (job.work.clone(), self.repo(piece).ok()?.with_interrupt(interrupt.clone()));
        let runner = Runner::new(self, piece, reference)?;
        let Some(id) = &reference.task else {
            return Some((gate::order(self, piece, &work, repo, runner)?, None));
        };
        let at = piece.find(id).ok()?;
        let worktree = task::worktree(self, piece, at, &work, &repo).after(glance);
        Some((task::order(self, piece, at, work, repo, worktree.clone(), runner)?, Some(worktree)))
    }

    pub fn repo(&self, piece: &Piece) -> Result<Repo, Refusal> {
        Ok(self.sandboxes(piece)?.repo())
    }
}

/// A report that cannot be stored, as on a full disk, is offered again until it can.
pub fn deliver(handle: &Handle, job: &JobRef, report: &Report) {
    deliver_with(handle, job, report, None);
}

/// The glance serves only a job of the same task that the report sets off at once.
fn deliver_with(handle: &Handle, job: &JobRef, report: &Report, mut glance: Option<Glance>) {
    loop {
        let input = Input::Report { job: job.clone(), report: report.clone() };
        let glance = glance.take().map(|glance| (job.clone(), glance));
        let apply = move |engine: &mut Engine| {
            engine.glance = glance;
            let applied = engine.apply(input, None);
            engine.glance = None;
            applied
        };
        match handle.ask(apply) {
            Err(refusal) if refusal.code == Code::Storage => std::thread::sleep(STORAGE_RETRY),
            _ => return,
        }
    }
}
