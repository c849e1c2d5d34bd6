//! What goes into [`crate::World::apply`], and what comes out.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::flow::Value;
use crate::job::{JobId, JobRef, JobReport};
use crate::spec::PieceSpec;
use crate::{
    ClientAccounts, Comment, Conclusion, Event, PieceAction, PieceId, ProjectId, TaskCommand,
    TaskEdit, Time,
};

/// The time and a random number. They are inputs, so that the core stays deterministic.
#[derive(Clone, Copy, Debug)]
pub struct Now {
    pub wall: Time,
    pub entropy: u64,
}

#[derive(Clone, Debug, strum::IntoStaticStr)]
pub enum Input {
    /// Time has passed. [`crate::World::next_deadline`] says when a tick is due.
    Tick,
    AddProject {
        path: String,
    },
    SaveDraft {
        project: ProjectId,
        spec: PieceSpec,
        branch: String,
        replace: Option<PieceId>,
    },
    /// Applies the piece's file again: its new tasks, and its edits to pending ones.
    Amend {
        piece: PieceId,
        spec: PieceSpec,
    },
    /// Says when a draft that is about to start is to begin its work, or changes that for a queued piece.
    Queue {
        piece: PieceId,
        turn: crate::TurnRequest,
    },
    /// Gives another agent or model all tasks that wait for a hold, or else all that have failed.
    Reassign {
        piece: PieceId,
        agent: Option<crate::flow::Agent>,
        model: Option<String>,
        all_failed: bool,
    },
    /// Starts a draft, whose branch the engine has created on the base.
    Start {
        piece: PieceId,
        branch: String,
        base_name: String,
        base_commit: String,
    },
    Edit {
        piece: PieceId,
        edit: TaskEdit,
    },
    /// Supersedes the plan that waits for approval, and runs its authors again.
    Replan {
        piece: PieceId,
        feedback: Option<String>,
    },
    /// Makes a task of a finding or a comment.
    FollowUp {
        piece: PieceId,
        comment: Comment,
        line: Option<crate::CommentedLine>,
    },
    /// Update from Base: makes the task that merges `commit`, which is where `base` now stands.
    Sync {
        piece: PieceId,
        base: String,
        commit: String,
    },
    /// The engine has merged the piece's branch, as a person asked.
    Conclude {
        piece: PieceId,
        conclusion: Conclusion,
        /// The person waived a required run of the gate.
        skipped_gate: bool,
    },
    PullRequest {
        piece: PieceId,
        input: crate::PullRequestInput,
    },
    /// Gates a fresh clone of this commit, for a merge or a pull request. `None` withdraws the
    /// request.
    Check {
        piece: PieceId,
        commit: Option<String>,
    },
    /// Returns the piece to `draft`. Its next start uses `branch`.
    Reset {
        piece: PieceId,
        branch: String,
    },
    Delete {
        piece: PieceId,
    },
    /// The repository was found in another place.
    MoveProject {
        project: ProjectId,
        path: String,
    },
    /// Snapshots the task's worktree and removes it.
    Clean {
        piece: PieceId,
        task: String,
    },
    /// Sets the recommended models on the pending tasks that they fit.
    ApplyModelAdvice {
        project: ProjectId,
    },
    Observe {
        piece: PieceId,
        observation: Observation,
    },
    Steer {
        piece: PieceId,
        command: PieceCommand,
    },
    Act {
        piece: PieceId,
        task: String,
        command: TaskCommand,
        seen: Option<u32>,
    },
    Configure {
        of: SettingsOf,
        changes: Vec<SettingChange>,
    },
    /// An input from a client whose environment the piece may take.
    FromClient {
        input: Box<Input>,
        accounts: ClientAccounts,
    },
    Report {
        job: JobRef,
        report: JobReport,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PieceCommand {
    RetryAllFailed,
    Advance,
    Pause,
    Drain,
    /// Lifts a pause if there is one, and else passes the most urgent checkpoint.
    Resume,
    /// Passes the most urgent checkpoint, if this is still its step.
    Pass(PieceAction),
    CheckAgain,
    Checkpoint,
    AskForVerdict,
    Close,
    Stop,
    ForceQuit,
}

/// What the engine or its patrol has seen for itself.
#[derive(Clone, Debug)]

pub enum Observation {
    /// Something that goes into the events and changes nothing else.
    Remark(Event),
    /// The patrol put something right. It is marked "(auto-fixed)".
    AutoFixed {
        task: Option<String>,
        text: String,
    },
    /// Every problem that the piece has now. Each is logged once for as long as it lasts.
    Findings(Vec<PatrolFinding>),
    /// All the work of a task that was not under way is on the piece's branch or its base.
    TaskMerged {
        task: String,
        commit: String,
    },
    /// The piece's branch has been merged into `into`.
    Merged {
        into: String,
    },
    /// All the tasks whose landed work the branch lacks, in the order in which they landed.
    /// `landed_tip` is the piece's as it was when the engine looked.
    WorkMissing {
        landed_tip: String,
        tasks: Vec<String>,
    },
    DiskFull {
        cause: String,
    },
    /// These refs of a merged piece have been removed.
    Pruned(BTreeSet<String>),
    /// The record comes from a backup, so git and the launch folders may know more.
    Restored {
        /// No launch folder or snapshot of the piece has a greater id.
        last_job: JobId,
        /// The tasks that have landed, each with its commit.
        landed: BTreeMap<String, String>,
        /// The other tasks that have a worktree or a branch.
        begun: BTreeSet<String>,
    },
}

#[derive(Clone, Debug)]
pub struct PatrolFinding {
    /// An id that is the same each time the patrol finds this problem.
    pub key: String,
    pub task: Option<String>,
    pub text: String,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, Type)]
#[serde(tag = "scope", content = "id", rename_all = "snake_case")]
pub enum SettingsOf {
    Piece(PieceId),
    Project(ProjectId),
    App,
}

/// A value may be text as typed. `None` unsets the key, so that it falls back.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct SettingChange {
    pub key: String,
    pub value: Option<Value>,
}
