//! Starting a piece and following it.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand};
use reprise_core::Span;
use reprise_core::TurnRequest;

use super::{ImportArgs, PieceName};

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

const PLAN_EXAMPLES: &str = r#"Examples:

  reprise plan 'Export any report as CSV.'
  reprise plan --spec notes/export.md --name csv-export
  reprise plan --issue 42
  reprise plan 'Add an audit log.' --set phases=spec,architecture,plan,build,integrate"#;

#[derive(Debug, Subcommand)]
pub enum RunCommands {
    /// Start the piece in a file, and follow it until it is at rest
    ///
    /// It is safe to repeat. If a piece of that name exists, new tasks and edits to pending ones
    /// are applied, and any other difference is refused. Before any agent starts, it says who
    /// pays. Ctrl-C only stops following.
    ///
    /// Exits 0 if every task is done, 1 if the piece came to rest otherwise, and 3 after --timeout.
    #[command(after_long_help = PIECE_FILE)]
    Run {
        /// The piece file, in TOML
        file: PathBuf,
        /// Another name than the file gives, so that one file serves for several pieces
        #[arg(long)]
        name: Option<String>,
        /// A flow setting in place of the file's. It can be repeated
        #[arg(long, value_name = "KEY=VALUE")]
        set: Vec<String>,
        #[command(flatten)]
        turn: TurnArgs,
        #[command(flatten)]
        following: FollowArgs,
    },
    /// Have an agent plan a piece from a goal, and follow it until the plan waits for you
    ///
    /// `reprise resume` approves the plan, `reprise replan` asks for another, and `add`, `edit`
    /// and `remove` change it. With `--set auto_resume=true` it goes on to Review by itself.
    ///
    /// Where no `setup` or `gate` is set, the piece gets the one that the repository's files
    /// suggest, and both are shown first. `--set gate=` plans without a gate.
    ///
    /// Exits 0 if a plan waits for approval or every task is done, 1 if the piece came to rest
    /// otherwise, and 3 after --timeout.
    #[command(after_help = PLAN_EXAMPLES)]
    Plan(PlanArgs),
    /// Turn down the plan that waits for approval, and have another made
    ///
    /// The old plan is kept, marked as superseded. Exit codes are those of `plan`.
    Replan {
        #[command(flatten)]
        piece: PieceName,
        /// What the next plan should do differently
        #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
        message: Option<String>,
        #[command(flatten)]
        following: FollowArgs,
    },
    Import(ImportArgs),
    /// Play the sample piece in a scratch repository
    ///
    /// It needs no account. A scripted agent goes through the real engine and git, and meets a
    /// crash, a temporary error and a content filter. Exit codes are those of `run`.
    Demo(FollowArgs),
    /// Start a draft
    ///
    /// It says who pays, and returns once the piece has started. `reprise wait` follows it. A piece
    /// that is queued starts at once, or is queued anew with --at or --after.
    Start {
        #[command(flatten)]
        piece: PieceName,
        #[command(flatten)]
        turn: TurnArgs,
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
    /// Serve the window to a browser, as on a server or for a phone
    ///
    /// Its first line of output is a link that pairs one browser. It runs until you end it, and
    /// pieces go on without it. Pieces that are started in a browser get this command's environment.
    Serve(super::ServeArgs),
}

#[derive(Debug, Args)]
pub struct PlanArgs {
    /// What is to be built, in quotes
    #[arg(allow_hyphen_values = true, required_unless_present_any = ["spec", "issue"])]
    pub goal: Option<String>,
    /// A file that says more. It need not be committed
    #[arg(long, value_name = "FILE")]
    pub spec: Option<PathBuf>,
    /// Plan from this issue on GitHub or GitLab. Its plan always waits for you, and the pull request closes it
    #[arg(long, value_name = "N", conflicts_with = "spec")]
    pub issue: Option<String>,
    /// The piece's name. The default is made from the goal
    #[arg(long)]
    pub name: Option<String>,
    /// The branch or commit to build on. The default is what is checked out
    #[arg(long)]
    pub base: Option<String>,
    /// A flow setting for this piece. It can be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    #[command(flatten)]
    pub turn: TurnArgs,
    #[command(flatten)]
    pub following: FollowArgs,
}

#[derive(Debug, Args)]
pub struct TurnArgs {
    /// Start at this time, such as 22:30, or after a delay, such as 2h. A time that has passed today means tomorrow
    #[arg(long, value_name = "TIME")]
    at: Option<String>,
    /// Start once that piece has every task done, and build on its work
    #[arg(long, value_name = "PIECE")]
    after: Option<String>,
}

impl From<TurnArgs> for TurnRequest {
    fn from(TurnArgs { at, after }: TurnArgs) -> Self {
        Self { at, after }
    }
}

#[derive(Debug, Args)]
pub struct FollowArgs {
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

fn timeout(text: &str) -> Result<Duration, String> {
    let span = text.parse::<Span>().or_else(|error| match text.parse::<f64>() {
        Ok(seconds) => format!("{seconds}s").parse().map_err(|_| error),
        Err(_) => Err(error),
    });
    span.map(|span| span.0)
}
