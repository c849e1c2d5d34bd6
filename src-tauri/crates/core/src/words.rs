//! The states and actions that the window, the CLI and scripts know by name.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::FailureKind;
use crate::flow::Agent;
use crate::spec::TaskSpec;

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
    Checkpoint,
    Running,
    Halted,
    Review,
    /// Merged, sent as a pull request, or closed.
    Done,
}

impl PieceState {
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
    ForceQuit,
    Nudge,
    WrapUp,
    Unblock,
    Approve,
    Recover,
    Ack,
    Land,
    TakeOver,
    Diagnose,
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
            Self::ForceQuit => "force-quit",
            Self::Nudge => "nudge",
            Self::WrapUp => "wrap-up",
            Self::Unblock => "unblock",
            Self::Approve => "approve",
            Self::Recover => "recover",
            Self::Ack => "ack",
            Self::Land => "land",
            Self::TakeOver => "take-over",
            Self::Diagnose => "diagnose",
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
            Self::ForceQuit => "Force Quit",
            Self::Nudge => "Nudge",
            Self::WrapUp => "Wrap Up",
            Self::Unblock => "Unblock",
            Self::Approve => "Approve",
            Self::Recover => "Recover",
            Self::Ack => "Acknowledge",
            Self::Land => "Land",
            Self::TakeOver => "Take Over",
            Self::Diagnose => "Diagnose",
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
    ForceQuit,
    Nudge { text: String },
    WrapUp,
    Unblock { message: Option<String>, rebase: bool },
    Approve,
    Recover,
    Ack,
    Land,
    TakeOver,
    Diagnose,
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
            Self::ForceQuit => Action::ForceQuit,
            Self::Nudge { .. } => Action::Nudge,
            Self::WrapUp => Action::WrapUp,
            Self::Unblock { .. } => Action::Unblock,
            Self::Approve => Action::Approve,
            Self::Recover => Action::Recover,
            Self::Ack => Action::Ack,
            Self::Land => Action::Land,
            Self::TakeOver => Action::TakeOver,
            Self::Diagnose => Action::Diagnose,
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
    /// Running tasks finish and land, nothing starts or is retried, and then it is paused.
    Drain,
    /// Lifts a pause or else passes a checkpoint, sends a probe past any hold or wait, and frees what a
    /// stop caught before it started.
    Resume,
    /// Only sends that probe.
    CheckAgain,
    /// Raises a manual checkpoint.
    Checkpoint,
    /// Each of these four passes a checkpoint, and is refused unless that is the one to pass.
    ApprovePlan,
    CompleteSprint,
    OpenNextPhase,
    Proceed,
    /// For a piece in Review that has none.
    AskForVerdict,
    /// Ends the piece without a merge. Its branch stays.
    Close,
    Stop,
    ForceQuit,
    /// Backs up its record and returns it to `draft`.
    Reset,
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
    /// What the engine would try by itself before the policy is asked.
    pub first: Option<String>,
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

/// How often the engine has dealt with one cause by itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Recovery {
    pub kind: FailureKind,
    /// For a card: "gate repaired", "resumed after a stall".
    pub label: String,
    pub count: u32,
    /// `None` where the provider's limits bound it instead.
    pub limit: Option<u32>,
}

/// A change to the tasks of a piece. While a plan waits for approval, a new task joins that.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "edit", rename_all = "snake_case")]
pub enum TaskEdit {
    Add {
        task: TaskSpec,
    },
    /// Replaces the pending or proposed task of the same id.
    Replace {
        task: TaskSpec,
    },
    Remove {
        id: String,
    },
    /// Replaces all the tasks of the plan that waits for approval.
    Plan {
        tasks: Vec<TaskSpec>,
    },
}
