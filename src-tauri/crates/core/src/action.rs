//! What a person can do to a task or a piece, by the names that clients and scripts know.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::PieceCommand;
use crate::flow::Agent;
use crate::spec::TaskSpec;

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
    /// Starts a draft, or ends the wait of a queued piece.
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
    /// Sends a probe past any hold or wait.
    CheckAgain,
    /// Raises a manual checkpoint.
    Checkpoint,
    /// Each of these four passes a checkpoint, and is refused unless that is the one to pass.
    ApprovePlan,
    CompleteSprint,
    OpenNextPhase,
    Proceed,
    /// Asks for a verdict on a piece in Review that has none.
    AskForVerdict,
    /// Ends the piece without a merge. Its branch stays.
    Close,
    Stop,
    ForceQuit,
    /// Backs up its record and returns it to `draft`.
    Reset,
}

impl PieceAction {
    /// `None` for Start and Reset, which have inputs of their own, since git must be asked first.
    pub fn command(self) -> Option<PieceCommand> {
        Some(match self {
            Self::Start | Self::Reset => return None,
            Self::RetryAllFailed => PieceCommand::RetryAllFailed,
            Self::Advance => PieceCommand::Advance,
            Self::Pause => PieceCommand::Pause,
            Self::Drain => PieceCommand::Drain,
            Self::Resume => PieceCommand::Resume,
            Self::CheckAgain => PieceCommand::CheckAgain,
            Self::Checkpoint => PieceCommand::Checkpoint,
            Self::ApprovePlan | Self::CompleteSprint | Self::OpenNextPhase | Self::Proceed => {
                PieceCommand::Pass(self)
            }
            Self::AskForVerdict => PieceCommand::AskForVerdict,
            Self::Close => PieceCommand::Close,
            Self::Stop => PieceCommand::Stop,
            Self::ForceQuit => PieceCommand::ForceQuit,
        })
    }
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
