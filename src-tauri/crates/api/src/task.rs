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
    /// The task's number in file order, from 1.
    pub position: u32,
    pub title: String,
    /// Shortened if it is very long.
    pub brief: Option<String>,
    pub command: Option<String>,
    /// `None` for a command.
    pub agent: Option<Agent>,
    /// Set if its latest attempt went to another than its first choice: "Codex, in place of Claude Code".
    pub stand_in: Option<String>,
    pub state: TaskState,
    /// A few words on what it is doing or waiting for: "Running the gate", "Held up by task 3".
    pub stage: Option<String>,
    pub needs: Vec<String>,
    pub phase: SprintPhase,
    /// The task that proposed it.
    pub parent: Option<String>,
    /// The comment or finding that it follows up.
    pub comment: Option<reprise_core::Comment>,
    /// The gate that its work must pass.
    pub gate: Option<String>,
    /// Oldest first.
    pub reviews: Vec<TaskReview>,
    pub worktree: Option<String>,
    /// The process id of the live agent.
    pub pid: Option<u32>,
    /// The agent has printed nothing for at least `stall_after`. `silent_since` says since when.
    pub stalled: bool,
    pub silent_since: Option<Time>,
    /// Weak signs that the agent is in a loop.
    pub warning: Option<String>,
    /// For an unfinished task: why it did or did not start.
    pub frontier: Option<String>,
    pub area: Option<String>,
    pub waiting_until: Option<Time>,
    /// Why it is failed or blocked, or why it waits for a retry.
    pub failure: Option<FailureView>,
    /// The actions that the task offers, the leading one first.
    pub actions: Vec<Action>,
    /// Other actions that the task accepts, which a menu, the composer or Health offers.
    pub further_actions: Vec<Action>,
    /// The task is pending, so it can be edited.
    pub editable: bool,
    /// The task is pending and has no attempt, so it can be removed.
    pub removable: bool,
    /// Retry Fresh is offered beside Retry.
    pub offers_fresh_retry: bool,
    /// A retry with another agent or model is offered.
    pub offers_other_agent: bool,
    /// The failures that the engine has recovered from by itself, grouped by cause.
    pub recoveries: Vec<Recovery>,
    /// Nudges that have not reached the agent yet.
    pub inbox: Vec<String>,
    /// The protected paths that Approve would accept.
    pub unapproved: Vec<String>,
    /// The user has seen the task's block, and cannot resolve it yet.
    pub acknowledged: bool,
    /// What the sandbox denied the task. It is set while the task waits for the user.
    pub refused: Option<RefusedView>,
    pub diagnosis: Option<Diagnosis>,
    /// Why the last Recover, Diagnose or clean did not work.
    pub mishap: Option<String>,
    /// For a stopped task: the shell command that opens its conversation, or at least its worktree.
    pub take_over: Option<String>,
    /// The notice that Agent View shows on the latest attempt.
    pub notice: Option<Notice>,
    /// A client sends this back with an action, so that an action from a stale view is refused.
    pub revision: u32,
    /// The number of automatic retries since the user last stepped in.
    pub retries: u32,
    /// The task was finished with Mark Completed, without the gate.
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
    /// Says from whom it took over, and why.
    pub stand_in: Option<String>,
    pub started_at: Time,
    pub ended_at: Option<Time>,
    /// The time between `started_at` and `ended_at` in which the attempt had ended and was waiting
    /// to be continued.
    pub idle_seconds: u32,
    pub turns: u32,
    /// The tokens used, if the agent CLI reports no cost.
    #[specta(type = u32)]
    pub tokens: u64,
    #[specta(type = u32)]
    pub cost_usd: f64,
    pub snapshot: Option<String>,
    /// Its work is what the task has on the piece's branch.
    pub landed: bool,
    /// The number of the task's commits in the snapshot. `edits` counts its files with uncommitted
    /// changes.
    pub commits: u32,
    pub edits: u32,
    pub failure: Option<FailureView>,
    /// The agent's final message.
    pub summary: Option<String>,
    /// The note that the agent left for the next conversation.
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
    /// The path that was denied, or the variable as `$NAME`.
    pub item: String,
    /// The scope whose `allow` setting applies: the project, unless the piece sets its own.
    pub of: reprise_core::SettingsOf,
    /// The value of that setting with the item added.
    pub allow: Vec<String>,
}
