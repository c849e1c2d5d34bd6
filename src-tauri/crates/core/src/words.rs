//! The states and actions that the window, the CLI and scripts know by name.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::flow::Agent;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Type,
)]
#[serde(transparent)]
pub struct ProjectId(pub u32);

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Type,
)]
#[serde(transparent)]
pub struct PieceId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum PieceState {
    Draft,
    Paused,
    Running,
    Halted,
    Review,
}

impl PieceState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Draft => "draft",
            Self::Paused => "paused",
            Self::Running => "running",
            Self::Halted => "halted",
            Self::Review => "review",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum TaskState {
    Pending,
    Running,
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

/// What a task offers. Each is serialised as the name of its command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Continue,
    Retry,
    TryAgain,
    Skip,
    Complete,
    Again,
    Stop,
}

impl Action {
    pub fn command(self) -> &'static str {
        match self {
            Self::Continue => "continue",
            Self::Retry => "retry",
            Self::TryAgain => "try-again",
            Self::Skip => "skip",
            Self::Complete => "complete",
            Self::Again => "again",
            Self::Stop => "stop",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Continue => "Continue",
            Self::Retry => "Retry",
            Self::TryAgain => "Try Again",
            Self::Skip => "Skip",
            Self::Complete => "Mark Completed",
            Self::Again => "Run Again",
            Self::Stop => "Stop",
        }
    }
}

/// An action on a task, with what the operator chose for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub enum TaskCommand {
    Continue { message: Option<String> },
    Retry { fresh: bool, agent: Option<Agent>, model: Option<String> },
    TryAgain,
    Skip,
    Complete,
    Again,
    Stop,
}

impl TaskCommand {
    pub const RETRY: Self = Self::Retry { fresh: false, agent: None, model: None };

    pub fn action(&self) -> Action {
        match self {
            Self::Continue { .. } => Action::Continue,
            Self::Retry { .. } => Action::Retry,
            Self::TryAgain => Action::TryAgain,
            Self::Skip => Action::Skip,
            Self::Complete => Action::Complete,
            Self::Again => Action::Again,
            Self::Stop => Action::Stop,
        }
    }
}

/// What a piece's action bar offers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum PieceAction {
    Start,
    RetryAllFailed,
    /// Continue to Review.
    Advance,
    Pause,
    /// Lifts a pause, and sends a probe past any hold.
    Resume,
    Stop,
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

/// What the policy would do if one task failed every time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Preview {
    /// The delay before each automatic retry, in words, without jitter.
    pub retries: Vec<String>,
    /// The failure would hold the provider, whatever the policy.
    pub holds_provider: bool,
    pub ends: PieceState,
    /// Positions of the other tasks, by what would become of them.
    pub waiting: Vec<u32>,
    pub skipped: Vec<u32>,
    pub landed: Vec<u32>,
}
