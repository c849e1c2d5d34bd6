//! How a launch ended. The bridge's last event decides, since its exit status is not the agent's.

use std::path::Path;

use agent_client_protocol_schema::v1::StopReason as TurnEnd;
use reprise_core::{Exit, ExitStatus, Failure, FailureKind, LaunchEnding, Outcome, StopReason};
use serde_json::Value;

use super::errors;
use super::event::{Ending, Step};
use super::progress::Progress;
use crate::exit;
use crate::outcome::{self, failed};
use crate::text::{explained, last_lines};
use crate::transcript::answer;

pub(super) fn classify(who: &str, exit: &Exit, stdout: &Path, stderr: &Path) -> LaunchEnding {
    let progress = Progress::of(stdout);
    let is_completed = matches!(progress.ending, Some(Ending::Turn(TurnEnd::EndTurn)));
    let answer = answer::in_message(&progress.last_message)
        .filter(|_| is_completed)
        .map(|(_, answer)| answer);
    let stderr = Some(last_lines(stderr, 4, 600)).filter(|it| !it.is_empty());
    let last_words = stderr.as_deref().unwrap_or(&progress.last_stray_line);
    let outcome = match (&progress.ending, exit.stopped_for) {
        (Some(Ending::Turn(reason)), _) => of_turn(who, *reason, &progress, answer.as_ref()),
        (Some(Ending::GaveUp), _) => {
            outcome::all_denied("It gave up when calls were denied", &progress.denials)
        }
        (Some(Ending::Error { step, error }), _) => of_error(who, *step, error),
        (Some(Ending::Silent), _) => not_speaking(who, "gave no answer", last_words),
        (_, Some(StopReason::Stalled)) if !progress.started => {
            not_speaking(who, "gave no answer", last_words)
        }
        (_, Some(StopReason::Stalled)) => Outcome::Failed(exit::stalled(who)),
        (_, Some(StopReason::TurnsSpent)) => outcome::out_of_turns(progress.max_turns),
        (Some(Ending::Exited(status)), None | Some(StopReason::Lingering)) => match status {
            ExitStatus::Code(_) if !progress.started && exit::signal(status).is_none() => {
                not_speaking(who, &exit::in_words(status), last_words)
            }
            _ => {
                let own = Exit { status: status.clone(), stopped_for: None };
                outcome::cut_short(who, &own, progress.started, last_words, &[])
            }
        },
        (_, Some(_)) => Outcome::Stopped,
        (Some(Ending::Cancelled), None) => {
            failed(FailureKind::Crashed, &format!("{who} was interrupted from outside"), "")
        }
        (None, None) => outcome::cut_short(who, exit, progress.started, last_words, &[]),
    };
    let resets_at = || match &progress.ending {
        Some(Ending::Error { error, .. }) => {
            outcome::reset_named_in(&errors::message(error), stdout)
        }
        _ => None,
    };
    LaunchEnding {
        resets_at: outcome::is_usage_limit(&outcome).then(resets_at).flatten(),
        wrote_nothing: progress.wrote_nothing(),
        // A prompt that got no reply may not be saved, and a resume would then lack the brief.
        conversation: progress.conversation.filter(|_| progress.answered),
        cost_usd: progress.cost_usd,
        turns: progress.turns,
        tokens: progress.tokens,
        answered: progress.answered,
        answer,
        denials: if progress.only_reads { Vec::new() } else { outcome::kept(progress.denials) },
        other_permissions: progress.other_permissions.map(|text| format!("{who} {text}")),
        ..LaunchEnding::of(outcome)
    }
}

fn of_turn(who: &str, reason: TurnEnd, progress: &Progress, answer: Option<&Value>) -> Outcome {
    let summary =
        answer.and_then(|answer| answer["summary"].as_str()).unwrap_or(&progress.last_message);
    match reason {
        TurnEnd::EndTurn if !progress.answered => outcome::no_reply(who, ""),
        // Denials are expected in a read-only launch, and no setting would change them.
        TurnEnd::EndTurn if progress.only_reads => outcome::finished(summary, &[], 0),
        TurnEnd::EndTurn => outcome::finished(summary, &progress.denials, progress.calls),
        TurnEnd::MaxTokens => {
            failed(FailureKind::TurnCeiling, "It reached its limit on tokens", "")
        }
        TurnEnd::MaxTurnRequests => {
            failed(FailureKind::TurnCeiling, "It reached its own limit on turns", "")
        }
        TurnEnd::Refusal => {
            failed(FailureKind::TurnContentFilter, "The model refused", &progress.last_message)
        }
        _ => Outcome::Failed(Failure::unexplained(format!("{who} ended its turn early."))),
    }
}

fn of_error(who: &str, step: Step, error: &agent_client_protocol_schema::v1::Error) -> Outcome {
    let message = errors::message(error);
    match (errors::failure(error), step) {
        (Some(failure), _) => Outcome::Failed(failure),
        (None, Step::Initialize) => not_speaking(who, "refused the connection", &message),
        (None, Step::NewSession) => {
            failed(FailureKind::NeverStarted, &format!("{who} did not start"), &message)
        }
        (None, Step::LoadSession) => Outcome::ConversationUnknown,
        (None, Step::SelectModel) => {
            failed(FailureKind::TurnError, "The model is not available", &message)
        }
        (None, Step::Prompt) => {
            failed(FailureKind::TurnError, "The turn ended in an error", &message)
        }
    }
}

/// An agent that fails before it has seen a task would fail every other task too.
fn not_speaking(who: &str, what: &str, last_words: &str) -> Outcome {
    Outcome::Unavailable {
        reason: explained(&format!("{who} {what} when it was started as an ACP agent"), last_words),
    }
}
