//! Carries out the core's jobs, each on a thread of its own, and reports back.
//!
//! A job may be one that an earlier engine began. Launches and git steps can both be repeated
//! without effect, so adopting a live keeper or reading its exit record is the ordinary path.

mod agent;
mod background;
mod base;
mod diagnosis;
mod handoff;
mod prepare;
mod process;
mod prompts;
mod stagger;
mod sync;
mod task;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use reprise_core::{
    Code, Ending, Failure, Input, JobRef, Outcome, Piece, Refusal, Report, StopReason, Work,
};
use reprise_git::{Interrupt, Repo};
use reprise_host::Launch;

pub use self::agent::account;
use self::process::Runner;
pub use self::stagger::Stagger;
use crate::engine::{Engine, STORAGE_RETRY};
use crate::handle::Handle;
use crate::logging;
use crate::places::Places;

type Order = Box<dyn FnOnce() -> Result<Report, Failure> + Send>;

impl Engine {
    pub fn run_job(&mut self, job: JobRef) {
        if self.running.contains(&job) {
            return;
        }
        let interrupt = Interrupt::default();
        let Some(order) = self.order(&job, &interrupt) else { return };
        self.interrupts.insert(job.clone(), interrupt);
        self.running.insert(job.clone());
        let handle = self.handle.clone();
        std::thread::spawn(move || {
            let fault = || {
                Failure::unexplained(
                    "A fault in Reprise ended this step. The engine's log has the details.",
                )
            };
            let report = catch_unwind(AssertUnwindSafe(order)).unwrap_or_else(|_| Err(fault()));
            let mut report = report.unwrap_or_else(Report::Failed);
            conceal_secrets(&mut report);
            crate::health::pause_if_disk_is_to_blame(&handle, &job, &report);
            deliver(&handle, &job, &report);
            handle.tell(move |engine| {
                engine.running.remove(&job);
                engine.interrupts.remove(&job);
                engine.stages.remove(&job);
            });
        });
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
            | Work::Gate { .. }
            | Work::Recover
            | Work::Diagnose => vec![places.launch(job.id)],
            Work::CheckBase => places.base_launches(job.id).into(),
            Work::Handoff(_)
            | Work::Merge { .. }
            | Work::Seal { .. }
            | Work::Rebase
            | Work::Land { .. }
            | Work::Tidy
            | Work::Clean => Vec::new(),
        }
    }

    fn order(&self, reference: &JobRef, interrupt: &Interrupt) -> Option<Order> {
        let piece = self.world.piece(reference.piece).ok()?;
        let job = self.world.job(reference)?;
        // An earlier engine may have been asked to stop it.
        if job.stop.is_some() {
            interrupt.raise();
        }
        let (work, repo) =
            (job.work.clone(), self.repo(piece).ok()?.with_interrupt(interrupt.clone()));
        let runner = Runner::new(self, piece, reference);
        match &reference.task {
            Some(id) => task::order(self, piece, piece.find(id).ok()?, work, repo, runner),
            None => base::order(self, piece, repo, runner),
        }
    }

    pub fn repo(&self, piece: &Piece) -> Result<Repo, Refusal> {
        let project = self.world.project(piece.record().project)?;
        Ok(Repo::at(Path::new(&project.path), self.environment(piece.record().id).clone()))
    }
}

/// Reasons and summaries quote what a process printed, and are stored.
fn conceal_secrets(report: &mut Report) {
    match report {
        Report::Failed(Failure { reason: text, .. })
        | Report::HandedOff { note: text, .. }
        | Report::Ended {
            ending:
                Ending {
                    outcome:
                        Outcome::Failed(Failure { reason: text, .. })
                        | Outcome::Finished { summary: text, .. },
                    ..
                },
            ..
        } => logging::conceal(text),
        _ => {}
    }
}

/// A report that cannot be stored, as on a full disk, is offered again until it can.
pub fn deliver(handle: &Handle, job: &JobRef, report: &Report) {
    loop {
        let input = Input::Report { job: job.clone(), report: report.clone() };
        match handle.ask(move |engine| engine.apply(input, None)) {
            Err(refusal) if refusal.code == Code::Storage => std::thread::sleep(STORAGE_RETRY),
            _ => return,
        }
    }
}
