//! The outcomes that are decided in the same way for every agent CLI.

use std::path::Path;

use jiff::tz::TimeZone;
use reprise_core::Denial;
use reprise_core::{Exit, ExitStatus, Failure, FailureKind, Outcome, Time};

use crate::exit;
use crate::reset_time::reset_time;
use crate::text::{explained, failure_with, plain, shortened};

const SUMMARY_CHARS: usize = 8000;
/// The most denied calls of one launch that are held in memory.
pub(crate) const MAX_DENIALS: usize = 2000;
const DENIALS_KEPT: usize = 20;

pub(crate) fn failed(kind: FailureKind, lead: &str, message: &str) -> Outcome {
    Outcome::Failed(failure_with(Some(kind), lead, message))
}

/// The outcome of a turn that ran to its end. It is a failure if every call was denied.
pub(crate) fn finished(summary: &str, denied: &[Denial], calls: usize) -> Outcome {
    if !denied.is_empty() && denied.len() >= calls {
        return all_denied("Every tool call was denied", denied);
    }
    let summary = shortened(&plain(summary), SUMMARY_CHARS);
    let denied = denied.iter().take(DENIALS_KEPT).map(|it| it.call.clone()).collect();
    Outcome::Finished { summary, denied }
}

pub(crate) fn all_denied(lead: &str, denied: &[Denial]) -> Outcome {
    let reason =
        format!("{lead}: {}. Widen `permissions`, or add them to `allow`.", first_few(denied));
    Outcome::Failed(Failure::new(FailureKind::Permission, reason))
}

pub(crate) fn kept(mut denied: Vec<Denial>) -> Vec<Denial> {
    denied.truncate(DENIALS_KEPT);
    denied
}

/// The outcome of a launch that Reprise stopped because its CLI has no limit on turns.
pub(crate) fn out_of_turns(most: u32) -> Outcome {
    failed(FailureKind::TurnCeiling, "It ran out of turns", &format!("`max_turns` is {most}"))
}

/// The outcome of a turn that the CLI ended normally, although the model neither spoke nor made a
/// call.
pub(crate) fn no_reply(who: &str, message: &str) -> Outcome {
    failed(FailureKind::TurnError, &format!("{who} ended with no reply from the model"), message)
}

pub(crate) fn first_few(denied: &[Denial]) -> String {
    let calls = Vec::from_iter(denied.iter().map(|it| &*it.call));
    match calls.split_at_checked(3) {
        Some((named, rest @ [_, ..])) => format!("{}; and {} more", named.join("; "), rest.len()),
        _ => calls.join("; "),
    }
}

/// The outcome of a launch that gave no result and that Reprise did not stop. `who` starts a
/// sentence, and `refusals` are what the CLI says when it would refuse to start any other task too.
pub(crate) fn cut_short(
    who: &str,
    Exit { status, .. }: &Exit,
    started: bool,
    stderr: &str,
    refusals: &[&str],
) -> Outcome {
    let how = exit::in_words(status);
    if *status == ExitStatus::Unknown {
        return Outcome::Failed(exit::lost(who));
    }
    if started || exit::signal(status).is_some() {
        return failed(FailureKind::Crashed, &format!("{who} {how} before it finished"), stderr);
    }
    let (is_common, message) = match status {
        // A worktree that is gone and arguments that are too long concern this launch alone.
        ExitStatus::NoFolder(error) => (false, error.as_str()),
        ExitStatus::NotSpawned(error) => (!error.contains("too long"), error.as_str()),
        // A wrapper script found no interpreter, or nothing to run.
        ExitStatus::Code(126 | 127) => (true, stderr),
        _ => (refusals.iter().any(|words| stderr.contains(words)), stderr),
    };
    let lead = match status {
        ExitStatus::Code(_) => format!("{who} {how} before it started"),
        _ => format!("{who} {how}"),
    };
    let message = message.trim_start_matches("Error: ").trim_start_matches("error: ");
    if is_common {
        Outcome::Unavailable { reason: explained(&lead, message) }
    } else {
        failed(FailureKind::NeverStarted, &lead, message)
    }
}

pub(crate) fn is_usage_limit(outcome: &Outcome) -> bool {
    matches!(outcome, Outcome::Failed(failure) if failure.is(FailureKind::UsageLimit))
}

/// The reset time that a message names. "4pm" means the next 4pm after stdout was last written,
/// however much later it is read.
pub(crate) fn reset_named_in(message: &str, stdout: &Path) -> Option<Time> {
    let said_at = Time::from(stdout.metadata().ok()?.modified().ok()?);
    reset_time(message, said_at.0, &TimeZone::system())
}
