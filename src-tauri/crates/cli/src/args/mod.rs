//! The command line. Its comments are the `--help` texts and the reference in `docs/cli.md`.

mod groups;
mod import;
mod look;
mod morning;
mod piece;
mod report;
mod review;
mod run;
mod serve;
mod task;
mod transcript;
mod upkeep;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
pub use groups::*;
pub use import::*;
pub use look::*;
pub use morning::*;
pub use piece::*;
pub use report::*;
pub use review::*;
pub use run::*;
pub use serve::*;
pub use task::*;
pub use transcript::*;
pub use upkeep::*;

const FIRST_STEPS: &str = "\
New here? `reprise demo` plays a sample piece and needs no account.
`reprise run --help` shows what a piece file looks like.";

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
    #[command(flatten)]
    Run(RunCommands),
    #[command(flatten)]
    Look(LookCommands),
    #[command(flatten)]
    Piece(PieceCommands),
    #[command(flatten)]
    Task(TaskCommands),
    #[command(flatten)]
    Review(ReviewCommands),
    #[command(flatten)]
    Upkeep(UpkeepCommands),
    #[command(flatten)]
    Agent(AgentCommands),
    #[command(hide = true, disable_help_flag = true)]
    ScriptedAgent {
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        arguments: Vec<String>,
    },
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
pub struct PieceOrTask {
    /// The piece's name
    #[arg(allow_hyphen_values = true)]
    pub piece: String,
    /// The task's id. Without it, all of the piece
    #[arg(allow_hyphen_values = true)]
    pub task: Option<String>,
}
