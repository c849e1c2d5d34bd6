//! A launch's inputs and results, in types that `host`, `agents` and `git` share.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::spec::TaskSpec;
use crate::{Action, Failure, Time};

/// A whole process environment. It holds secrets, so it is never printed or stored whole.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Environment(pub std::collections::BTreeMap<String, String>);

impl Environment {
    pub fn get(&self, name: &str) -> Option<&str> {
        let same = |key: &String| key == name || (cfg!(windows) && key.eq_ignore_ascii_case(name));
        self.0.iter().find(|(key, _)| same(key)).map(|(_, value)| value.as_str())
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.remove(name);
        self.0.insert(name.to_owned(), value.into());
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|key, _| key != name && !(cfg!(windows) && key.eq_ignore_ascii_case(name)));
    }
}

impl std::fmt::Debug for Environment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Environment({} variables)", self.0.len())
    }
}

/// How a launch's process ended, as its keeper recorded it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exit {
    pub status: ExitStatus,
    /// Set if Reprise asked the process to stop before it ended.
    pub stopped_for: Option<StopReason>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExitStatus {
    Code(i32),
    Signal(i32),
    /// No process ran: the OS's error, or a stop that came first.
    NotSpawned(String),
    /// No process ran, because the folder to run it in is gone.
    NoFolder(String),
    /// The keeper is gone and left no record, and the process is gone too.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    Operator,
    Timeout,
    /// The CLI gave its result and then did not exit.
    Lingering,
    /// Every sign of life was quiet for `stall_after`.
    Stalled,
    /// It used up the tool calls that a wrap-up allows.
    WrapUpSpent,
    /// It used up `max_turns`, and its CLI has no such limit.
    TurnsSpent,
    /// Its subscription is spent, and its requests have begun to cost money.
    Overage,
    /// It wrote more output than a launch may.
    OutputLimit,
}

/// An adapter's reading of an agent launch that has ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LaunchEnding {
    pub outcome: Outcome,
    /// The id to resume with, if this launch showed that a conversation exists.
    pub conversation: Option<String>,
    /// The cost of the whole conversation so far, as the CLI reports it.
    pub cost_usd: Option<f64>,
    /// Turns in this launch alone.
    pub turns: u32,
    /// The model answered at least once, so the account works.
    pub answered: bool,
    /// This launch's cost by its tokens, for when it ended without the CLI's own figure.
    pub estimated_usd: f64,
    /// When a usage limit resets, if the CLI said.
    pub resets_at: Option<Time>,
    pub usage: Option<UsageWindow>,
    /// The ids of the notes that were sent to the live launch and reached the model.
    pub received: Vec<u32>,
    /// What the agent said through `reprise report`, in order.
    pub reports: Vec<AgentReport>,
    /// Its structured output, if it was asked for one and gave it.
    pub answer: Option<serde_json::Value>,
    /// Its turn failed because no answer met the schema.
    pub missed_schema: bool,
    /// This launch's tokens, if the CLI reports no cost.
    pub tokens: u64,
    /// Its record shows that the agent made no call that could write.
    pub wrote_nothing: bool,
    /// The subscription's usage window was spent, and further requests were billed.
    pub used_overage: bool,
    /// Its worktree was deleted while it ran, so no snapshot could be taken.
    pub lost_worktree: bool,
    pub denials: Vec<Denial>,
    /// Says how the CLI's permissions differed from those that Reprise asked for.
    pub other_permissions: Option<String>,
}

impl LaunchEnding {
    pub fn of(outcome: Outcome) -> Self {
        Self {
            outcome,
            conversation: None,
            cost_usd: None,
            turns: 0,
            answered: false,
            estimated_usd: 0.0,
            resets_at: None,
            usage: None,
            received: Vec::new(),
            reports: Vec::new(),
            answer: None,
            missed_schema: false,
            tokens: 0,
            wrote_nothing: false,
            used_overage: false,
            lost_worktree: false,
            denials: Vec::new(),
            other_permissions: None,
        }
    }

    /// Turns billed overage into a usage limit, even if the launch finished, or the next would be
    /// billed too.
    pub(crate) fn refuse_overage(&mut self, flow: &crate::flow::Flow) {
        if self.used_overage
            && !flow.overage
            && matches!(self.outcome, Outcome::Finished { .. } | Outcome::Stopped)
        {
            let reason = "The subscription's usage is spent, and further requests would be charged. \
                          Set `overage` to allow that.";
            self.outcome = Outcome::Failed(Failure::new(crate::FailureKind::UsageLimit, reason));
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// The agent says that it is done, which has yet to be checked.
    Finished {
        summary: String,
        /// Tool calls that were denied on the way, one line each.
        denied: Vec<String>,
    },
    Failed(Failure),
    /// No task of this agent could have started, as when its CLI is missing.
    Unavailable {
        reason: String,
    },
    /// A resume named a conversation that the CLI does not know.
    ConversationUnknown,
    /// Reprise stopped it before it had a result. A stop for a stall is a failure of that kind instead.
    Stopped,
    /// It had no result within `task_timeout`, or a reviewer or the verdict within `review_timeout`.
    TimedOut,
}

/// A tool call that `permissions` did not allow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Denial {
    /// For people: "Bash `git push`".
    pub call: String,
    /// The item of `allow` that would permit it, if one would.
    pub allow: Option<String>,
}

/// What a launch is told beyond its brief. The words are in the prompt templates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cue {
    /// The first start on this task.
    Begin,
    /// A new conversation in a worktree that may hold earlier work.
    Retry { after: Option<Failure> },
    /// The task landed once and is run again.
    Again,
    /// A person wants another plan in place of the tasks that this one proposed.
    Replan { earlier: Vec<TaskSpec>, feedback: Option<String> },
    /// A new conversation takes over from the note that the last one left.
    Handoff { after: Failure, note: String },
    /// The same conversation goes on, with the operator's words if there are any.
    Continue { after: Option<Failure>, message: Option<String> },
}

/// A worktree as it stood when a launch ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    /// A full name under `refs/reprise/`.
    pub reference: String,
    /// The commit of the piece's branch that the work builds on.
    pub base: String,
    /// The task's own commits.
    pub commits: u32,
    /// Files with changes that are not committed.
    pub edits: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct FileChange {
    pub path: String,
    pub added: u32,
    pub removed: u32,
    pub binary: bool,
}

/// A path that a task's commits change, with the object that it now holds. `None` if it is deleted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChangedPath {
    pub path: String,
    pub object: Option<String>,
}

impl ChangedPath {
    /// The object without the mode that may follow it.
    pub(crate) fn blob(&self) -> Option<&str> {
        self.object.as_ref()?.split(' ').next()
    }
}

/// A message for an agent. It stays in the task's inbox until the agent has received it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    /// Unique in its piece.
    pub id: u32,
    pub kind: NoteKind,
    /// A nudge's words, or what was seen that led to a wrap-up.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoteKind {
    Nudge,
    WrapUp,
}

/// The tool calls that a wrap-up allows.
pub const WRAP_UP_CALLS: u32 = 5;

/// One call of `reprise report`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum AgentReport {
    Stage { text: String },
    Question { text: String },
    Host { text: String },
    Decision { text: String },
    Anomaly { kind: String, key: String, text: String },
    Unchanged { text: String },
    Unfinished { text: String },
}

impl AgentReport {
    /// Whether the report says how the task ends. A later such report replaces an earlier one.
    pub fn is_closing(&self) -> bool {
        matches!(self, Self::Unchanged { .. } | Self::Unfinished { .. })
    }
}

/// How much of a subscription's usage window is gone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct UsageWindow {
    /// "5-hour", "weekly".
    pub name: String,
    pub used_percent: u32,
    pub resets_at: Option<Time>,
}

/// A read-only agent's advice on a failed or blocked task.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Diagnosis {
    pub action: Action,
    pub explanation: String,
}
