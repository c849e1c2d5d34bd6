//! What goes into a launch and what comes out: the words that `host`, `agents` and `git` share.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::Failure;

/// A whole process environment. It holds secrets, so it is never stored and never printed.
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
}

/// An adapter's reading of an agent launch that has ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Ending {
    pub outcome: Outcome,
    /// The id to resume with, if this launch showed that a conversation exists.
    pub conversation: Option<String>,
    /// Cumulative over the conversation, as the CLI reports it.
    pub cost_usd: Option<f64>,
    /// Turns in this launch alone.
    pub turns: u32,
    /// The model answered at least once, so the account works.
    pub answered: bool,
}

impl Ending {
    pub fn of(outcome: Outcome) -> Self {
        Self { outcome, conversation: None, cost_usd: None, turns: 0, answered: false }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The agent says that it is done. That is no proof.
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
    /// Reprise stopped it before it had a result.
    Stopped,
}

/// What a launch is told beyond its brief. The words are in the prompt templates.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cue {
    /// The first start on this task.
    Begin,
    /// A new conversation in a worktree that may hold earlier work.
    Retry { after: Option<Failure> },
    /// The task landed once and is run again.
    Again,
    /// The same conversation goes on, with the operator's words if there are any.
    Continue { after: Option<Failure>, message: Option<String> },
}

/// Who pays for an agent's work.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Account {
    /// For people: "Claude subscription", "Anthropic API key".
    pub label: String,
    /// Differs when the account differs, and reveals no secret.
    pub fingerprint: String,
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
