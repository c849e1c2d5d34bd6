//! Steering a piece, and changing its tasks and settings.

use clap::{ArgGroup, Args, Subcommand};

use super::{PieceName, PieceOrTask, TaskName};

const CONFIG_EXAMPLES: &str = r#"Examples:

  reprise config csv-export on_failure=auto-retry max_retries=3
  reprise config --project gate='cargo test'
  reprise config csv-export gate=        # unset: the project's gate applies again
  reprise config csv-export 'gate=""'    # empty: no gate, whatever the project says"#;

const ADD_EXAMPLES: &str = r#"Examples:

  reprise add csv-export quoting --needs writer --brief 'Quote fields that hold a comma.'
  reprise add csv-export docs --needs writer,quoting --command ./scripts/gen-docs"#;

const EDIT_EXAMPLES: &str = r#"Examples:

  reprise edit csv-export quoting --model opus
  reprise edit csv-export docs --needs ''    # it needs nothing any more"#;

#[derive(Debug, Subcommand)]
pub enum PieceCommands {
    /// Let running agents finish, and start nothing new
    Pause(PieceName),
    /// Let running tasks finish and land, retry nothing, then pause
    Drain(PieceName),
    /// Start nothing new until you resume, and sum up where the piece stands
    ///
    /// `auto_resume` does not pass this checkpoint.
    Checkpoint(PieceName),
    /// Lift a pause or pass a checkpoint, and check again whether a provider works
    ///
    /// At a checkpoint it takes the step that `status` names: it approves the plan, completes the
    /// sprint, opens the next phase, or acknowledges the circuit breaker's evidence.
    ///
    /// It also frees the tasks that a stop of the piece caught before they started, and ends a
    /// provider's wait early: one task goes ahead to check, and the rest follow if it gets through.
    Resume(PieceName),
    /// Stop a task, or all of a piece, gracefully
    ///
    /// The work so far is kept. What you stop stays stopped until you continue or retry it. After a
    /// stop of the whole piece, `reprise resume` frees the tasks that had not started yet.
    Stop {
        #[command(flatten)]
        target: PieceOrTask,
        /// Force Quit: kill the processes, for an agent that ignores a graceful stop
        #[arg(long)]
        force: bool,
    },
    /// Kill the processes of a task, or of all of a piece
    ///
    /// The same as `reprise stop --force`. The work so far is kept. Reprise itself never kills an
    /// agent.
    ForceQuit(PieceOrTask),
    /// Continue to review: skip whatever is unfinished
    ///
    /// Any live agent is stopped gracefully, and its work is kept.
    Advance(PieceName),
    /// Add a task to a piece, even while it runs, or to the plan that waits for approval
    #[command(
        override_usage = "reprise add [OPTIONS] <PIECE> <TASK> <--brief <TEXT> | --command <CMD>>",
        group = ArgGroup::new("work").args(["brief", "command"]).required(true),
        after_help = ADD_EXAMPLES
    )]
    Add(Box<TaskArgs>),
    /// Change a pending or proposed task
    ///
    /// Only what you give changes, and an empty value unsets. A brief replaces a command, and a
    /// command a brief.
    #[command(after_help = EDIT_EXAMPLES)]
    Edit(Box<TaskArgs>),
    /// Remove a pending or proposed task that has never run and that no other needs
    Remove(TaskName),
    /// Show or change flow settings
    ///
    /// A setting falls back from the piece to the project to the app. Either all the changes are
    /// made or none. While a piece is live, most of its settings are locked.
    #[command(
        override_usage = "reprise config [OPTIONS] <PIECE | --project | --app> [KEY=VALUE]...",
        after_help = CONFIG_EXAMPLES
    )]
    Config(ConfigArgs),
}

#[derive(Debug, Args)]
pub struct TaskArgs {
    #[command(flatten)]
    pub task: TaskName,
    #[command(flatten)]
    pub fields: TaskFields,
}

#[derive(Debug, Default, PartialEq, Args)]
pub struct TaskFields {
    /// What an agent is to do
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "command")]
    pub brief: Option<String>,
    /// A shell command, in place of an agent
    #[arg(long, value_name = "CMD")]
    pub command: Option<String>,
    /// A few words for lists and cards
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub title: Option<String>,
    /// The tasks that must land first, separated by spaces or commas
    #[arg(long, value_name = "TASK", num_args = 1..)]
    pub needs: Option<Vec<String>>,
    /// Its agent, in place of the piece's
    #[arg(long)]
    pub agent: Option<String>,
    /// Its model, in place of the piece's
    #[arg(long)]
    pub model: Option<String>,
    /// Its gate, in place of the piece's. An empty one means no gate
    #[arg(long, value_name = "CMD")]
    pub gate: Option<String>,
    /// The part of the code that it is about, which `reprise models` groups by
    #[arg(long)]
    pub area: Option<String>,
    /// The files that it will change. Tasks that touch the same files do not run at once
    #[arg(long, value_name = "GLOB", num_args = 1..)]
    pub touches: Option<Vec<String>>,
    /// It may finish without changes. `--may-be-empty=false` says that it may not
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true", hide_possible_values = true)]
    pub may_be_empty: Option<bool>,
    /// How long one launch of it may run, in place of the piece's `task_timeout`
    #[arg(long, value_name = "DURATION")]
    pub task_timeout: Option<String>,
}

#[derive(Debug, Args)]
pub struct ConfigArgs {
    /// The piece's name, unless --project or --app is given
    #[arg(allow_hyphen_values = true, required_unless_present_any = ["project", "app"])]
    pub piece: Option<String>,
    /// Changes to make. `KEY=` unsets a key, and `'KEY=""'` empties it against an inherited value
    #[arg(value_name = "KEY=VALUE")]
    pub changes: Vec<String>,
    /// The settings that this project's pieces fall back to
    #[arg(long, conflicts_with = "app")]
    pub project: bool,
    /// The settings that all projects fall back to. It needs no repository
    #[arg(long)]
    pub app: bool,
}
