//! Requests. Each names its reply's type once, in the table at the end.

use reprise_core::spec::{PieceSpec, SpecFile};
use reprise_core::transcript::Page;
use reprise_core::{
    Environment, FailureKind, FileChange, ModelAdvice, PieceAction, PieceId, Preview, ProjectId,
    TaskCommand, TaskEdit,
};
pub use reprise_core::{SettingChange, SettingsOf};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::*;

/// One line on the socket. The answer is one line too: a `Result<Reply, Refusal>`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Envelope {
    pub request: Request,
    /// The client's own, which agents inherit if this request starts or resumes a piece.
    pub environment: Environment,
}

pub trait Call: Into<Request> {
    type Reply: Serialize + DeserializeOwned;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GetEngine;

/// Ends the engine. Agents go on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StopEngine;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GetOverview;

/// Finds the repository that holds `path`, and makes it a project if it is none yet.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct OpenProject {
    pub path: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct FindPiece {
    pub project: ProjectId,
    pub name: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct GetPiece {
    pub piece: PieceId,
}

/// Makes a draft, or replaces the draft `replace`.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct SaveDraft {
    pub project: ProjectId,
    pub spec: PieceSpec,
    pub replace: Option<PieceId>,
}

/// Creates and starts the piece. If one of that name exists, applies new tasks and edits to
/// pending ones, and refuses any other difference.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunPiece {
    pub project: ProjectId,
    pub spec: PieceSpec,
}

/// Makes a scratch repository with the sample piece, and starts it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StartSample;

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct GetSpec {
    pub piece: PieceId,
}

/// The piece as a piece file.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct ExportPiece {
    pub piece: PieceId,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct ActOnPiece {
    pub piece: PieceId,
    pub action: PieceAction,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct ActOnTask {
    pub piece: PieceId,
    pub task: String,
    pub command: TaskCommand,
    /// The task's `revision` in the view that the operator acted on. A stale one is refused.
    pub seen: Option<u32>,
}

/// The ids of the other tasks that skipping this one would skip.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct GetDependents {
    pub piece: PieceId,
    pub task: String,
}

/// Applies all the changes or none. With no changes it only reads.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Configure {
    pub of: SettingsOf,
    pub changes: Vec<SettingChange>,
}

/// "If this task fails", under the piece's settings with `changes` applied but not stored.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct PreviewFailure {
    pub piece: PieceId,
    pub task: String,
    pub kind: FailureKind,
    pub changes: Vec<SettingChange>,
}

/// Stored events, oldest first, at most [`GetEvents::LIMIT`] of them.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct GetEvents {
    pub project: ProjectId,
    pub piece: Option<PieceId>,
    /// Only those with a greater `seq`.
    pub after: u32,
}

impl GetEvents {
    pub const LIMIT: usize = 2000;
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct EditTasks {
    pub piece: PieceId,
    pub edit: TaskEdit,
}

/// Forgets a piece at rest, with its events and transcripts. Its worktrees are snapshotted and
/// removed; its branches and snapshots stay.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct DeletePiece {
    pub piece: PieceId,
}

/// Checks a snapshot out into a new folder. The path is absolute.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct RestoreSnapshot {
    pub project: ProjectId,
    pub snapshot: String,
    pub folder: String,
}

/// The worktrees of one project, or of all, with their sizes.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct GetDiskUse {
    pub project: Option<ProjectId>,
}

/// Snapshots and removes these worktrees, each named by its path in [`DiskUse`].
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Clean {
    pub paths: Vec<String>,
}

/// With `apply`, also sets each recommended model on the pending tasks that it fits.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct GetModelAdvice {
    pub project: ProjectId,
    pub apply: bool,
}

/// The live launches of all projects.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GetAgents;

/// Patrols now, mends what is safe, and gives what was found. `doctor --fix` asks this of a live engine.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Patrol;

/// After the reply, the connection carries one [`crate::Change`] a line. See [`crate::Client::watch`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Watch;

impl Request {
    /// Any other is a person's, and is refused from within a launch.
    pub fn only_reads(&self) -> bool {
        use Request::*;
        match self {
            Configure(call) => call.changes.is_empty(),
            GetModelAdvice(call) => !call.apply,
            GetEngine(_) | GetOverview(_) | OpenProject(_) | FindPiece(_) | GetPiece(_)
            | GetSpec(_) | ExportPiece(_) | GetDependents(_) | PreviewFailure(_)
            | GetTranscript(_) | GetChanges(_) | GetEvents(_) | GetDiskUse(_) | GetAgents(_)
            | Watch(_) | Analyze(_) | SearchTranscript(_) | GetRawEntry(_) | ListTranscripts(_)
            | GetReview(_) | GetPatch(_) | DraftPullRequest(_) | ReadPlanFile(_)
            | ReadSpecFile(_) | CheckSpec(_) | GetNeedsYou(_) | GetWhileAway(_)
            | GetReadiness(_) | GetTimeline(_) => true,
            _ => false,
        }
    }
}

macro_rules! requests {
    ($($name:ident -> $reply:ty,)*) => {
        #[derive(Debug, Serialize, Deserialize)]
        pub enum Request {
            $($name($name),)*
        }
        $(
            impl From<$name> for Request {
                fn from(call: $name) -> Self {
                    Self::$name(call)
                }
            }
            impl Call for $name {
                type Reply = $reply;
            }
        )*
    };
}

requests! {
    GetEngine -> EngineView,
    StopEngine -> (),
    GetOverview -> Overview,
    OpenProject -> ProjectView,
    FindPiece -> PieceId,
    GetPiece -> PieceView,
    SaveDraft -> PieceView,
    RunPiece -> PieceView,
    StartSample -> PieceView,
    GetSpec -> PieceSpec,
    ExportPiece -> String,
    ActOnPiece -> PieceView,
    ActOnTask -> PieceView,
    GetDependents -> Vec<String>,
    Configure -> SettingsView,
    PreviewFailure -> Preview,
    GetTranscript -> Page,
    GetChanges -> Vec<FileChange>,
    GetEvents -> Vec<EventView>,
    EditTasks -> PieceView,
    DeletePiece -> (),
    RestoreSnapshot -> (),
    GetDiskUse -> DiskUse,
    Clean -> Vec<Cleaned>,
    GetModelAdvice -> Vec<ModelAdvice>,
    GetAgents -> Vec<LiveAgent>,
    Patrol -> Vec<Finding>,
    Watch -> (),
    Replan -> PieceView,
    Analyze -> Analysis,
    SearchTranscript -> Matches,
    GetRawEntry -> RawEntry,
    ExportTranscript -> Exported,
    ListTranscripts -> SavedTranscripts,
    GetReview -> ReviewView,
    GetPatch -> Patch,
    AddFollowUp -> PieceView,
    SyncPiece -> Synced,
    MergePiece -> Merged,
    DraftPullRequest -> PullRequestDraft,
    OpenPullRequest -> Sent,
    ReadPlanFile -> PlanPreview,
    ReadSpecFile -> SpecFile,
    CheckSpec -> SpecCheck,
    GetNeedsYou -> NeedsYou,
    GetWhileAway -> WhileAway,
    GetReadiness -> ProjectReadiness,
    GetTimeline -> Timeline,
}
