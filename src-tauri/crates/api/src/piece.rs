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
    /// The previous engine ended without recording a shutdown.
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
    /// The number of tasks that wait for the user, plus one if a checkpoint is open.
    pub needs_you: u32,
    /// The title of the first thing that its pull request wants of a person.
    pub pull_request_need: Option<String>,
    /// A fresh clone of the piece's result fails the gate.
    pub fails_gate: bool,
    /// The most urgent of its open checkpoints.
    pub checkpoint: Option<Trigger>,
    /// The phase of the current sprint. `None` in a draft.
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
    /// The piece is not running, has no live process, and no verdict is under way.
    pub at_rest: bool,
    /// The piece is in `review` or `done`, every task is done, and the result has passed its gate.
    pub succeeded: bool,
    pub branch: String,
    /// The base's name, or its commit if it has none. `None` in a draft that names none.
    pub base: Option<String>,
    /// The cost, as the agent CLIs estimate it.
    #[specta(type = u32)]
    pub cost_usd: f64,
    pub checkpoint: Option<CheckpointView>,
    pub verdict: Option<Verdict>,
    /// An agent is working on the verdict, or is about to.
    pub being_judged: bool,
    /// The unlisted task that gives the verdict. Clients need it to show its transcripts and to
    /// stop it.
    pub judge: Option<TaskView>,
    /// The name of the spec file that the piece was created with.
    pub spec_file: Option<String>,
    /// The phases that the piece goes through.
    pub phases: Vec<SprintPhase>,
    /// Oldest first.
    pub sprints: Vec<SprintView>,
    /// Oldest first. The last waits for approval if it is `proposed`.
    pub plans: Vec<Plan>,
    pub auto_resume: bool,
    /// Nothing starts after this time. `None` once it has passed.
    pub deadline: Option<Time>,
    /// How the piece came to be `done`.
    pub conclusion: Option<Conclusion>,
    pub pull_request: Option<PullRequest>,
    /// What the forge says of that pull request. `None` if it is not followed.
    pub forge: Option<crate::ForgeView>,
    /// The providers on hold, including waits that end by themselves.
    pub holds: Vec<HoldView>,
    /// Set while it waits for a time or for another piece.
    pub queued: Option<QueuedView>,
    /// Why nothing new starts, while it is paused or draining.
    pub pause_reason: Option<String>,
    /// What its work waits for on Kubernetes.
    pub runner_wait: Option<RunnerWaitView>,
    /// The piece's spending cap.
    #[specta(type = Option<u32>)]
    pub budget_usd: Option<f64>,
    /// How much of a subscription's usage window has been used.
    pub usage: Option<UsageWindow>,
    /// How many agents may run at once, while that is lowered after a rate limit.
    pub throttled_to: Option<u32>,
    pub base_check: Option<BaseCheck>,
    /// What the gate is checking now.
    pub gating: Option<GateActivity>,
    /// The check of a fresh clone before Review. `None` if there is no gate, or nothing has landed
    /// yet.
    pub final_check: Option<FinalCheck>,
    /// Set while tasks wait because the branch fails the gate without their work.
    pub red_tip: Option<RedTipView>,
    /// The piece was merged or pushed with `--no-gate`.
    pub gate_skipped: bool,
    /// The tasks whose landed work the branch no longer has.
    pub missing_work: Vec<String>,
    /// The actions that the piece offers, the leading one first.
    pub actions: Vec<PieceAction>,
    /// The scripted agent plays this piece.
    pub scripted: bool,
    pub on_failure: Policy,
    pub max_retries: u32,
    pub parallel: u32,
    pub gate: Option<String>,
    /// Who pays. For a draft, this is who would pay if the requesting client started it.
    pub billing: Option<String>,
    pub started_at: Option<Time>,
    /// When the piece last came to rest. `None` while it is working.
    pub rested_at: Option<Time>,
    pub tasks: Vec<TaskView>,
}

/// A provider on hold. None of its agents starts until one trial launch, the probe, succeeds.
/// `resume` sends a probe.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct HoldView {
    pub provider: Agent,
    pub kind: Option<FailureKind>,
    pub title: String,
    pub reason: String,
    pub fix: String,
    pub probing: bool,
    /// When a probe will be sent automatically. `None` if the hold waits for the user.
    pub until: Option<Time>,
    /// The one model that is held, if the account's others work. The empty name is the default model.
    pub model: Option<String>,
    /// Who takes the piece's tasks meanwhile.
    pub stand_in: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct QueuedView {
    /// It does not start before this time.
    pub at: Option<Time>,
    /// Says which piece it waits for, and how that one stands.
    pub reason: Option<String>,
    /// That piece will not get further by itself.
    pub is_stuck: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct RedTipView {
    /// What fails the gate, worded as the subject of a sentence: "The base `main`".
    pub name: String,
    pub reason: String,
    /// How many tasks can continue once the gate passes.
    pub holds_up: u32,
    pub may_sync: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct RunnerWaitView {
    pub title: String,
    /// The cause, and the fix if a person is needed.
    pub reason: String,
    pub needs_you: bool,
    /// The setting that is likely at fault.
    pub setting: Option<String>,
}
