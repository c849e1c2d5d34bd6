//! The audit trail. A rule logs an [`Event`], and `wording` turns it into a sentence for people.
//!
//! Code that reads the trail back uses an entry's kind and setback, and never its text.

mod wording;

use serde::{Deserialize, Serialize};
use strum::EnumDiscriminants;

use crate::Provider;
use crate::flow::Agent;
use crate::text::headline;
use crate::transcript::Level;
use crate::{
    Account, Comment, Diagnosis, Failure, Hold, Piece, PieceId, Remedy, Span, SprintPhase, TaskKey,
    Time, Trigger, Verdict,
};

const CAUSE_CHARS: usize = 200;
pub(crate) const NOT_ITS_WORK: &str = "It made no call that could write, so the changes in its \
                                       worktree are not its own, and do not land by themselves.";

/// Scripts know each event by its variant's name in snake case, so none may be renamed.
#[derive(Clone, Debug, PartialEq, EnumDiscriminants)]
#[strum_discriminants(
    name(EventKind),
    derive(Serialize, Deserialize, specta::Type, strum::IntoStaticStr),
    serde(rename_all = "snake_case"),
    strum(serialize_all = "snake_case")
)]
pub enum Event {
    PieceQueued {
        at: Option<jiff::civil::DateTime>,
        today: jiff::civil::Date,
        after: Option<String>,
    },
    PieceDiverted(crate::flow::AgentChoice),
    BaseChanged {
        to: String,
    },
    PieceStarted,
    PieceRunning,
    PieceDraining,
    PiecePaused,
    PieceHalted,
    PieceReview,
    PieceDone,
    PieceAdvanced,
    PieceAmended {
        new_tasks: usize,
    },
    PieceReset {
        earlier_branch: String,
    },
    PieceMerged {
        into: String,
    },
    PieceSent {
        remote: String,
        url: Option<String>,
        by_itself: bool,
    },
    PieceClosed,
    PullRequestFailed {
        problem: String,
    },
    PullRequestMerged {
        into: String,
    },
    PullRequestClosed,
    ChecksFailed {
        names: Vec<String>,
    },
    ChecksPassed,
    FollowingInterrupted(crate::ForgeError),
    FollowingResumed,
    SettingsChanged {
        keys: Vec<String>,
    },
    AccountChanged(Account),
    CapUncounted(Agent),

    SprintOpened(SprintPhase),
    SprintCompleted(SprintPhase),
    CheckpointReached(Trigger),
    CheckpointPassed {
        trigger: Trigger,
        by: Approver,
    },
    BreakerTripped,
    TasksProposed {
        count: usize,
    },
    PlanEdited,
    PlanApproved {
        tasks: usize,
        by: Approver,
    },
    PlanSuperseded,

    TaskAdded {
        id: String,
        purpose: Addition,
    },
    TaskEdited {
        id: String,
    },
    TaskRemoved {
        id: String,
    },
    TaskStarted {
        attempt: usize,
    },
    TaskResumed {
        attempt: usize,
    },
    TaskSilent(Span),
    TaskInterrupted(Interruption),
    TaskFailed(Failure),
    TaskBlocked(Failure),
    TaskRecovering {
        failure: Failure,
        remedy: Remedy,
        count: u32,
    },
    TaskWaiting(Failure),
    TaskAwaitingGreen,
    TaskReleased,
    TaskUnchanged {
        why: String,
    },
    TaskLanding,
    TaskDone {
        commit: Option<String>,
        by_hand: bool,
    },
    TaskSkipped(SkipReason),
    TaskRevived,
    RetryScheduled {
        number: u32,
        delay: Span,
    },
    JobRepeated {
        in_gate: bool,
    },
    ConversationLost,
    LoopWarning {
        seen: String,
    },
    WrapUpStarted {
        seen: String,
    },
    ChangesLeftOut,
    Decision {
        text: String,
    },
    Anomaly {
        kind: String,
        key: String,
        text: String,
    },

    TaskContinued,
    TaskRetried {
        fresh: bool,
    },
    TaskReset,
    TaskAccepted,
    TaskHandedBack,
    TaskAgain,
    TaskAcknowledged,
    TaskApproved {
        suspect_files: bool,
    },
    TaskUnblocked,
    TaskStopping,
    TaskStopped(StopCause),
    TaskForceQuit,
    StopIgnored,
    AgentChosen(Agent),
    StandInStarted(crate::StandIn),
    OtherPermissions(String),
    ModelChosen {
        model: String,
        was_advised: bool,
    },
    NudgeSent,
    NudgeReceived,
    NudgeLate,
    TaskRecovered,
    TaskDiagnosed(Diagnosis),
    /// Recover, Diagnose, a clean or a wrap-up's note did not work.
    TaskMishap {
        error: String,
    },
    WorktreeKept(Failure),
    WorktreeCleaned {
        snapshot: Option<String>,
    },

    ReviewStarted,
    ReviewResumed,
    ReviewApproved {
        summary: String,
        findings: Vec<Comment>,
    },
    ReviewDegraded {
        why: String,
    },
    VerdictStarted,
    VerdictGiven(Verdict),
    VerdictDegraded(Verdict),
    VerdictStopped,

    GateStarted(GateSubject),
    GatePassed(GateSubject),
    GateFailed {
        subject: GateSubject,
        reason: String,
    },
    GateStopped,
    GateRerun,
    GateFlaky,
    GateSkipped,
    BasePassed,
    BaseFailed {
        reason: String,
    },
    TipMoved,
    SyncConflict {
        paths: Vec<String>,
    },
    WorkMissing {
        tasks: Vec<String>,
    },
    WorkRestored,

    ProviderWaiting {
        provider: Provider,
        hold: Box<Hold>,
        wait: Span,
    },
    ProviderHeld {
        provider: Provider,
        hold: Box<Hold>,
    },
    ProviderProbed,
    ProviderReleased(Provider),
    ProviderThrottled {
        provider: Provider,
        limit: u32,
    },

    HostThrottled {
        limit: u32,
    },
    RunnerHeld(crate::RunnerWait),
    RunnerReleased,
    SnapshotsPruned {
        count: usize,
    },
    PatrolFound(String),
    PatrolFixed(String),
    NoGate,
    VariableMissing {
        name: String,
    },
    EngineTookOver(String),
    PromptIgnored(String),
    RepositoryWarning(String),
    SandboxNotice(String),
    WorktreeRemark(String),
}

/// Who passed a checkpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Approver {
    Person,
    AutoResume,
}

/// Why a task was added to a piece.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Addition {
    /// A person wrote it.
    Written,
    /// Reprise made it for a button that a person pressed.
    Requested { title: String },
    /// `follow_pr` made it for something on the pull request.
    Followed { title: String },
    /// The task repairs a result that fails in a fresh clone.
    Repair,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interruption {
    Pause,
    SpendingCap,
    FullDisk,
    Shortage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SkipReason {
    Person,
    UnmetNeed,
    /// Only this run is skipped, and what the task landed earlier stays.
    RunAgain,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StopCause {
    Person,
    WrapUp { shortfall: Option<String> },
    RestoredBackup,
}

/// What a run of the gate checks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GateSubject {
    Base,
    Tip,
    Batch(Vec<String>),
    FreshClone,
    Request,
}

impl EventKind {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// An event as it is stored.
#[derive(Clone, Debug, PartialEq)]
pub struct LogEntry {
    pub task: Option<String>,
    pub kind: EventKind,
    pub level: Level,
    pub text: String,
    pub setback: Option<Setback>,
}

/// An entry as it is read back, with its place in the trail.
#[derive(Clone, Debug, PartialEq)]
pub struct StoredEvent {
    pub seq: u32,
    pub at: Time,
    pub piece: PieceId,
    pub piece_name: String,
    pub entry: LogEntry,
}

/// What the morning report needs to know of a failure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setback {
    /// The failure's label, or the start of its reason if it has no kind.
    pub cause: String,
    pub remedy: Option<Remedy>,
}

impl Event {
    /// The text of an event that the engine observed, which may quote a secret.
    pub(crate) fn observed_text(&mut self) -> Option<&mut String> {
        match self {
            Self::PatrolFound(text)
            | Self::PatrolFixed(text)
            | Self::EngineTookOver(text)
            | Self::PromptIgnored(text)
            | Self::RepositoryWarning(text)
            | Self::SandboxNotice(text)
            | Self::WorktreeRemark(text) => Some(text),
            _ => None,
        }
    }
}

impl Piece {
    /// `at` is the task that the event concerns, if it concerns one.
    pub(crate) fn log(&mut self, at: Option<TaskKey>, event: &Event) {
        let task = at.map(|at| self.task(at));
        let (level, text) = wording::of(event, self, task);
        let setback = |failure: &Failure, remedy| {
            let label = task.and_then(|task| task.label_of(failure));
            let cause = headline(label.unwrap_or(failure.reason_without_quote()), CAUSE_CHARS);
            Some(Setback { cause, remedy })
        };
        let setback = match event {
            Event::TaskFailed(failure) | Event::TaskWaiting(failure) => setback(failure, None),
            Event::TaskRecovering { failure, remedy, .. } => setback(failure, Some(*remedy)),
            Event::StandInStarted(crate::StandIn {
                cause: Some(cause), by_person: false, ..
            }) => Some(Setback { cause: cause.label().to_owned(), remedy: None }),
            _ => None,
        };
        let task = task.map(|task| task.spec.id.clone());
        self.journal.events.push(LogEntry { task, kind: event.into(), level, text, setback });
    }

    /// Puts the event's sentence in its place in the task's transcript.
    pub(crate) fn note(&mut self, at: TaskKey, event: &Event) {
        let (level, text) = wording::of(event, self, Some(self.task(at)));
        self.update(at, |task| task.note(level, text));
    }
}
