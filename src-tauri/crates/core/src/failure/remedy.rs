//! The first steps: what the engine tries by itself before the failure policy is asked.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::FailureKind;
use crate::flow::Flow;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Remedy {
    GoOn,
    Repair,
    /// A repair of a conflict that a later landing caused, which spends no repair round.
    ResolveAgain,
    SlowDown,
    AwaitReset,
    Backoff,
    Resume,
    WrapUp,
    HandOff,
    LastAllowance,
    AskAgain,
}

impl Remedy {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::GoOn => "Go on where it was",
            Self::Repair => "Repair round",
            Self::ResolveAgain => "Resolve again",
            Self::SlowDown => "Slow down, then resume",
            Self::AwaitReset => "Wait for the reset, then resume",
            Self::Backoff => "Resume after a backoff",
            Self::Resume => "Resume",
            Self::WrapUp => "Wrap up and hand off",
            Self::HandOff => "Hand off to a new conversation",
            Self::LastAllowance => "Resume with a quarter of the cap",
            Self::AskAgain => "Resume and say so",
        }
    }

    /// How often the step may be tried. It is `None` if something else limits it, such as the
    /// provider.
    pub(crate) fn limit(self, flow: &Flow) -> Option<u32> {
        match self {
            Self::GoOn => Some(3),
            Self::Repair => Some(flow.repair_rounds),
            Self::ResolveAgain => None,
            _ if !flow.ride_out => Some(0),
            Self::SlowDown | Self::AwaitReset => None,
            Self::Backoff => Some(5),
            Self::Resume | Self::WrapUp | Self::HandOff => Some(2),
            Self::LastAllowance | Self::AskAgain => Some(1),
        }
    }

    pub(crate) fn starts_new_conversation(self) -> bool {
        matches!(self, Self::WrapUp | Self::HandOff)
    }
}

/// How often the engine has dealt with one kind of failure by itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Recovery {
    pub kind: FailureKind,
    /// What a card says, such as "gate repaired" or "resumed after a stall".
    pub label: String,
    pub count: u32,
    /// `None` where the provider's limits bound it instead.
    pub limit: Option<u32>,
}
