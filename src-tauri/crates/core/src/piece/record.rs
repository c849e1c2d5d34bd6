//! A piece as it is stored. Its parts change at different rates, so each is written by itself.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::flow::{Layer, Resolved};
use crate::spec::SpecFile;
use crate::{
    Accounts, BaseCheck, Gating, JobId, Lifecycle, MissingWork, PieceId, PieceState, Planning,
    ProjectId, Task, Time,
};

#[derive(Clone, Debug, PartialEq)]
pub struct StoredPiece {
    pub record: PieceRecord,
    pub definition: Definition,
    pub settings: PieceSettings,
    pub planning: Planning,
    /// The listed tasks in their order, and the verdict's task if there is one.
    pub tasks: Vec<Task>,
}

/// What the piece's author asked for. It never changes once the draft is saved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    pub goal: Option<String>,
    pub spec_file: Option<SpecFile>,
    /// The base as its author wrote it. [`Start`] has what that resolved to.
    pub base: Option<String>,
    /// The issue that the piece was planned from.
    pub closes: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PieceSettings {
    pub overrides: Layer,
    /// The overrides as the piece's file last gave them, before any `config`.
    pub filed_overrides: Layer,
    /// The settings as they were when the piece was last started or resumed.
    pub frozen: Resolved,
}

/// Where the piece stands. Most inputs change this, so it holds nothing large.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PieceRecord {
    pub id: PieceId,
    pub project: ProjectId,
    pub name: String,
    /// A random name, so that the piece's folders and refs never clash with another data folder's.
    pub token: String,
    pub branch: String,
    pub start: Option<Start>,
    pub pause: Option<Pause>,
    /// What it waits for before its work begins.
    pub turn: Option<crate::Turn>,
    pub diversion: Option<crate::Diversion>,
    /// A person stopped the whole piece, and has started nothing since.
    pub stopped: bool,
    pub lifecycle: Lifecycle,
    /// How often the piece has been reset.
    pub resets: u32,
    /// The keys of the patrol's findings that are in the events already.
    pub reported: BTreeSet<String>,
    /// This follows from the rest, and is kept so that a change of it can be logged.
    pub state: PieceState,
    /// Work goes on although the state is not `running`: beside a checkpoint, or for the verdict.
    pub goes_on: bool,
    pub rested_at: Option<Time>,
    pub accounts: Accounts,
    pub base_check: Option<BaseCheck>,
    pub gating: Gating,
    /// The commit that landed last.
    pub landed_tip: Option<String>,
    pub missing: Option<MissingWork>,
    /// Some task has run with the sandbox off.
    pub ran_unsandboxed: bool,
    /// What the piece waits for on Kubernetes, with the job that said so. It holds while that job lasts.
    pub runner_wait: Option<(crate::JobRef, crate::RunnerWait)>,
    pub last_job: JobId,
}

/// Why nothing new starts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pause {
    Operator,
    Drain,
    Budget,
    /// Nothing lands either, and what fails meanwhile is not the task's fault.
    DiskFull(String),
    Restored,
    /// The branch lacks the landed work of these tasks. Nothing else lands either.
    WorkMissing(Vec<String>),
    /// A queued piece's branch could not be moved to its base.
    BaseUnusable(String),
}

impl Pause {
    pub fn reason(&self) -> String {
        match self {
            Self::Operator => "Paused by you. Nothing new starts.".into(),
            Self::Drain => "Drained by you. Nothing new starts, and nothing is retried.".into(),
            Self::Budget => "Its budget is spent. Raise `piece_budget_usd`, then resume.".into(),
            Self::DiskFull(cause) => format!("The disk is full: {cause} Make room, then resume."),
            Self::WorkMissing(tasks) => {
                let last = tasks.last().map_or("", String::as_str);
                let which = match tasks.len() {
                    1 => format!("task `{last}`"),
                    count => format!("{count} tasks, the last of them `{last}`"),
                };
                format!(
                    "Its branch was moved, and no longer has the work of {which}. Land \
                     that work again, or skip `{last}` to do without its work."
                )
            }
            Self::BaseUnusable(cause) => format!(
                "Its turn came, but it could not start. {cause} Put that right and resume, or reset it."
            ),
            Self::Restored => {
                "Its record was restored from a backup. Look it over, then resume.".into()
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    pub at: Time,
    pub base_name: String,
    pub base_commit: String,
}
