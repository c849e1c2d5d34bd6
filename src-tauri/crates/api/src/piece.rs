//! The engine, its projects and their pieces.

use reprise_core::flow::{Agent, Policy};
use reprise_core::{
    BaseCheck, Conclusion, FailureKind, FinalCheck, GateActivity, PieceAction, PieceId, PieceState,
    Plan, ProjectId, PullRequest, SprintPhase, Time, Trigger, UsageWindow, Verdict,
};
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{CheckpointView, SprintView, TaskView};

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
    /// A fresh clone of its result fails the gate.
    pub fails_gate: bool,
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
    /// In `review` or `done`, with every task done and a result that has passed its gate.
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
    pub sprints: Vec<SprintView>,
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
    /// What the gate is at work on.
    pub gating: Option<GateActivity>,
    /// The check from nothing before Review. `None` with no gate, or until something lands.
    pub final_check: Option<FinalCheck>,
    /// Set while tasks wait because the branch fails the gate without their work.
    pub red_tip: Option<RedTipView>,
    /// It was merged or pushed with `--no-gate`.
    pub gate_skipped: bool,
    /// The tasks whose landed work the branch no longer has.
    pub missing_work: Vec<String>,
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
pub struct RedTipView {
    /// What is red, as the subject of a sentence: "The base `main`".
    pub name: String,
    pub reason: String,
    /// How many tasks go on once it passes.
    pub holds_up: u32,
    pub may_sync: bool,
}
