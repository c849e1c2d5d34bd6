//! How a command ends.

use std::process::ExitCode;

use clap::error::ErrorKind;
use reprise_core::{Code, Refusal};

pub const UNFINISHED: u8 = 1;
/// `doctor` found an error that is still unresolved.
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
    Err(refusal.hint(fix.join("\n")).into())
}
