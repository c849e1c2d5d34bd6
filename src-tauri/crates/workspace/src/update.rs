//! The updates that a workspace sends back.

use reprise_core::{JobRef, JobReport, JobUpdate, PieceId, Refusal};
use serde::{Deserialize, Serialize};

use crate::concealing;

/// A job's updates arrive in the order in which they happened, and its final report is the last.
#[derive(Debug, Serialize, Deserialize, strum::IntoStaticStr)]
pub enum Update {
    /// A `JobReport::Update` is an observation of a live launch. Any other report is the job's result.
    Report { job: JobRef, report: Box<JobReport> },
    /// The job's launch has written more. `stage` says what it is doing, if that is known.
    Output { job: JobRef, stage: Option<String> },
    /// Something happened to the task's worktree that a person should know of.
    WorktreeRemark { job: JobRef, text: String },
    /// One of the project's prompt templates is faulty, so the built-in one was used.
    PromptIgnored { piece: PieceId, fault: Refusal },
    /// Asks whether a task may still launch, since its piece may have been paused after the order.
    /// The job waits for an [`Answer`](crate::Order::Answer).
    MayLaunch(JobRef),
    /// Asks for an [`Answer`](crate::Order::Answer) as soon as no task of the piece is starting, so
    /// that the removal of a worktree does not slow one down. The job waits for it only briefly.
    MayTidy(JobRef),
    /// The host had no thread for the job, so it has not begun. It must be ordered again.
    NotBegun(JobRef),
    /// How many spare worktrees the piece has, after a task may have taken one.
    SpareCount { piece: PieceId, ready: usize },
    /// The piece's `MakeSpare` or `DiscardSpare` is over.
    SpareOrderDone { piece: PieceId, ready: usize, succeeded: bool },
}

/// The one way out of a workspace. It conceals secrets, since the receiver may be a process that
/// has never seen them.
pub struct Outbox(pub Box<dyn Fn(Update) + Send + Sync>);

impl Outbox {
    pub fn send(&self, mut update: Update) {
        match &mut update {
            Update::Report { report, .. } => report.conceal(&concealing::known()),
            Update::Output { stage: Some(text), .. }
            | Update::WorktreeRemark { text, .. }
            | Update::PromptIgnored { fault: Refusal { message: text, .. }, .. } => {
                concealing::known().conceal(text);
            }
            Update::Output { stage: None, .. }
            | Update::MayLaunch(_)
            | Update::MayTidy(_)
            | Update::NotBegun(_)
            | Update::SpareCount { .. }
            | Update::SpareOrderDone { .. } => {}
        }
        (self.0)(update);
    }

    pub fn report(&self, job: &JobRef, report: JobReport) {
        self.send(Update::Report { job: job.clone(), report: Box::new(report) });
    }

    pub fn update(&self, job: &JobRef, update: JobUpdate) {
        self.report(job, JobReport::Update(update));
    }
}
