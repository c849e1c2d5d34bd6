//! How a shell command ended: a command task, setup or the gate.

use std::path::Path;

use reprise_core::{Ending, Exit, ExitStatus, Failure, FailureKind, Outcome, StopReason};

use crate::exit;
use crate::text::{Excerpt, explained, last_lines, plain};

const EVIDENCE_BYTES: usize = 8 << 10;

pub fn classify_command(exit: &Exit, stdout: &Path, stderr: &Path) -> Ending {
    let reason = || {
        let output = [stderr, stdout].map(|path| last_lines(path, 5, 400));
        let end = output.iter().find(|end| !end.is_empty()).map_or("", String::as_str);
        failed("The command", &exit.status, end)
    };
    Ending::of(match &exit.status {
        _ if exit.stopped_for == Some(StopReason::Stalled) => {
            Outcome::Failed(exit::stalled("The command"))
        }
        _ if exit.stopped_for.is_some() => Outcome::Stopped,
        ExitStatus::Code(0) => {
            Outcome::Finished { summary: last_lines(stdout, 20, 2000), denied: Vec::new() }
        }
        ExitStatus::Unknown => Outcome::Failed(exit::lost("The command")),
        ExitStatus::Code(126 | 127) | ExitStatus::NotSpawned(_) => {
            Outcome::Failed(Failure::new(FailureKind::NeverStarted, reason()))
        }
        status if exit::signal(status).is_some() => {
            Outcome::Failed(Failure::new(FailureKind::Crashed, reason()))
        }
        _ => Outcome::Failed(Failure::unexplained(reason())),
    })
}

/// Why a check did not pass, or `None` if it did. `what` starts the sentence: "The gate".
pub fn check_failure(what: &str, exit: &Exit, output: &Path) -> Option<String> {
    let end = || last_lines(output, 10, 800);
    match (exit.stopped_for, &exit.status) {
        (None, ExitStatus::Code(0)) => None,
        (None, status) => Some(failed(what, status, &end())),
        (Some(StopReason::Timeout), _) => Some(with_output(&format!("{what} timed out"), &end())),
        (Some(_), _) => Some(with_output(&format!("{what} was stopped"), &end())),
    }
}

/// The end of a check's output, if it wrote any.
pub fn evidence(output: &Path) -> Option<String> {
    let Excerpt { text, cut } = Excerpt::end_of(output, EVIDENCE_BYTES).ok()?;
    let text = Some(plain(&text)).filter(|text| !text.is_empty())?;
    Some(if cut { format!("[…]\n{text}") } else { text })
}

fn failed(what: &str, status: &ExitStatus, end: &str) -> String {
    let lead = format!("{what} {}", exit::in_words(status));
    match status {
        ExitStatus::NotSpawned(error) => explained(&lead, error),
        _ => with_output(&lead, end),
    }
}

fn with_output(lead: &str, end: &str) -> String {
    match end {
        "" => format!("{lead}."),
        _ if end.contains('\n') => format!("{lead}. Its output ends:\n{end}"),
        _ => format!("{lead}: {end}"),
    }
}
