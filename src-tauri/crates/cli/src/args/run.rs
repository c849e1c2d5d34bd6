//! Starting a piece and following it.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand};
use reprise_core::Span;

use super::PieceName;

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
    /// It says who pays, and returns once the piece has started. `reprise wait` follows it.
    Start(PieceName),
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

fn timeout(text: &str) -> Result<Duration, String> {
    let span = text.parse::<Span>().or_else(|error| match text.parse::<f64>() {
        Ok(seconds) => format!("{seconds}s").parse().map_err(|_| error),
        Err(_) => Err(error),
    });
    span.map(|span| span.0)
}
