//! The states that the window, the CLI and scripts know by name.

use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum PieceState {
    Draft,
    Paused,
    Checkpoint,
    Running,
    Halted,
    Review,
    /// Merged, sent as a pull request, or closed.
    Done,
}

impl PieceState {
    /// Every task is settled, and no sprint is to come.
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Review | Self::Done)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Draft => "draft",
            Self::Paused => "paused",
            Self::Checkpoint => "checkpoint",
            Self::Running => "running",
            Self::Halted => "halted",
            Self::Review => "review",
            Self::Done => "done",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum TaskState {
    Pending,
    Running,
    Reviewing,
    Landing,
    Waiting,
    Failed,
    Blocked,
    Stopped,
    Done,
    Skipped,
}

impl TaskState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Running => "running",
            Self::Reviewing => "reviewing",
            Self::Landing => "landing",
            Self::Waiting => "waiting",
            Self::Failed => "failed",
            Self::Blocked => "blocked",
            Self::Stopped => "stopped",
            Self::Done => "done",
            Self::Skipped => "skipped",
        }
    }
}

/// The run of `setup` and the gate on the untouched base.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum BaseCheck {
    Running,
    Passed,
    Failed {
        reason: String,
    },
    /// The piece came to rest first.
    Abandoned,
}

/// The notice above an attempt's transcript.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    /// "The agent stopped": a message resumes the conversation.
    Stopped,
    /// "The agent could not be started": Try Again gives the composer back.
    NotStarted,
    /// There is no conversation to continue, so Retry is the way on.
    NoConversation,
}
