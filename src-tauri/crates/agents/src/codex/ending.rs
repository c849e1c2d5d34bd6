//! How a launch ended. `error` events also come in a run that goes well, so only the event that
//! ends the turn decides. An interrupt leaves none.

use std::path::Path;

use reprise_core::{Exit, Failure, FailureKind, LaunchEnding, Outcome, StopReason};
use serde_json::Value;

use super::errors;
use super::progress::Progress;
use super::rollout::Rollout;
use crate::json::text;
use crate::text::{explained, last_lines};
use crate::transcript::answer;
use crate::{exit, outcome};

/// What the CLI says when it would refuse to start any other task too.
const REFUSES_EVERY_TASK: [&str; 7] = [
    "unexpected argument",
    "invalid value",
    "unknown configuration field",
    "Error loading",
    "CODEX_HOME",
    "Model provider",
    "Missing optional dependency",
];

pub(super) fn classify(who: &str, exit: &Exit, stdout: &Path, stderr: &Path) -> LaunchEnding {
    let progress = Progress::of(stdout);
    let answer = answer::in_message(&progress.last_message)
        .filter(|_| progress.is_completed())
        .map(|(_, it)| it);
    let outcome = match progress.is_completed() {
        true if progress.got_no_reply() => outcome::no_reply(who, &progress.last_error),
        true => finished(&progress, answer.as_ref()),
        false => unfinished(who, &progress, exit, &stderr_error(stderr)),
    };
    let was_never_asked =
        progress.is_completed() && progress.got_no_reply() && progress.tokens() == 0;
    let windows = || progress.rollout.iter().flat_map(|rollout| &rollout.windows);
    let resets_at = || {
        let spent = windows().filter(|window| window.used_percent >= 100);
        let latest = spent.filter_map(|window| window.resets_at).max();
        latest.or_else(|| outcome::reset_named_in(error_message(&progress)?, stdout))
    };
    LaunchEnding {
        resets_at: outcome::is_usage_limit(&outcome).then(resets_at).flatten(),
        // A prompt that never reached the model may not be saved, and a resume would lack the
        // brief.
        conversation: progress.conversation.clone().filter(|_| !was_never_asked),
        wrote_nothing: progress.wrote_nothing(),
        turns: progress.turns(),
        tokens: progress.tokens(),
        answered: progress.answered(),
        usage: windows().max_by_key(|window| window.used_percent).cloned(),
        answer,
        denials: outcome::kept(
            progress
                .rollout
                .iter()
                .filter(|_| !progress.settings.only_reads)
                .flat_map(|it| it.denials.denied.clone())
                .collect(),
        ),
        ..LaunchEnding::of(outcome)
    }
}

fn finished(progress: &Progress, answer: Option<&Value>) -> Outcome {
    let summary = answer.and_then(|answer| answer["summary"].as_str());
    let summary = summary.unwrap_or(&progress.last_message);
    // Refusals are expected in a read-only launch, and no setting would change them.
    let rollout = progress.rollout.as_ref().filter(|_| !progress.settings.only_reads);
    let Some(Rollout { denials, .. }) = rollout else { return outcome::finished(summary, &[], 0) };
    match &denials.sandbox_error {
        Some(error) if denials.denied.len() >= denials.calls => {
            let cause = explained("Codex's sandbox does not work on this machine", error);
            let reason = format!("{cause} Mend that, or set `permissions` to `bypass`.");
            Outcome::Failed(Failure::new(FailureKind::Permission, reason))
        }
        _ => outcome::finished(summary, &denials.denied, denials.calls),
    }
}

fn unfinished(who: &str, progress: &Progress, exit: &Exit, stderr: &str) -> Outcome {
    let started = progress.conversation.is_some();
    match (exit.stopped_for, error_message(progress)) {
        (None | Some(StopReason::Stalled | StopReason::Lingering), Some(message)) => {
            Outcome::Failed(errors::failure(message))
        }
        (Some(StopReason::Stalled), None) => Outcome::Failed(exit::stalled(who)),
        (Some(StopReason::TurnsSpent), _) => {
            outcome::out_of_turns(progress.settings.max_turns.unwrap_or_default())
        }
        (Some(_), _) => Outcome::Stopped,
        (None, None) if !started && stderr.contains("no rollout found") => {
            Outcome::ConversationUnknown
        }
        (None, None) => outcome::cut_short(who, exit, started, stderr, &REFUSES_EVERY_TASK),
    }
}

fn error_message(progress: &Progress) -> Option<&str> {
    let failed = progress.result.as_ref().filter(|_| !progress.is_completed())?;
    Some(text(&failed["error"]["message"]))
}

/// The lines of stderr that may say why the CLI ended. Most of it is warnings, log lines and usage.
fn stderr_error(stderr: &Path) -> String {
    let end = last_lines(stderr, 40, 6000);
    let is_noise = |line: &&str| {
        let leads = ["WARNING", "warning", "- To ", "Usage:", "For more", "  "];
        leads.iter().any(|lead| line.starts_with(lead)) || line.contains(" codex_core::")
    };
    let lines: Vec<_> = end.lines().filter(|line| !is_noise(line)).collect();
    let error = lines.iter().position(|line| line.to_lowercase().starts_with("error"));
    lines[error.unwrap_or(lines.len().saturating_sub(4))..].join("\n")
}
