//! How a command ends.

use std::process::ExitCode;

use clap::error::ErrorKind;
use reprise_core::{Code, Refusal};

pub const UNFINISHED: u8 = 1;
/// `doctor` found an error that is still unresolved, or `notify` could not deliver.
pub const UNRESOLVED: u8 = 1;
pub const REFUSED: u8 = 2;
pub const TIMED_OUT: u8 = 3;
/// What a shell reports for a program that SIGPIPE ended.
pub const OUTPUT_CLOSED: u8 = 141;

pub type CommandResult<T = ExitCode> = Result<T, Abort>;

#[derive(Debug)]
pub enum Abort {
    Refused(Refusal),
    /// The program that reads our output has closed the pipe, as `head` does.
    OutputClosed,
}

impl From<Refusal> for Abort {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

/// Prints help if that is what was asked for, and makes any other error a refusal.
pub fn after_parse_error(error: &clap::Error, json: bool) -> CommandResult {
    let bare = error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand;
    if !error.use_stderr() || (bare && !json) {
        error.print().map_err(|_| Abort::OutputClosed)?;
        return Ok(if bare { REFUSED.into() } else { ExitCode::SUCCESS });
    }
    let text = error.to_string();
    let (cause, fix) = match text.split_once("\n\n") {
        Some(parts) if !bare => parts,
        _ => ("A command is missing.", "`reprise --help` lists them."),
    };
    let fix: Vec<_> = fix
        .lines()
        .map(|line| line.trim().trim_start_matches("tip: "))
        .filter(|line| !line.is_empty())
        .collect();
    let refusal = Refusal::new(Code::BadUsage, cause.trim_start_matches("error: "));
    Err(refusal.hint(meant_by(error).map_or_else(|| fix.join("\n"), str::to_owned)).into())
}

/// What to type in place of a command that other tools have. Clap would suggest one by its spelling.
fn meant_by(error: &clap::Error) -> Option<&'static str> {
    Some(match &*error.get(clap::error::ContextKind::InvalidSubcommand)?.to_string() {
        "list" | "ls" | "show" => {
            "`reprise status` lists the pieces, and `reprise status PIECE` their tasks."
        }
        "logs" | "log" => {
            "`reprise transcript PIECE TASK` shows what a task printed, and `reprise events PIECE` what happened."
        }
        "diff" => {
            "`reprise review PIECE` lists what a piece has changed, and `--patch` shows the lines."
        }
        "open" | "gui" => {
            "`reprise-desktop` opens the window, and `reprise take-over PIECE TASK` a task's worktree."
        }
        _ => return None,
    })
}
