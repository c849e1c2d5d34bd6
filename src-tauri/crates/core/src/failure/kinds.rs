//! The kinds of failure, and the table that says what Reprise does about each.

use serde::{Deserialize, Serialize};
use specta::Type;

use super::Remedy;
use crate::Action;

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
    TimedOut,
    OutputLimit,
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
    OutOfResources,
    OutOfMemory,
    Question,
    ProtectedPath,
    SuspectFiles,
    Unverifiable,
}

/// One row of the table.
pub(crate) struct Handling {
    pub label: &'static str,
    pub source: Source,
    /// What the engine tries by itself, with what a card calls that afterwards.
    pub first_step: Option<(Remedy, &'static str)>,
    /// What happens when there is no first step, or none is left.
    pub then: Then,
    /// The buttons on the task's card, the leading one first.
    pub actions: &'static [Action],
    /// The prompt template under `after/` that tells the next launch what to do about it.
    pub advice: Option<&'static str>,
}

/// Where the trouble lies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    /// A process of the task failed, and its output says why.
    Process,
    /// The finished work failed the gate, whose output says why.
    Gate,
    /// The finished work may not land as it is.
    Change,
    /// The account or the API is at fault, which says nothing about the task.
    Provider,
    /// The agent did not finish its work.
    Agent,
    /// The machine or the repository is in the way.
    Host,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Then {
    /// The piece's failure policy decides.
    Policy,
    /// The policy decides but never retries, because the same attempt would fail the same way.
    NoRetry,
    /// No task of the provider starts until a probe gets through.
    Hold,
    /// The task waits for a person, whatever the policy.
    Block,
}

const RETRY: &[Action] = &[Action::Retry, Action::Continue, Action::Skip, Action::Complete];
const CONTINUE: &[Action] = &[Action::Continue, Action::Retry, Action::Skip, Action::Complete];
const RESTART: &[Action] = &[Action::Retry, Action::Skip, Action::Complete];
const TRY_AGAIN: &[Action] = &[Action::Retry, Action::TryAgain, Action::Skip, Action::Complete];
const COMPLETE: &[Action] = &[Action::Complete, Action::Continue, Action::Retry, Action::Skip];
const UNBLOCK: &[Action] = &[Action::Unblock, Action::Retry, Action::Skip];
const APPROVE: &[Action] = &[Action::Approve, Action::Retry, Action::Skip];
const RECOVER: &[Action] = &[Action::Recover, Action::Retry, Action::Skip];

/// `None` is a failure with no evidence for any kind.
#[rustfmt::skip]
pub(crate) fn handling(kind: Option<FailureKind>) -> Handling {
    use {FailureKind::*, Remedy::*, Source::*, Then::*};
    let (label, source, first_step, then, actions, advice) = match kind {
        None                    => ("Failed",                        Process,  None,                                                   Policy,  RETRY,     None),
        Some(Crashed)           => ("Process crashed",               Process,  None,                                                   Policy,  RESTART,   None),
        Some(OutOfMemory)       => ("Out of memory",                 Process,  None,                                                   Policy,  RETRY,     None),
        Some(NeverStarted)      => ("Agent never started",           Process,  None,                                                   NoRetry, TRY_AGAIN, None),
        Some(SetupFailed)       => ("Worktree setup failed",         Process,  None,                                                   NoRetry, RETRY,     None),
        Some(TurnTemporary)     => ("Turn error · temporary",        Provider, Some((Backoff, "resumed after an API error")),          Policy,  CONTINUE,  None),
        Some(TurnContentFilter) => ("Turn error · content filter",   Agent,    None,                                                   Policy,  CONTINUE,  Some("content-filter")),
        Some(TurnAuth)          => ("Turn error · authentication",   Provider, None,                                                   Hold,    CONTINUE,  None),
        Some(TurnError)         => ("Turn error",                    Agent,    None,                                                   Policy,  CONTINUE,  None),
        Some(Billing)           => ("Out of credit",                 Provider, None,                                                   Hold,    CONTINUE,  None),
        Some(RateLimited)       => ("Rate limited",                  Provider, Some((SlowDown, "rate limit waited out")),              Policy,  CONTINUE,  Some("limit")),
        Some(UsageLimit)        => ("Usage limit reached",           Provider, Some((AwaitReset, "usage limit waited out")),           Hold,    CONTINUE,  Some("limit")),
        Some(Lost)              => ("Interrupted by a shutdown",     Host,     Some((GoOn, "went on after a shutdown")),               Policy,  RETRY,     None),
        Some(Stalled)           => ("Stalled",                       Agent,    Some((Resume, "resumed after a stall")),                Policy,  RETRY,     Some("stalled")),
        Some(TimedOut)          => ("Timed out",                     Agent,    None,                                                   Policy,  RETRY,     None),
        Some(OutputLimit)       => ("Too much output",               Agent,    None,                                                   NoRetry, RETRY,     None),
        Some(Looping)           => ("Going in circles",              Agent,    Some((WrapUp, "handed off after a loop")),              Policy,  RETRY,     None),
        Some(TurnCeiling)       => ("Turn ceiling reached",          Agent,    Some((HandOff, "handed off at the turn ceiling")),      Policy,  RETRY,     None),
        Some(Budget)            => ("Budget cap reached",            Agent,    Some((LastAllowance, "given a last allowance")),        NoRetry, RETRY,     Some("budget")),
        Some(NoChanges)         => ("Finished without changes",      Agent,    Some((AskAgain, "asked again for a change")),           Policy,  COMPLETE,  Some("no-changes")),
        Some(Unfinished)        => ("Left unfinished",               Agent,    None,                                                   Policy,  RETRY,     Some("unfinished")),
        Some(GateFailed)        => ("Gate failed",                   Gate,     Some((Repair, "gate repaired")),                        Policy,  RETRY,     Some("gate-failed")),
        Some(Conflict)          => ("Rebase conflict",               Change,   Some((Repair, "conflict repaired")),                    Policy,  RETRY,     Some("conflict")),
        Some(ReviewRejected)    => ("Review bounced",                Change,   Some((Repair, "repaired after review")),                Policy,  RETRY,     Some("review-rejected")),
        Some(InvalidProposal)   => ("Proposal invalid",              Agent,    Some((Repair, "proposal repaired")),                    Policy,  RETRY,     Some("invalid-proposal")),
        Some(Permission)        => ("Needs permission",              Agent,    None,                                                   Block,   UNBLOCK,   Some("permission")),
        Some(HostBlock)         => ("Blocked by the host",           Host,     None,                                                   Block,   UNBLOCK,   Some("host-block")),
        Some(OutOfResources)    => ("Out of processes or files",     Host,     None,                                                   Block,   UNBLOCK,   None),
        Some(Question)          => ("Needs an answer",               Agent,    None,                                                   Block,   UNBLOCK,   Some("question")),
        Some(ProtectedPath)     => ("Protected path changed",        Change,   None,                                                   Block,   APPROVE,   Some("protected-path")),
        Some(SuspectFiles)      => ("Suspect files",                 Change,   Some((Repair, "suspect files taken out")),              Block,   APPROVE,   Some("suspect-files")),
        Some(Unverifiable)      => ("Work can't be verified",        Host,     None,                                                   Block,   RECOVER,   None),
    };
    Handling { label, source, first_step, then, actions, advice }
}

impl FailureKind {
    pub fn label(self) -> &'static str {
        handling(Some(self)).label
    }

    /// The prompt template under `after/`. `None` if the agent can do nothing about the failure.
    pub fn advice_template(self) -> Option<&'static str> {
        handling(Some(self)).advice
    }

    pub(crate) fn remedy(self) -> Option<Remedy> {
        Some(handling(Some(self)).first_step?.0)
    }
}
