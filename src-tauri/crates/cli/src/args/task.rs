//! The actions on one task.

use clap::{Args, Subcommand};

use super::{PieceName, TaskName};

#[derive(Debug, Subcommand)]
pub enum TaskCommands {
    /// Send a task's agent a note, within its turn or at its next launch
    ///
    /// It waits a few seconds for the receipt, and says whether the note has reached the agent or
    /// waits in the inbox. A live agent reads it after its current tool call.
    Nudge {
        #[command(flatten)]
        task: TaskName,
        /// What the agent should know
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Ask a live agent to commit what it has, leave a note and stop
    ///
    /// It gets 5 tool calls. The task is then `stopped`, never `done`.
    WrapUp(TaskName),
    /// Answer a blocked task, and let it go on
    ///
    /// An agent resumes its conversation. A command runs again.
    Unblock {
        #[command(flatten)]
        task: TaskName,
        /// Your answer to the agent
        #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
        message: Option<String>,
        /// First bring its worktree up to the piece's tip, keeping uncommitted changes
        #[arg(long)]
        rebase: bool,
    },
    /// Approve a task's suspect files or its changes to protected paths, so that it can land
    ///
    /// The approval is for those files as they are now. A later change asks again.
    Approve(TaskName),
    /// Record that you have seen a block and cannot resolve it yet
    Ack(TaskName),
    /// Have a read-only agent study a failure and recommend an action
    ///
    /// It waits for the diagnosis, and prints it with the command to type. It changes nothing. If
    /// no diagnosis comes, it exits 2.
    Diagnose(TaskName),
    /// Resume a task's conversation where it stopped
    Continue {
        #[command(flatten)]
        task: TaskName,
        /// Your own words to the agent, in place of the standard nudge
        #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
        message: Option<String>,
    },
    /// Make a new attempt at a task, on top of the work that it left
    ///
    /// Dependents that were skipped on this task's account are revived.
    ///
    /// With --agent or --model and no task, all tasks that wait for a usage limit or another hold
    /// continue with that one, until the hold lifts.
    #[command(
        override_usage = "reprise retry [OPTIONS] <PIECE> <TASK | --all-failed | --agent AGENT>"
    )]
    Retry(RetryArgs),
    /// Skip a task and all that depend on it
    ///
    /// If there are dependents, it names them and asks first.
    Skip(TaskName),
    /// Mark a task completed: land its work as it is, without the gate
    Complete(TaskName),
    /// Run a task that is done again
    ///
    /// It asks first. The old attempt is kept, and finished dependents are not run again.
    Again(TaskName),
    /// Clear the failure of an agent that could not be started
    ///
    /// Nothing is launched. The task becomes `stopped`, so that `reprise continue` can resume its
    /// conversation.
    TryAgain(TaskName),
    /// Stop a task, and print the command to carry it on yourself
    ///
    /// That command opens its conversation in the agent's own CLI, or else its worktree.
    /// `reprise land` hands the work back.
    TakeOver(TaskName),
    /// Hand a task's worktree back, to land through the gate
    ///
    /// Returns once it is on its way. `reprise wait` follows it.
    Land(TaskName),
}

#[derive(Debug, Args)]
pub struct RetryArgs {
    #[command(flatten)]
    pub piece: PieceName,
    /// The task's id
    #[arg(allow_hyphen_values = true, required_unless_present_any = ["all_failed", "agent", "model"])]
    pub task: Option<String>,
    /// Snapshot the worktree, and start from the tip of the piece's branch
    #[arg(long, requires = "task")]
    pub fresh: bool,
    /// Give the task to another agent
    #[arg(long)]
    pub agent: Option<String>,
    /// Give the task to another model
    #[arg(long)]
    pub model: Option<String>,
    /// Retry every failed task
    #[arg(long, conflicts_with_all = ["task", "fresh"])]
    pub all_failed: bool,
}
