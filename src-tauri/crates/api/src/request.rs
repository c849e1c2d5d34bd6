//! Every request that a client can send to the engine.
//!
//! To add one, declare it here, and give it a handler in the engine's `requests.rs`, which does not
//! compile until you do. The Rust client and the UI's `call` can then send it.
//!
//! The brackets after each reply type say two things:
//! - `reads` or `writes`. The engine refuses a request that writes if it comes from within a task.
//! - `needs Environment`, if the engine needs the client's environment variables: to run git or an
//!   agent, to tell who would pay, or to learn which secrets to conceal. Other requests omit them.

use reprise_core::Response;
use reprise_core::TurnRequest;
use reprise_core::diff::MergeMethod;
use reprise_core::flow::Agent;
use reprise_core::spec::{PieceSpec, SpecFile, TaskSpec};
use reprise_core::transcript::{Filter, Page, Seek};
use reprise_core::{
    Comment, Environment, FailureKind, FileChange, ModelAdvice, PieceAction, PieceId, Preview,
    ProjectId, TaskCommand, TaskEdit,
};
pub use reprise_core::{SettingChange, SettingsOf};

use crate::HostCheck;
use crate::protocol::requests;
use crate::*;

requests! {
    // The engine

    GetEngine -> EngineView [reads];

    /// Ends the engine. Agents keep running.
    StopEngine -> () [writes];

    /// Subscribes to changes. After the reply, the connection carries one [`Change`] a line.
    Watch -> () [reads];

    // Projects and pieces

    GetOverview -> Overview [reads];

    /// Finds the repository that holds `path`, and makes it a project if it is not one yet.
    OpenProject { pub path: String } -> ProjectView [reads, needs Environment];

    FindPiece { pub project: ProjectId, pub name: String } -> PieceId [reads];

    /// The view of a draft says who would pay if this client started it.
    GetPiece { pub piece: PieceId } -> PieceView [reads, needs Environment];

    /// Creates a draft, or replaces the draft that `replace` names.
    SaveDraft {
        pub project: ProjectId,
        pub spec: PieceSpec,
        pub replace: Option<PieceId>,
    } -> PieceView [writes, needs Environment];

    /// Creates and starts the piece. If one of that name exists, this applies new tasks and edits
    /// to pending ones, and refuses any other difference.
    RunPiece {
        pub project: ProjectId,
        pub spec: PieceSpec,
        #[serde(default)]
        pub turn: TurnRequest,
    } -> PieceView [writes, needs Environment];

    /// Makes a scratch repository with the sample piece, and starts it.
    StartSample -> PieceView [writes, needs Environment];

    GetSpec { pub piece: PieceId } -> PieceSpec [reads];

    /// Returns the piece as the text of a piece file.
    ExportPiece { pub piece: PieceId } -> String [reads];

    /// Deletes a piece that is at rest, with its events and transcripts. Its worktrees are
    /// snapshotted and removed. Its branches and snapshots stay.
    DeletePiece {
        pub piece: PieceId,
        /// Also remove its branches, snapshots and large files, whether or not their work has landed.
        #[serde(default)]
        pub purge: bool,
    } -> () [writes];

    /// Says what `DeletePiece` would remove with `purge`.
    GetPurge { pub piece: PieceId } -> Purge [reads];

    /// Returns stored events, oldest first, and at most [`GetEvents::LIMIT`] of them.
    GetEvents {
        pub project: ProjectId,
        pub piece: Option<PieceId>,
        /// Only events with a greater `seq` are returned.
        pub after: u32,
    } -> Vec<EventView> [reads];

    GetTimeline { pub piece: PieceId } -> Timeline [reads];

    // Actions

    ActOnPiece {
        pub piece: PieceId,
        pub action: PieceAction,
    } -> PieceView [writes, needs Environment];

    ActOnTask {
        pub piece: PieceId,
        pub task: String,
        pub command: TaskCommand,
        /// The task's `revision` in the view that the user acted on. A stale one is refused.
        pub seen: Option<u32>,
    } -> PieceView [writes, needs Environment];

    /// Starts a draft that is to wait its turn, or changes the turn of a queued piece.
    QueuePiece { pub piece: PieceId, pub turn: TurnRequest } -> PieceView [writes, needs Environment];
    /// Continue with: gives this agent or model all of the piece's tasks that wait for a hold.
    Reassign {
        pub piece: PieceId,
        pub agent: Option<Agent>,
        pub model: Option<String>,
        /// Retry every failed task with it instead.
        pub all_failed: bool,
    } -> PieceView [writes, needs Environment];
    /// Returns the ids of the other tasks that skipping this one would skip.
    GetDependents { pub piece: PieceId, pub task: String } -> Vec<String> [reads];

    EditTasks { pub piece: PieceId, pub edit: TaskEdit } -> PieceView [writes, needs Environment];

    /// Supersedes the plan that waits for approval, and has its planners propose another.
    Replan {
        pub piece: PieceId,
        pub feedback: Option<String>,
    } -> PieceView [writes, needs Environment];

    /// Returns the state of the circuit breaker, with its evidence.
    Analyze { pub piece: PieceId } -> Analysis [reads];

    // Settings

    /// Applies all the changes or none of them, and returns the settings.
    Configure {
        pub of: SettingsOf,
        pub changes: Vec<SettingChange>,
    } -> SettingsView [writes if |call| !call.changes.is_empty()];

    /// Says what would happen if this task failed, under the piece's settings with `changes`
    /// applied. The changes are not stored.
    PreviewFailure {
        pub piece: PieceId,
        pub task: String,
        pub kind: FailureKind,
        pub changes: Vec<SettingChange>,
    } -> Preview [reads];

    GetModelAdvice {
        pub project: ProjectId,
        /// Also set each recommended model on the pending tasks that it fits.
        pub apply: bool,
    } -> Vec<ModelAdvice> [writes if |call| call.apply];

    // Importing and editing

    /// Reads another tool's plan, or a piece file. Nothing is stored.
    ReadPlanFile {
        /// An absolute path.
        pub path: String,
        /// The tag to read, in a Task Master file.
        pub tag: Option<String>,
    } -> PlanPreview [reads];

    /// Makes a piece of the forge's issues. Nothing is stored.
    ReadIssues {
        pub project: ProjectId,
        /// Numbers, or a search among the open issues.
        pub query: String,
        /// Make a piece for an agent to plan, of the one issue that matches.
        pub to_plan: bool,
    } -> PlanPreview [reads, needs Environment];
    /// Reads a spec file, given by its absolute path.
    ReadSpecFile { pub path: String } -> SpecFile [reads];

    /// Lists the faults for which these tasks would be refused if they were saved.
    CheckSpec {
        pub tasks: Vec<TaskSpec>,
        /// The ids of existing tasks, which these tasks may need.
        pub others: Vec<String>,
    } -> SpecCheck [reads];

    // Transcripts

    GetTranscript {
        pub source: TranscriptSource,
        pub seek: Seek,
        pub filter: Filter,
    } -> Page [reads, needs Environment];

    SearchTranscript {
        pub source: TranscriptSource,
        pub seek: Seek,
        pub filter: Filter,
        /// Case is ignored. If this is empty, every entry that passes the filter is a hit.
        pub text: String,
        /// The search pauses at the end of the line on which it reaches this many hits.
        pub most: u32,
    } -> Matches [reads, needs Environment];

    GetRawEntry {
        pub source: TranscriptSource,
        pub entry: String,
        /// Return the entry's lines in the file, and not its full text.
        pub json: bool,
        /// A long entry comes in parts, which are numbered from 0.
        pub part: u32,
    } -> RawEntry [reads, needs Environment];

    ExportTranscript {
        pub source: TranscriptSource,
        pub filter: Filter,
        /// The absolute path of the Markdown file to write. An existing file is replaced.
        pub to: String,
    } -> Exported [writes, needs Environment];

    /// Lists the conversations that the agent CLIs have saved in their own folders.
    ListTranscripts {
        /// Each of these words must be in a conversation's title, folder, path or CLI's name.
        pub words: String,
        pub most: u32,
        /// List only this file, which may be in any folder.
        pub file: Option<String>,
    } -> SavedTranscripts [reads, needs Environment];

    // Review

    /// Lists the files that an attempt changed. With no task, it lists those that the
    /// piece's branch changed.
    GetChanges {
        pub piece: PieceId,
        pub task: Option<String>,
        /// Attempts are numbered from 1. `None` means what the task landed, or else its latest snapshot.
        pub attempt: Option<u32>,
    } -> Vec<FileChange> [reads];

    GetReview {
        pub piece: PieceId,
        pub scope: DiffScope,
        /// The branch to compare the piece with. `None` means the branch of its base.
        #[serde(default)]
        pub into: Option<String>,
        /// For a pull request: compare with that branch as it was last fetched from this remote.
        #[serde(default)]
        pub remote: Option<String>,
    } -> ReviewView [reads, needs Environment];

    /// Compares two versions of a file, each named by its `object`.
    GetPatch {
        pub piece: PieceId,
        pub old: Option<String>,
        pub new: Option<String>,
        /// Include every unchanged line.
        pub whole: bool,
    } -> Patch [reads, needs Environment];

    /// Finds each comment's line in another version of its file. A line that has changed is `None`.
    LocateComments {
        pub piece: PieceId,
        pub comments: Vec<Comment>,
        /// A file's `object`. `None` means each comment's file at the piece's tip.
        pub version: Option<String>,
    } -> Vec<Option<u32>> [reads];

    /// Turns a comment or a finding into a task, which reopens the piece.
    AddFollowUp {
        pub piece: PieceId,
        pub comment: Comment,
    } -> PieceView [writes, needs Environment];

    /// Merges the base into the piece's branch. The window calls this Update from Base.
    SyncPiece {
        pub piece: PieceId,
        /// A branch or commit to bring in, in place of the base.
        pub from: Option<String>,
        /// Another target to bring in. The changes of the base that it lacks are dropped.
        #[serde(default)]
        pub into: Option<String>,
        /// Keep the changes of commits that the base no longer has.
        #[serde(default)]
        pub keep_extras: bool,
    } -> Synced [writes, needs Environment];

    MergePiece {
        pub piece: PieceId,
        /// `None` means `MergeView::method`.
        pub method: Option<MergeMethod>,
        /// `None` means the base.
        pub into: Option<String>,
        pub message: Option<String>,
        /// The tip that was reviewed. If the branch has moved since, the merge is refused.
        pub seen: Option<String>,
        /// The user has agreed to the extras, which are commits that are not the piece's own.
        /// Without that, a merge that carries any is refused.
        pub with_extras: bool,
        /// Skip the gate that would run first, and record that it was skipped.
        #[serde(default)]
        pub no_gate: bool,
    } -> Merged [writes, needs Environment];

    /// Says what `OpenPullRequest` would send. It uses no network.
    DraftPullRequest { pub piece: PieceId } -> PullRequestDraft [reads, needs Environment];

    /// Pushes the branch, and opens its pull request unless one is open. A field that is `None` is
    /// taken from the draft for a new pull request, and left as it is in an open one. The last
    /// three fields are as in `MergePiece`.
    OpenPullRequest {
        pub piece: PieceId,
        pub remote: Option<String>,
        pub target: Option<String>,
        pub title: Option<String>,
        pub body: Option<String>,
        pub draft: bool,
        pub seen: Option<String>,
        pub with_extras: bool,
        #[serde(default)]
        pub no_gate: bool,
    } -> PullRequestResult [writes, needs Environment];

    /// Asks the forge about the piece's pull request now. A failure shows in the view.
    CheckPullRequest { pub piece: PieceId } -> PieceView [writes, needs Environment];
    /// Adds the task that answers what is on the pull request, if any is needed.
    AnswerPullRequest { pub piece: PieceId, pub response: Response } -> Answered [writes, needs Environment];
    /// Takes the next step of trying the result: a worktree at the tip and its `setup`, or else `try_command`.
    /// It does not wait for either.
    TryPiece { pub piece: PieceId } -> TryView [writes, needs Environment];
    GetTry {
        pub piece: PieceId,
        /// The `output_end` of an earlier view, to get only the output since.
        pub after: Option<u32>,
    } -> TryView [reads];
    /// Stops what runs in that worktree. The worktree stays.
    StopTry { pub piece: PieceId } -> TryView [writes];

    // Needs You

    /// Lists what needs the user, in all projects.
    GetNeedsYou {} -> NeedsYou [reads];

    GetWhileAway { pub reading: ReportAccess } -> WhileAway [reads];

    // Health and upkeep

    /// Checks that the machine, and the project if one is given, can run a piece. This is slow,
    /// since it runs git and each agent CLI.
    GetReadiness { pub project: Option<ProjectId> } -> ProjectReadiness [reads, needs Environment];

    /// Sends one tiny task through an agent, a sandbox and a gate, in a scratch repository. It returns a
    /// check for each step, up to the first that failed. `None` is the app's default agent.
    RunTrial { pub agent: Option<Agent> } -> Vec<HostCheck> [writes, needs Environment];
    /// Lists the live launches of all projects.
    GetAgents -> Vec<LiveAgent> [reads];

    /// Runs the periodic health checks now, repairs what is safe to repair, and returns the
    /// findings. `doctor --fix` sends it if an engine is running.
    Patrol -> Vec<Finding> [writes];

    /// Lists the worktrees of one project, or of all, with their sizes.
    GetDiskUse { pub project: Option<ProjectId> } -> DiskUse [reads];

    /// Snapshots and removes these worktrees, each named by its path in [`DiskUse`].
    Clean { pub paths: Vec<String> } -> Vec<Cleaned> [writes, needs Environment];

    /// Lists every snapshot of a task that the repository has, the newest first.
    GetSnapshots { pub piece: PieceId, pub task: String } -> Vec<SnapshotView> [reads];

    /// Sends a test notice through each channel that is set, and waits for the results.
    SendTestNotice -> Vec<Delivery> [writes];

    /// Says whether the engine starts at login, after making it so or not if `install` is given.
    SetUpService { pub install: Option<bool> } -> ServiceView [writes if |call| call.install.is_some(), needs Environment];

    /// Checks a snapshot out into a new folder, given by its absolute path.
    RestoreSnapshot {
        pub project: ProjectId,
        pub snapshot: String,
        pub folder: String,
    } -> () [writes, needs Environment];

    // Browsers

    GetBrowsers -> BrowsersView [reads];

    /// Makes a link that pairs one browser with the running `reprise serve`. If the client will print it
    /// to a file, sandboxes hide that file until the link is spent.
    PairBrowser { pub printed_to: Option<String> } -> PairingLink [writes];

    /// Ends the session with this id, or with `None` all of them.
    RevokeBrowser { pub id: Option<String> } -> BrowsersView [writes];
}

impl GetEvents {
    pub const LIMIT: usize = 2000;
}

impl GetTranscript {
    /// Asks for the first page, unfiltered.
    pub fn of(source: TranscriptSource) -> Self {
        Self { source, seek: Seek::Start, filter: Filter::All }
    }
}
