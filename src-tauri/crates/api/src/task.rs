//! A task with its attempts.

use reprise_core::flow::Agent;
use reprise_core::{
    Action, Diagnosis, FailureKind, Notice, Recovery, SprintPhase, TaskState, Time,
};
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::TaskReview;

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
    /// What the sandbox refused it, while it waits for a person.
    pub refused: Option<RefusedView>,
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

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct RefusedView {
    /// A path, or a variable as `$NAME`.
    pub item: String,
    /// Whose `allow` is in force: the project's, unless the piece has its own.
    pub of: reprise_core::SettingsOf,
    /// That setting with the item added.
    pub allow: Vec<String>,
}
