//! What goes into [`crate::World::apply`], and what comes out.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::flow::{Agent, Value};
use crate::job::{Effect, JobId, JobRef, Report};
use crate::spec::PieceSpec;
use crate::transcript::Level;
use crate::{
    Account, Comment, Conclusion, PieceAction, PieceId, ProjectId, TaskCommand, TaskEdit, Time,
};

/// The clock and the dice, which the core never touches itself.
#[derive(Clone, Copy, Debug)]
pub struct Now {
    pub wall: Time,
    pub entropy: u64,
}

#[derive(Clone, Debug)]
pub enum Input {
    /// Nothing but time. [`crate::World::next_deadline`] says when one is due.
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
    /// The piece's file again: new tasks and edits to pending ones apply.
    Amend {
        piece: PieceId,
        spec: PieceSpec,
    },
    /// The draft's branch now stands on its base.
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
    },
    /// Update from Base: makes the task that merges `commit`, which is where `base` now stands.
    Sync {
        piece: PieceId,
        base: String,
        commit: String,
    },
    /// The engine has merged or pushed the piece's branch, as a person asked.
    Conclude {
        piece: PieceId,
        conclusion: Conclusion,
        /// The person waived a gate that was owed.
        skipped_gate: bool,
    },
    /// A merge or a pull request wants this commit gated from nothing. `None` withdraws that.
    Check {
        piece: PieceId,
        commit: Option<String>,
    },
    /// Back to `draft`, to start on `branch` next.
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
    /// Who pays, in the environment that the piece has just taken.
    Accounts {
        piece: PieceId,
        accounts: BTreeMap<Agent, Account>,
    },
    Report {
        job: JobRef,
        report: Report,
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
    /// For the events only: the engine was interrupted, or took over from one that died.
    Remark {
        kind: &'static str,
        text: String,
    },
    /// The patrol put something right. It is marked "(auto-fixed)".
    Mended {
        task: Option<String>,
        text: String,
    },
    /// All that is wrong with the piece now. Each goes into the events once, for as long as it lasts.
    Findings(Vec<Sighting>),
    /// All the work of a task that was not under way is on the piece's branch or its base.
    TaskMerged {
        task: String,
        commit: String,
    },
    /// The piece's branch is in `into`.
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
    /// The record comes from a backup, so git and the launch folders may know more.
    Restored {
        /// No launch folder or snapshot of the piece has a greater id.
        last_job: JobId,
        /// The tasks that have landed, each with its commit.
        landed: BTreeMap<String, String>,
        /// The others that have a worktree or a branch.
        begun: BTreeSet<String>,
    },
}

#[derive(Clone, Debug)]
pub struct Sighting {
    /// The same on every patrol that finds the same thing.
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

/// What one input changed. The engine stores it all, and only then carries out the effects.
#[derive(Debug, Default)]
pub struct Changes {
    pub pieces: Vec<PieceChanges>,
    /// The projects, or the settings of a project or the app.
    pub surroundings: bool,
    pub providers: bool,
    pub deleted: Vec<PieceId>,
    pub effects: Vec<Effect>,
}

#[derive(Debug)]
pub struct PieceChanges {
    pub piece: PieceId,
    /// Positions, from 0.
    pub tasks: Vec<usize>,
    /// Tasks were added, removed, moved or edited, and `tasks` lists all that there are.
    pub reshaped: bool,
    /// It was started or resumed, so its agents now inherit the asking client's environment.
    pub takes_environment: bool,
    pub events: Vec<Event>,
}

/// A line of the audit trail.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub task: Option<String>,
    pub kind: &'static str,
    pub level: Level,
    pub text: String,
}
