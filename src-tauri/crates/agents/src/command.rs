//! How a shell command ended: a command task, setup or the gate.

use std::path::Path;

use reprise_core::{
    Exit, ExitStatus, Failure, FailureKind, LaunchEnding, Outcome, Quote, StopReason,
};

use crate::exit;
use crate::failing_lines::{self, Limits, Line};
use crate::text::{Excerpt, failure_with, last_lines, plain};

const EXCERPT_BYTES: usize = 8 << 10;
const FOR_A_CARD: Limits =
    Limits { names: 4, causes: 5, context_each: 0, context: 0, line_chars: 160 };
const FOR_AN_AGENT: Limits =
    Limits { names: 40, causes: 40, context_each: 12, context: 100, line_chars: 300 };
const GAP: &str = "[…]\n";

pub fn classify_command(exit: &Exit, stdout: &Path, stderr: &Path) -> LaunchEnding {
    let failure = |kind| {
        let output = [stderr, stdout].map(|path| last_lines(path, 5, 400));
        let end = output.iter().find(|end| !end.is_empty()).map_or("", String::as_str);
        failed(kind, "The command", &exit.status, end)
    };
    LaunchEnding::of(match &exit.status {
        _ if exit.stopped_for == Some(StopReason::Stalled) => {
            Outcome::Failed(exit::stalled("The command"))
        }
        _ if exit.stopped_for.is_some() => Outcome::Stopped,
        ExitStatus::Code(0) => {
            Outcome::Finished { summary: last_lines(stdout, 20, 2000), denied: Vec::new() }
        }
        ExitStatus::Unknown => Outcome::Failed(exit::lost("The command")),
        ExitStatus::Code(126 | 127) | ExitStatus::NotSpawned(_) | ExitStatus::NoFolder(_) => {
            Outcome::Failed(failure(Some(FailureKind::NeverStarted)))
        }
        status if exit::signal(status).is_some() => {
            Outcome::Failed(failure(Some(FailureKind::Crashed)))
        }
        _ => Outcome::Failed(failure(None)),
    })
}

/// Why a check did not pass, or `None` if it did. `what` starts the sentence: "The gate".
pub fn check_failure(kind: FailureKind, what: &str, exit: &Exit, output: &Path) -> Option<Failure> {
    let kind = Some(kind);
    let lead = match (exit.stopped_for, &exit.status) {
        (None, ExitStatus::Code(0)) => return None,
        (None, status @ (ExitStatus::NotSpawned(_) | ExitStatus::NoFolder(_))) => {
            return Some(failed(kind, what, status, ""));
        }
        (None, status) => format!("{what} {}", exit::in_words(status)),
        (Some(StopReason::Timeout), _) => format!("{what} timed out"),
        (Some(StopReason::OutputLimit), _) => {
            return Some(output_limit(what, &[output]).with_kind(kind?));
        }
        (Some(_), _) => format!("{what} was stopped"),
    };
    let (end, failing) = (last_lines(output, 10, 800), failing_lines::of(output, FOR_A_CARD));
    let is_in = |end: &str, line: &Line| end.contains(line.text.trim_end_matches('…').trim());
    if failing.iter().all(|line| is_in(&end, line)) {
        return Some(with_output(kind, &lead, end));
    }
    let end = last_lines(output, 4, 400);
    let earlier = failing.iter().filter(|line| !is_in(&end, line));
    let earlier: String = earlier.map(|line| format!("{}\n", line.text)).collect();
    Some(Failure::quoting(kind, &lead, Some(Quote::Excerpt(format!("{earlier}{GAP}{end}")))))
}

/// The failure of a launch that was stopped for the size of its output, which is in these files.
pub fn output_limit(what: &str, outputs: &[&Path]) -> Failure {
    let size = |path: &&&Path| path.metadata().map_or(0, |file| file.len());
    let largest = outputs.iter().max_by_key(size);
    let mib = largest.as_ref().map_or(0, size) >> 20;
    let lead = format!("{what} was stopped at the limit on a launch's output, after {mib} MiB");
    with_output(
        Some(FailureKind::OutputLimit),
        &lead,
        largest.map(|path| last_lines(path, 3, 300)).unwrap_or_default(),
    )
}

/// The earlier lines of a check's output that say what failed, followed by its end. Returns `None`
/// if it wrote nothing.
pub fn output_excerpt(output: &Path) -> Option<String> {
    let Excerpt { text, cut } = Excerpt::end_of(output, EXCERPT_BYTES).ok()?;
    let end = Some(plain(&text)).filter(|text| !text.is_empty())?;
    if !cut {
        return Some(end);
    }
    let (mut earlier, mut next) = (String::new(), 1);
    let is_cut_off = |line: &Line| line.bytes_to_end >= EXCERPT_BYTES as u64;
    for line in failing_lines::of(output, FOR_AN_AGENT).into_iter().filter(is_cut_off) {
        earlier += &format!("{}{}\n", if line.number == next { "" } else { GAP }, line.text);
        next = line.number + 1;
    }
    Some(format!("{earlier}{GAP}{end}"))
}

fn failed(kind: Option<FailureKind>, what: &str, status: &ExitStatus, end: &str) -> Failure {
    let lead = format!("{what} {}", exit::in_words(status));
    match status {
        ExitStatus::NotSpawned(error) | ExitStatus::NoFolder(error) => {
            failure_with(kind, &lead, error)
        }
        _ => with_output(kind, &lead, end.to_owned()),
    }
}

fn with_output(kind: Option<FailureKind>, lead: &str, end: String) -> Failure {
    let quote = if end.contains('\n') { Quote::LastLines } else { Quote::Message };
    Failure::quoting(kind, lead, (!end.is_empty()).then(|| quote(end)))
}
