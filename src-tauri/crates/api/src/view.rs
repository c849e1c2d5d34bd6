//! Views: all that a client needs to show, decided already. Their JSON is a contract with scripts.

use reprise_core::flow::{Agent, Policy, Scope, Value};
use reprise_core::transcript::Level;
use reprise_core::{
    Action, BaseCheck, Conclusion, Diagnosis, Failure, FailureKind, Notice, PieceAction, PieceId,
    PieceState, Plan, ProjectId, PullRequest, Recovery, Sprint, SprintPhase, TaskState, Time,
    Trigger, UsageWindow, Verdict,
};
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{CheckpointView, TaskReview};

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct EngineView {
    pub pid: u32,
    pub version: String,
    pub started_at: Time,
    pub data_folder: String,
    /// The engine before this one ended without saying so.
    pub predecessor_died: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Overview {
    pub projects: Vec<ProjectView>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct ProjectView {
    pub id: ProjectId,
    pub name: String,
    pub path: String,
    pub pieces: Vec<PieceSummary>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct PieceSummary {
    pub id: PieceId,
    pub name: String,
    pub state: PieceState,
    pub at_rest: bool,
    pub done: u32,
    pub total: u32,
    /// Tasks that wait for a person, and a checkpoint.
    pub needs_you: u32,
    /// The most urgent of its open checkpoints.
    pub checkpoint: Option<Trigger>,
    /// That of its present sprint. `None` in a draft.
    pub phase: Option<SprintPhase>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct PieceView {
    pub id: PieceId,
    pub project: ProjectId,
    /// The project's folder.
    pub repo: String,
    pub name: String,
    pub goal: Option<String>,
    pub state: PieceState,
    /// Not running, and nothing of it is alive or being judged.
    pub at_rest: bool,
    /// In review, with every task done.
    pub succeeded: bool,
    pub branch: String,
    /// The base's name, or its commit if it has none. `None` in a draft that names none.
    pub base: Option<String>,
    /// The CLIs' own estimate.
    #[specta(type = u32)]
    pub cost_usd: f64,
    pub checkpoint: Option<CheckpointView>,
    pub verdict: Option<Verdict>,
    /// An agent is at work on the verdict, or about to be.
    pub being_judged: bool,
    /// The unlisted task that gives the verdict, for its transcripts and its Stop.
    pub judge: Option<TaskView>,
    /// The name of the spec file that it came with.
    pub spec_file: Option<String>,
    /// Those that it moves through.
    pub phases: Vec<SprintPhase>,
    /// Oldest first.
    pub sprints: Vec<Sprint>,
    /// Oldest first. The last waits for approval if it is `proposed`.
    pub plans: Vec<Plan>,
    pub auto_resume: bool,
    /// After this time nothing starts. `None` once it has passed.
    pub deadline: Option<Time>,
    /// Why it is `done`.
    pub conclusion: Option<Conclusion>,
    pub pull_request: Option<PullRequest>,
    /// Holds, and waits that end by themselves.
    pub holds: Vec<HoldView>,
    /// Why nothing new starts, while it is paused or draining.
    pub pause_reason: Option<String>,
    /// The piece's spending cap.
    #[specta(type = Option<u32>)]
    pub budget_usd: Option<f64>,
    /// How much of a subscription's usage window is gone.
    pub usage: Option<UsageWindow>,
    /// The agents at once that the governor allows after a rate limit.
    pub throttled_to: Option<u32>,
    pub base_check: Option<BaseCheck>,
    /// The leading one first.
    pub actions: Vec<PieceAction>,
    /// The scripted agent plays this piece.
    pub scripted: bool,
    pub on_failure: Policy,
    pub max_retries: u32,
    pub parallel: u32,
    pub gate: Option<String>,
    /// Who pays. For a draft, who would if the asking client started it.
    pub billing: Option<String>,
    pub started_at: Option<Time>,
    /// When it last came to rest. `None` while it works.
    pub rested_at: Option<Time>,
    pub tasks: Vec<TaskView>,
}

/// No new agent of this provider starts until a probe gets through. `resume` sends one.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct HoldView {
    pub provider: Agent,
    pub kind: Option<FailureKind>,
    pub title: String,
    pub reason: String,
    pub fix: String,
    pub probing: bool,
    /// For a wait: when a probe goes by itself. `None` if it waits for a person.
    pub until: Option<Time>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct TaskView {
    pub id: String,
    /// From 1, in file order.
    pub position: u32,
    pub title: String,
    /// Shortened if it is very long.
    pub brief: Option<String>,
    pub command: Option<String>,
    /// `None` for a command.
    pub agent: Option<Agent>,
    pub state: TaskState,
    /// A few words on what it is doing or waiting for: "Running the gate", "Held up by task 3".
    pub stage: Option<String>,
    pub needs: Vec<String>,
    pub phase: SprintPhase,
    /// The task that proposed it.
    pub parent: Option<String>,
    /// Oldest first.
    pub reviews: Vec<TaskReview>,
    pub worktree: Option<String>,
    /// The live agent's.
    pub pid: Option<u32>,
    /// It has had no output for `stall_after`: since `silent_since`.
    pub stalled: bool,
    pub silent_since: Option<Time>,
    /// Weak signs that it is going in circles.
    pub warning: Option<String>,
    /// For an unfinished task: why it did or did not start.
    pub frontier: Option<String>,
    pub area: Option<String>,
    pub waiting_until: Option<Time>,
    /// Why it is failed or blocked, or why it waits for a retry.
    pub failure: Option<FailureView>,
    /// The leading one first.
    pub actions: Vec<Action>,
    /// What it accepts besides, for a menu, the composer or Health.
    pub further_actions: Vec<Action>,
    /// It is pending, so it can be edited or removed.
    pub editable: bool,
    /// What the engine has dealt with by itself, by cause.
    pub recoveries: Vec<Recovery>,
    /// Nudges that have not reached the agent yet.
    pub inbox: Vec<String>,
    /// The protected paths that Approve would accept.
    pub unapproved: Vec<String>,
    /// A person has looked at its block and cannot resolve it yet.
    pub acknowledged: bool,
    pub diagnosis: Option<Diagnosis>,
    /// Why the last Recover, Diagnose or clean did not work.
    pub mishap: Option<String>,
    /// While it is stopped: the shell command that opens its conversation, or at least its worktree.
    pub take_over: Option<String>,
    /// For Agent View, on the latest attempt.
    pub notice: Option<Notice>,
    /// Send it back with an action, so that one from a stale view is refused.
    pub revision: u32,
    /// Automatic retries since a person last stepped in.
    pub retries: u32,
    /// Done by Mark Completed, without the gate.
    pub accepted_by_hand: bool,
    /// The piece's tip after this task landed. `None` if it landed no commit.
    pub commit: Option<String>,
    #[specta(type = u32)]
    pub cost_usd: f64,
    /// Oldest first.
    pub attempts: Vec<AttemptView>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct AttemptView {
    pub number: u32,
    pub launches: u32,
    /// "Claude Code", "Scripted agent" or "Shell command".
    pub agent_label: String,
    pub model: Option<String>,
    pub started_at: Time,
    pub ended_at: Option<Time>,
    /// The part of that time in which it lay ended, before it was continued.
    pub idle_seconds: u32,
    pub turns: u32,
    /// From a CLI that reports no cost.
    #[specta(type = u32)]
    pub tokens: u64,
    #[specta(type = u32)]
    pub cost_usd: f64,
    pub snapshot: Option<String>,
    /// What the snapshot holds: the task's commits, and files with uncommitted changes.
    pub commits: u32,
    pub edits: u32,
    pub failure: Option<FailureView>,
    /// The agent's closing words.
    pub summary: Option<String>,
    /// The note that it left for the next conversation.
    pub handoff: Option<String>,
    /// The defaults that the agent reported choosing.
    pub decisions: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct FailureView {
    pub kind: Option<FailureKind>,
    /// The kind's label.
    pub label: Option<String>,
    pub reason: String,
}

impl From<&Failure> for FailureView {
    fn from(failure: &Failure) -> Self {
        let label = failure.kind.map(|kind| kind.label().to_owned());
        Self { kind: failure.kind, label, reason: failure.reason.clone() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct SettingsView {
    /// Why only `live` settings can change now.
    pub locked: Option<String>,
    /// In the sheet's order.
    pub settings: Vec<SettingView>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct SettingView {
    pub key: String,
    pub section: String,
    pub label: String,
    pub help: String,
    pub control: Control,
    pub value: Option<Value>,
    pub source: Scope,
    /// What unsetting it here would give.
    pub inherited: Option<Value>,
    pub inherited_source: Scope,
    pub live: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Control {
    Flag,
    Whole {
        min: i32,
        max: i32,
    },
    Choice {
        choices: Vec<ChoiceView>,
    },
    /// One line, such as a duration or a model's name.
    Text,
    Command,
    List,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct ChoiceView {
    pub value: String,
    pub label: String,
    pub help: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct EventView {
    pub seq: u32,
    pub at: Time,
    pub piece_id: PieceId,
    pub piece: String,
    pub task: Option<String>,
    /// A stable name, such as `task_failed`.
    pub kind: String,
    pub level: Level,
    /// A sentence that does not repeat the piece's name or the task's id.
    pub text: String,
}

/// Tells a watching client what to read again. It carries no state, so none can be missed.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Change {
    /// The piece's view, events or settings. `at_rest` saves a follower from reading the view.
    Piece { piece: PieceId, at_rest: bool },
    /// A live transcript grew, and the task's stage may have changed with it.
    Transcript { piece: PieceId, task: String },
    /// Anything may have changed.
    Everything,
}
