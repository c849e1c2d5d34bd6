//! A piece's gate: what runs in its checkout now, and what earlier runs have shown.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::job::{AfterStop, Job, JobId};
use crate::{ChangedPath, Pause, Time};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gating {
    /// The current run. A project has at most one, so that its gates never overlap.
    pub run: Option<Run>,
    /// The work that is under way in the gate's checkout.
    pub job: Option<Job>,
    /// Set while the piece has something to gate and no run.
    pub waiting_since: Option<Time>,
    /// When the check of the base is given up, because something else waits for it.
    pub base_deadline: Option<Time>,
    pub has_checkout: bool,
    pub suspects: Option<Suspects>,
    /// The result of the piece's gate on its tip. It is `None` if the tip has moved without that
    /// gate.
    pub tip: Option<GateResult>,
    /// The tip is to be gated by itself before any more tasks are.
    pub tip_is_due: bool,
    /// The one task that gets repair rounds while the tip is red.
    pub repairer: Option<String>,
    /// `None` until something lands in a piece that has a gate.
    pub final_check: Option<FinalCheck>,
    /// A commit that a merge or a pull request wants gated.
    pub request: Option<String>,
    /// The result for the last requested commit.
    pub requested: Option<GateResult>,
    /// The last run that came to a result, whatever it was for.
    pub last: Option<GateResult>,
}

/// One run of the gate: checking out, `setup` if it is needed, and the gate command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub purpose: Purpose,
    /// `None` only for the base of a piece that has `setup` and no gate.
    pub gate: Option<String>,
    pub preparation: Preparation,
    /// The commit of the piece's branch that a batch builds on, once that is known.
    pub tip: Option<String>,
    /// What is gated. `None` stands for the branch's tip, until that is checked out.
    pub commit: Option<String>,
    /// The checkout held nothing but the commit, the included files and a new `setup`.
    pub is_fresh: bool,
    /// How often a shutdown has cut it short.
    pub interruptions: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Base,
    /// Finds out whether the tip fails without any task's work.
    Tip,
    Batch(Batch),
    /// The check before Review.
    Final,
    /// For a merge or a pull request.
    Request,
}

/// How much of the earlier runs' checkout a run may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Preparation {
    /// `setup` runs only if something that it reads has changed.
    Warm,
    SetUpAgain,
    FromNothing,
}

/// Tasks that are gated together and land together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    /// In the order of their commits. The first is rebased in its own worktree, and the others are
    /// put on top of it in the gate's checkout.
    pub members: Vec<Member>,
    /// The batch is a single task that has already failed the gate once on this tip.
    pub is_second_run: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub task: String,
    /// Its place in the queue. A task that leaves the queue and returns is another member.
    pub ticket: JobId,
    /// Where its commits end, once they are in place.
    pub commit: Option<String>,
    /// A stop that came while the branch was being moved. It waits, since the move cannot be
    /// undone.
    pub stop: Option<AfterStop>,
}

/// Queued tasks that together fail the gate, and are being bisected.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suspects {
    pub tickets: Vec<JobId>,
    /// The commit that they fail on. The result does not carry over to another tip.
    pub tip: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GateResult {
    pub commit: String,
    pub gate: String,
    /// The job whose launch has the output.
    pub job: JobId,
    /// Why it failed. `None` if it passed.
    pub failure: Option<String>,
    /// As [`Run::is_fresh`]: a fresh clone would give the same result.
    pub is_fresh: bool,
    /// The tasks that it gated, if it was a batch.
    pub tasks: Vec<String>,
}

/// The check of a fresh clone of the tip, before Review.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum FinalCheck {
    /// It runs once every task is settled.
    Due,
    Passed,
    Failed {
        reason: String,
    },
    Stopped,
}

/// A [`Run`], as clients show it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "of", rename_all = "snake_case")]
pub enum GateActivity {
    Base,
    Tip,
    Batch {
        tasks: Vec<String>,
        /// While a failed batch is bisected: the tasks among which its fault lies.
        suspects: Vec<String>,
    },
    Final,
    Request,
}

/// A conflict with the tip that a task's agent is resolving, or has resolved and not yet landed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resolving {
    /// The place in the queue that the task keeps.
    pub ticket: JobId,
    /// The files that both its work and the tip had changed. Later tasks that change one wait.
    pub paths: Vec<String>,
    /// The commit that the work was based on. A different one at the next conflict shows that this
    /// conflict was resolved.
    pub base: String,
    /// Its change before the conflict, which needs no second review.
    pub change: Vec<ChangedPath>,
}

/// Work of done tasks that the piece's branch no longer has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MissingWork {
    /// In the order in which they landed.
    pub tasks: Vec<String>,
    /// The task that lands it again, once a person has asked for that.
    pub restorer: Option<String>,
    /// The earlier pause, which applies again when the work is back unless a person has resumed.
    pub other_pause: Option<Pause>,
}

impl Gating {
    pub fn batch(&self) -> Option<&Batch> {
        match &self.run.as_ref()?.purpose {
            Purpose::Batch(batch) => Some(batch),
            _ => None,
        }
    }

    pub(crate) fn batch_mut(&mut self) -> Option<&mut Batch> {
        match &mut self.run.as_mut()?.purpose {
            Purpose::Batch(batch) => Some(batch),
            _ => None,
        }
    }

    pub fn runs_for(&self, purpose: &Purpose) -> bool {
        self.run.as_ref().is_some_and(|run| run.purpose == *purpose)
    }

    /// The commits of which a fresh clone is known to pass this gate.
    pub fn passed_from_nothing<'a>(&'a self, gate: &'a str) -> impl Iterator<Item = &'a str> {
        let results = self.tip.iter().chain(&self.requested);
        let passed =
            results.filter(move |it| it.is_fresh && it.failure.is_none() && it.gate == gate);
        passed.map(|result| &*result.commit)
    }

    pub fn is_idle(&self) -> bool {
        self.run.is_none() && self.job.is_none() && self.waiting_since.is_none()
    }
}

impl Run {
    pub(crate) fn new(purpose: Purpose, gate: Option<String>, preparation: Preparation) -> Self {
        let (tip, commit) = (None, None);
        Self { purpose, gate, preparation, tip, commit, is_fresh: false, interruptions: 0 }
    }
}
