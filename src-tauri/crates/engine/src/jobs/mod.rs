//! Connects the core to the workspace: effects become orders, and updates become inputs.

mod branch;
mod briefing;
mod orders;
mod spares;

use std::collections::HashMap;
use std::thread;
use std::time::{Duration, Instant};

use reprise_core::{
    Effect, Event, Input, JobRef, JobReport, Observation, Piece, Refusal, Work, World,
};
use reprise_git::Interrupt;
use reprise_workspace::{Order, Update};

use self::spares::SpareCounts;
use crate::handle::{Handle, STORAGE_RETRY};
use crate::health;
use crate::landed_work::BranchCheck;
use crate::message::Message;
use crate::state::State;

/// What the loop keeps in memory about its running jobs.
pub struct Jobs {
    handle: Handle,
    spares: SpareCounts,
    /// The check of the piece's branch that must come before a job's final report.
    branch_checks: HashMap<JobRef, BranchCheck>,
    /// Carries a stop to the git commands of each landing.
    landings: HashMap<JobRef, Interrupt>,
    /// The jobs that wait to remove a worktree until no task of their piece is starting.
    waiting_to_tidy: Vec<JobRef>,
    /// Oldest first.
    deferred: Vec<Deferred>,
    retry_at: Option<Instant>,
}

/// A step that the host had no room for: no thread, or no space on the disk.
pub enum Deferred {
    Start(JobRef),
    Check(JobRef, JobReport),
    Store(JobRef, JobReport),
}

impl Jobs {
    pub fn new(handle: Handle) -> Self {
        Self {
            handle,
            spares: SpareCounts::default(),
            branch_checks: HashMap::new(),
            landings: HashMap::new(),
            waiting_to_tidy: Vec::new(),
            deferred: Vec::new(),
            retry_at: None,
        }
    }

    /// Whether no spare worktree is left to make or remove, and no step to try again.
    pub fn is_idle(&self) -> bool {
        self.spares.is_empty() && self.deferred.is_empty()
    }

    pub fn carry_out(&mut self, state: &mut State, effect: Effect) {
        if let Effect::Stop(job) | Effect::Kill(job) = &effect {
            self.landings.get(job).inspect(|landing| landing.raise());
        }
        let order = match effect {
            Effect::Run(job) => return self.start(state, job).unwrap_or_default(),
            Effect::Stop(job) => Some(Order::Stop { launch: state.launch_ref(&job), job }),
            Effect::Kill(job) => Some(Order::Kill { launch: state.launch_ref(&job), job }),
            Effect::SendNotes(job) => orders::notes_order(state, &job),
        };
        order.into_iter().for_each(|order| state.workspace.send(order));
    }

    /// Returns `None` if the job is running already, or if the world no longer has all that it needs.
    fn start(&mut self, state: &mut State, job: JobRef) -> Option<()> {
        let work = &state.world.job(&job).filter(|_| !state.running.contains(&job))?.work;
        if matches!(work, Work::Land(_) | Work::Open(_)) {
            let Ok(landing) = branch::start(&self.handle, state, &job)? else {
                self.defer(Deferred::Start(job));
                return Some(());
            };
            self.landings.insert(job.clone(), landing);
        } else {
            state.workspace.send(Order::Run(Box::new(orders::job_order(state, &job)?)));
        }
        // The reports of these jobs let work build on the branch's tip, or call a task done. So the
        // core must first hear whether the branch has lost landed work.
        if matches!(work, Work::Prepare(_) | Work::Seal(_) | Work::Rebase | Work::CheckOut) {
            let check = state.world.piece(job.piece).ok().and_then(|it| BranchCheck::of(state, it));
            self.branch_checks.extend(check.map(|check| (job.clone(), check)));
        }
        state.running.insert(job);
        Some(())
    }

    /// Starts each stored job that is not running, since its task would otherwise never end.
    /// Returns each such job, and whether it could be started.
    pub fn restart_dropped(&mut self, state: &mut State) -> Vec<(JobRef, bool)> {
        let effects = state.world.pending_effects();
        let dropped = |effect| match effect {
            Effect::Run(job) if !state.running.contains(&job) && !self.is_deferred(&job) => {
                Some((job.clone(), self.start(state, job).is_some()))
            }
            _ => None,
        };
        effects.into_iter().filter_map(dropped).collect()
    }

    /// Returns an input for the core, if the update calls for one at once.
    pub fn receive(&mut self, state: &mut State, update: Update) -> Option<Input> {
        let remark =
            |piece, event| Some(Input::Observe { piece, observation: Observation::Remark(event) });
        match update {
            Update::Report { job, report } => self.check_before_report(job, *report),
            Update::NotBegun(job) => {
                state.running.remove(&job);
                self.defer(Deferred::Start(job));
            }
            Update::Output { job, stage } => state.output.note(job, stage),
            Update::WorktreeRemark { job, text } => {
                let text =
                    job.task.map(|task| format!("Task `{task}`: ")).unwrap_or_default() + &text;
                tracing::info!(text, "a remark on a worktree");
                return remark(job.piece, Event::WorktreeRemark(text));
            }
            Update::PromptIgnored { piece, fault: Refusal { message, hint, .. } } => {
                let text = format!("{message} It is left out. {}", hint.unwrap_or_default());
                return remark(piece, Event::PromptIgnored(text));
            }
            Update::MayLaunch(job) => {
                let may_go_on = !is_held_back(&state.world, &job);
                state.workspace.send(Order::Answer { job, may_go_on });
            }
            Update::MayTidy(job) => self.waiting_to_tidy.push(job),
            Update::SpareCount { piece, ready } => self.spares.set_ready(piece, ready),
            Update::SpareOrderDone { piece, ready, succeeded } => {
                self.spares.end_order(piece, ready, succeeded)
            }
        }
        None
    }

    /// Tells the core of lost work or a full disk before it gets the job's final report, so that it
    /// does not blame the task. Both checks read the disk, so they run off the loop.
    pub fn check_before_report(&mut self, job: JobRef, report: JobReport) {
        let (handle, branch_check) = (self.handle.clone(), self.branch_checks.get(&job).cloned());
        let (own_job, own_report) = (job.clone(), Box::new(report.clone()));
        let check = move || {
            branch_check.into_iter().for_each(|check| check.run(&handle));
            health::pause_if_disk_is_to_blame(&handle, &own_job, &own_report);
            handle.send(Message::JobFinished { job: own_job, report: own_report });
        };
        if thread::Builder::new().spawn(check).is_err() {
            self.defer(Deferred::Check(job, report));
        }
    }

    pub fn has_unstored(&self, job: &JobRef) -> bool {
        self.deferred.iter().any(|it| matches!(it, Deferred::Store(earlier, _) if earlier == job))
    }

    fn is_deferred(&self, job: &JobRef) -> bool {
        self.deferred.iter().any(|it| matches!(it, Deferred::Start(earlier) if earlier == job))
    }

    pub fn defer(&mut self, step: Deferred) {
        self.retry_at.get_or_insert(Instant::now() + STORAGE_RETRY);
        self.deferred.push(step);
    }

    pub fn take_due(&mut self) -> Vec<Deferred> {
        let is_due = self.retry_at.take_if(|at| *at <= Instant::now()).is_some();
        if is_due { std::mem::take(&mut self.deferred) } else { Vec::new() }
    }

    pub fn until_retry(&self) -> Option<Duration> {
        self.retry_at.map(|at| at.duration_since(Instant::now()))
    }

    /// Drops what is kept in memory about a job, once its final report is stored.
    pub fn forget(&mut self, state: &mut State, job: &JobRef) {
        state.running.remove(job);
        state.output.forget(job);
        self.landings.remove(job);
        self.branch_checks.remove(job);
    }

    /// Sends the orders that follow from the state of the world rather than from an effect.
    pub fn after_turn(&mut self, state: &State) {
        self.spares.adjust(state);
        let may_tidy =
            |job: &mut JobRef| !state.world.piece(job.piece).is_ok_and(Piece::is_starting_task);
        for job in self.waiting_to_tidy.extract_if(.., may_tidy) {
            state.workspace.send(Order::Answer { job, may_go_on: true });
        }
    }
}

/// Whether a pause or a checkpoint keeps the job's task from launching.
fn is_held_back(world: &World, job: &JobRef) -> bool {
    let (Ok(piece), Some(id)) = (world.piece(job.piece), &job.task) else { return false };
    world.job(job).is_some() && piece.find(id).is_ok_and(|at| !piece.may_start(at))
}
