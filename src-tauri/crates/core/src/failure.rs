//! Why a task did not get done.

use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    Crashed,
    NeverStarted,
    SetupFailed,
    TurnTemporary,
    TurnContentFilter,
    TurnAuth,
    TurnError,
    Billing,
    RateLimited,
    UsageLimit,
    Lost,
    Stalled,
    Looping,
    TurnCeiling,
    Budget,
    NoChanges,
    Unfinished,
    GateFailed,
    Conflict,
    ReviewRejected,
    InvalidProposal,
    Permission,
    HostBlock,
    Question,
    ProtectedPath,
    SuspectFiles,
    Unverifiable,
}

impl FailureKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Crashed => "Process crashed",
            Self::NeverStarted => "Agent never started",
            Self::SetupFailed => "Worktree setup failed",
            Self::TurnTemporary => "Turn error · temporary",
            Self::TurnContentFilter => "Turn error · content filter",
            Self::TurnAuth => "Turn error · authentication",
            Self::TurnError => "Turn error",
            Self::Billing => "Out of credit",
            Self::RateLimited => "Rate limited",
            Self::UsageLimit => "Usage limit reached",
            Self::Lost => "Interrupted by a shutdown",
            Self::Stalled => "Stalled",
            Self::Looping => "Going in circles",
            Self::TurnCeiling => "Turn ceiling reached",
            Self::Budget => "Budget cap reached",
            Self::NoChanges => "Finished without changes",
            Self::Unfinished => "Left unfinished",
            Self::GateFailed => "Gate failed",
            Self::Conflict => "Rebase conflict",
            Self::ReviewRejected => "Review bounced",
            Self::InvalidProposal => "Proposal invalid",
            Self::Permission => "Needs permission",
            Self::HostBlock => "Blocked by the host",
            Self::Question => "Needs an answer",
            Self::ProtectedPath => "Protected path changed",
            Self::SuspectFiles => "Suspect files",
            Self::Unverifiable => "Work can't be verified",
        }
    }

    /// The API ended the turn, so the conversation itself is sound.
    pub(crate) fn is_turn_error(self) -> bool {
        matches!(
            self,
            Self::TurnTemporary
                | Self::TurnContentFilter
                | Self::TurnAuth
                | Self::TurnError
                | Self::Billing
                | Self::RateLimited
                | Self::UsageLimit
        )
    }

    pub(crate) fn blocks(self) -> bool {
        matches!(
            self,
            Self::Permission
                | Self::HostBlock
                | Self::Question
                | Self::ProtectedPath
                | Self::SuspectFiles
                | Self::Unverifiable
        )
    }

    pub(crate) fn holds_provider(self) -> bool {
        matches!(self, Self::TurnAuth | Self::Billing | Self::UsageLimit)
    }

    /// The trouble is the account's or the API's, and says nothing about the task.
    pub(crate) fn is_providers(self) -> bool {
        self.holds_provider() || matches!(self, Self::TurnTemporary | Self::RateLimited)
    }

    /// The work was finished and did not land, so the launch that follows is a repair.
    pub(crate) fn calls_for_repair(self) -> bool {
        matches!(
            self,
            Self::GateFailed
                | Self::Conflict
                | Self::ReviewRejected
                | Self::ProtectedPath
                | Self::SuspectFiles
        )
    }

    /// Trying the same thing again cannot help.
    pub(crate) fn defeats_retries(self) -> bool {
        matches!(self, Self::NeverStarted | Self::SetupFailed | Self::Budget)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// `None` where there is no evidence for any kind.
    pub kind: Option<FailureKind>,
    /// One or a few sentences for the card.
    pub reason: String,
}

impl Failure {
    pub fn new(kind: FailureKind, reason: impl Into<String>) -> Self {
        Self { kind: Some(kind), reason: reason.into() }
    }

    pub fn unexplained(reason: impl Into<String>) -> Self {
        Self { kind: None, reason: reason.into() }
    }

    pub fn is(&self, kind: FailureKind) -> bool {
        self.kind == Some(kind)
    }

    pub(crate) fn kind_is(&self, test: fn(FailureKind) -> bool) -> bool {
        self.kind.is_some_and(test)
    }

    /// What a process of the task printed as it failed, which the reason quotes after its lead.
    pub(crate) fn error_text(&self) -> Option<&str> {
        use FailureKind::{Crashed, GateFailed, NeverStarted, SetupFailed};
        if !matches!(self.kind, None | Some(Crashed | NeverStarted | SetupFailed | GateFailed)) {
            return None;
        }
        let quoted = self.reason.split_once(":\n").or_else(|| self.reason.split_once(": "));
        Some(quoted?.1.trim()).filter(|text| !text.is_empty())
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.kind {
            Some(kind) => write!(f, "{}: {}", kind.label(), self.reason),
            None => f.write_str(&self.reason),
        }
    }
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
