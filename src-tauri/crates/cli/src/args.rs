//! The command line. Its comments are the `--help` texts and the reference in `docs/cli.md`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use reprise_core::Span;

const FIRST_STEPS: &str = "\
New here? `reprise demo` plays a sample piece and needs no account.
`reprise run --help` shows what a piece file looks like.";

const PIECE_FILE: &str = r#"A piece file:

  goal = "Export any report as CSV."

  [flow]
  gate = "cargo test"             # work lands only if this passes

  [[task]]
  id = "writer"
  brief = "Add a streaming CSV writer to src/export."

  [[task]]
  id = "docs"
  needs = ["writer"]
  command = "./scripts/gen-docs"  # run by the shell, in place of an agent"#;

const CONFIG_EXAMPLES: &str = r#"Examples:

  reprise config csv-export on_failure=auto-retry max_retries=3
  reprise config --project gate='cargo test'
  reprise config csv-export gate=        # unset: the project's gate applies again
  reprise config csv-export 'gate=""'    # empty: no gate, whatever the project says"#;

/// Supervises coding agents on a graph of tasks, and lands the work that passes
#[derive(Debug, Parser)]
#[command(name = "reprise", version, after_help = FIRST_STEPS, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print JSON, for scripts
    #[arg(long, global = true, help_heading = "Global options")]
    pub json: bool,
    /// Act on the repository that holds DIR, not on the current folder's
    #[arg(long, global = true, value_name = "DIR", help_heading = "Global options")]
    pub repo: Option<PathBuf>,
    /// Confirm without being asked
    #[arg(long, short, global = true, help_heading = "Global options")]
    pub yes: bool,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Start the piece in a file, and follow it until it is at rest
    ///
    /// It is safe to repeat. If a piece of that name exists, new tasks and edits to pending ones
    /// are applied, and any other difference is refused. Ctrl-C only stops following.
    ///
    /// Exits 0 if every task is done, 1 if the piece came to rest otherwise, and 3 after --timeout.
    #[command(after_long_help = PIECE_FILE)]
    Run {
        /// The piece file, in TOML
        file: PathBuf,
        #[command(flatten)]
        following: Following,
    },
    /// Play the sample piece in a scratch repository
    ///
    /// It needs no account. A scripted agent goes through the real engine and git, and meets a
    /// crash, a temporary error and a content filter. Exit codes are those of `run`.
    Demo(Following),
    /// Start a draft
    ///
    /// Returns once it has started. `reprise wait` follows it.
    Start(PieceName),
    /// Say how a piece stands and what to do next, or list the project's pieces
    Status {
        /// The piece's name
        #[arg(allow_hyphen_values = true)]
        piece: Option<String>,
    },
    /// Follow a piece until it is at rest
    ///
    /// Exits 0 if every task is done, 1 if the piece came to rest otherwise, and 3 after --timeout.
    Wait {
        #[command(flatten)]
        piece: PieceName,
        /// Stop following after this long, such as 90s, 15m or 8h. A bare number is seconds
        #[arg(long, value_name = "DURATION", value_parser = timeout)]
        timeout: Option<Duration>,
    },
    /// Print what has happened in a piece or in the whole project, one line an event
    Events {
        /// The piece's name
        #[arg(allow_hyphen_values = true)]
        piece: Option<String>,
        /// Go on printing new events until Ctrl-C
        #[arg(long, short)]
        follow: bool,
    },
    /// Print what a task's agent said and did
    Transcript(TranscriptArgs),
    /// Show or change flow settings
    ///
    /// A setting falls back from the piece to the project to the app. Either all the changes are
    /// made or none. While a piece is live, most of its settings are locked.
    #[command(
        override_usage = "reprise config [OPTIONS] <PIECE | --project | --app> [KEY=VALUE]...",
        after_help = CONFIG_EXAMPLES
    )]
    Config(ConfigArgs),
    /// Print a piece as a piece file
    Export(PieceName),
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
    #[command(override_usage = "reprise retry [OPTIONS] <PIECE> <TASK | --all-failed>")]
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
    /// Clear the failure of an agent that could not be started, launching nothing
    ///
    /// The task becomes `stopped`, so that `reprise continue` can resume its conversation.
    TryAgain(TaskName),
    /// Continue to review: skip whatever is unfinished
    ///
    /// If that would stop a live agent, it asks first.
    Advance(PieceName),
    /// Let running agents finish, and start nothing new
    Pause(PieceName),
    /// Lift a pause, and check again whether a held provider works
    Resume(PieceName),
    /// Stop a task, or all of a piece, gracefully
    ///
    /// The work so far is kept. What you stop stays stopped until you continue or retry it.
    Stop {
        #[command(flatten)]
        piece: PieceName,
        /// The task's id
        #[arg(allow_hyphen_values = true)]
        task: Option<String>,
    },
    /// Look after the background engine, which other commands start on demand
    #[command(subcommand)]
    Engine(EngineCommand),
    #[command(hide = true)]
    Keeper { folder: PathBuf },
    #[command(hide = true, disable_help_flag = true)]
    ScriptedAgent {
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        arguments: Vec<String>,
    },
}

#[derive(Debug, Subcommand)]
pub enum EngineCommand {
    /// Start the engine, unless one runs
    Start,
    /// Say whether an engine runs, without starting one
    Status,
    /// Stop the engine. Agents go on, and the next engine adopts them
    ///
    /// Returns once it is gone. An open window or a command that follows a piece starts another.
    Stop,
    #[command(hide = true)]
    Serve,
}

#[derive(Debug, Args)]
pub struct PieceName {
    /// The piece's name
    #[arg(id = "piece", value_name = "PIECE", allow_hyphen_values = true)]
    pub name: String,
}

#[derive(Debug, Args)]
pub struct TaskName {
    /// The piece's name
    #[arg(allow_hyphen_values = true)]
    pub piece: String,
    /// The task's id
    #[arg(value_name = "TASK", allow_hyphen_values = true)]
    pub id: String,
}

#[derive(Debug, Args)]
pub struct Following {
    /// Return once the piece has started
    #[arg(long, conflicts_with_all = ["stop_on_exit", "timeout"])]
    pub detach: bool,
    /// Stop the piece if this command ends first: on Ctrl-C, SIGTERM, SIGHUP or --timeout
    #[arg(long)]
    pub stop_on_exit: bool,
    /// Stop following after this long, such as 90s, 15m or 8h. A bare number is seconds
    #[arg(long, value_name = "DURATION", value_parser = timeout)]
    pub timeout: Option<Duration>,
}

#[derive(Debug, Args)]
pub struct TranscriptArgs {
    #[command(flatten)]
    pub task: TaskName,
    /// Which attempt, from 1. The default is the latest
    #[arg(long, value_name = "N")]
    pub attempt: Option<u32>,
    /// Go on printing until the attempt ends, waiting for it to start if need be
    #[arg(long, short)]
    pub follow: bool,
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

#[derive(Debug, Args)]
pub struct RetryArgs {
    #[command(flatten)]
    pub piece: PieceName,
    /// The task's id
    #[arg(allow_hyphen_values = true, required_unless_present = "all_failed")]
    pub task: Option<String>,
    /// Snapshot the worktree, and start from the tip of the piece's branch
    #[arg(long)]
    pub fresh: bool,
    /// Give the task to another agent
    #[arg(long)]
    pub agent: Option<String>,
    /// Give the task to another model
    #[arg(long)]
    pub model: Option<String>,
    /// Retry every failed task
    #[arg(long, conflicts_with_all = ["task", "fresh", "agent", "model"])]
    pub all_failed: bool,
}

fn timeout(text: &str) -> Result<Duration, String> {
    let span = text.parse::<Span>().or_else(|error| match text.parse::<f64>() {
        Ok(seconds) => format!("{seconds}s").parse().map_err(|_| error),
        Err(_) => Err(error),
    });
    span.map(|span| span.0)
}
