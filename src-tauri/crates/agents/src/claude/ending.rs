//! How a launch ended. The exit status proves little: an interrupt exits 0, and an API error has
//! the subtype `success`. The last result decides, and text is matched only in error fields.

use std::path::Path;

use reprise_core::{Exit, ExitStatus, FailureKind, LaunchEnding, Outcome, StopReason, Time};
use serde_json::Value;

use super::flags;
use super::limits;
use super::progress::Progress;
use crate::exit;
use crate::json::{list, text};
use crate::outcome::{self, failed};
use crate::text::{failure_with, last_lines};

/// The flag that the CLI asks for when the conversation was begun under another account.
const ACCOUNT_SWITCH: &str = "--allow-account-switch";

/// What the CLI says when it would refuse to start any other task too.
const REFUSES_EVERY_TASK: [&str; 4] =
    ["unknown option", "Allowed choices are", "native binary not installed", "requires Node.js"];

/// Reads how a launch ended. `who` is the program's name, as it starts a sentence.
pub(crate) fn classify(who: &str, exit: &Exit, stdout: &Path, stderr: &Path) -> LaunchEnding {
    let progress = Progress::of(stdout);
    let launch = EndedLaunch { who, exit, progress: &progress, stderr: last_lines(stderr, 4, 600) };
    let outcome = launch.outcome();
    let resets_at = || {
        let named = || outcome::reset_named_in(&error_message(progress.result.as_ref()?), stdout);
        progress.limits.resets_at.or_else(named)
    };
    let result = progress.result.as_ref().unwrap_or(&Value::Null);
    LaunchEnding {
        answer: Some(result["structured_output"].clone()).filter(|answer| !answer.is_null()),
        missed_schema: result["terminal_reason"] == "structured_output_retry_exhausted",
        resets_at: (outcome::is_usage_limit(&outcome) || progress.limits.used_overage)
            .then(resets_at)
            .flatten(),
        used_overage: progress.limits.used_overage,
        wrote_nothing: progress.wrote_nothing(),
        // A refused prompt is not saved, so its conversation could only go on without the brief.
        conversation: progress
            .conversation
            .filter(|_| progress.answered || progress.refusal.is_none()),
        cost_usd: progress.cost_usd,
        turns: progress.turns,
        answered: progress.answered,
        estimated_usd: progress.spent.usd(),
        usage: progress.limits.usage,
        received: progress.received,
        denials: outcome::kept(progress.denied),
        other_permissions: progress.mode.and_then(|mode| flags::other_mode(who, stdout, &mode)),
        ..LaunchEnding::of(outcome)
    }
}

struct EndedLaunch<'a> {
    who: &'a str,
    exit: &'a Exit,
    progress: &'a Progress,
    stderr: String,
}

impl EndedLaunch<'_> {
    fn outcome(&self) -> Outcome {
        let Self { who, exit, progress, .. } = self;
        let how = exit::in_words(&exit.status);
        let result = progress.result.as_ref();
        let is_stalled = exit.stopped_for == Some(StopReason::Stalled);
        let was_idle = is_stalled || exit.stopped_for == Some(StopReason::Lingering);
        match result {
            Some(result) if is_completed(result) && !self.left_background_work() => {
                self.completed(result)
            }
            Some(result) if was_idle && !is_completed(result) && !is_aborted(result) => {
                self.turn_failed(result)
            }
            _ if is_stalled => Outcome::Failed(exit::stalled(who)),
            _ if exit.stopped_for.is_some() => Outcome::Stopped,
            Some(result) if !is_completed(result) => self.turn_failed(result),
            _ if exit.status == ExitStatus::Unknown => Outcome::Failed(exit::lost(who)),
            Some(_) => {
                let lead = format!("{who} {how} while its background work was still running");
                failed(FailureKind::Crashed, &lead, &self.stderr)
            }
            None if !progress.started && self.stderr.contains(ACCOUNT_SWITCH) => {
                Outcome::ConversationUnknown
            }
            None => {
                outcome::cut_short(who, exit, progress.started, &self.stderr, &REFUSES_EVERY_TASK)
            }
        }
    }

    /// The outcome of a turn that the CLI calls a success. It also does so for a turn in which the
    /// model said nothing.
    fn completed(&self, result: &Value) -> Outcome {
        let Progress { refusal, answered, denied, calls, .. } = self.progress;
        let said = text(&result["result"]);
        let took_no_turn = result["num_turns"] == 0;
        match refusal.as_ref().filter(|_| took_no_turn) {
            Some(why) => {
                let (kind, what) = match answered {
                    true => (FailureKind::TurnError, "a later message"),
                    false => (FailureKind::NeverStarted, "the prompt"),
                };
                let lead = format!("A hook in {}'s settings refused {what}", self.who);
                failed(kind, &lead, why)
            }
            None if !answered && (took_no_turn || said.trim().is_empty()) => {
                outcome::no_reply(self.who, said)
            }
            None => outcome::finished(said, denied, *calls),
        }
    }

    /// Whether the turn ended to wait for background work, and the turn that was to follow never
    /// came.
    fn left_background_work(&self) -> bool {
        let background = &self.progress.background;
        let ended_well = self.exit.status == ExitStatus::Code(0)
            || self.exit.stopped_for == Some(StopReason::Lingering);
        background.awaited && (background.live || background.stopped || !ended_well)
    }

    fn turn_failed(&self, result: &Value) -> Outcome {
        let who = self.who;
        let message = error_message(result);
        if message.contains(ACCOUNT_SWITCH) {
            return Outcome::ConversationUnknown;
        }
        if !self.progress.started {
            let is_unknown = result["startup_failure_reason"] == "resume_target_not_found"
                || message.contains("No conversation found")
                || message.contains("--resume requires a valid session");
            return match is_unknown {
                true => Outcome::ConversationUnknown,
                false => {
                    failed(FailureKind::NeverStarted, &format!("{who} did not start"), &message)
                }
            };
        }
        if is_aborted(result) {
            return failed(
                FailureKind::Crashed,
                &format!("{who} was interrupted from outside"),
                "",
            );
        }
        if result["is_error"] != true {
            let lead = format!("{who} ended its turn early");
            return Outcome::Failed(failure_with(None, &lead, text(&result["terminal_reason"])));
        }
        // Auto mode does this when it cannot reach its safety check.
        if result["terminal_reason"] == "completed" && !self.progress.denied.is_empty() {
            let lead = format!("Calls were denied ({})", outcome::first_few(&self.progress.denied));
            return failed(FailureKind::Permission, &lead, &message);
        }
        let (kind, lead) = classify_api_error(result, &self.progress.api_error, &message);
        let mut failure = failure_with(Some(kind), lead, &message);
        if let Some(Time(reset)) =
            self.progress.limits.resets_at.filter(|_| kind == FailureKind::UsageLimit)
            && !failure.reason().contains("resets ")
        {
            let when = reset.strftime("%H:%M UTC on %b %-d");
            failure = failure.followed_by(&format!("It resets at {when}."));
        }
        Outcome::Failed(failure.of_model(
            self.progress.limits.spent_model.clone().filter(|_| kind == FailureKind::UsageLimit),
        ))
    }
}

/// Whether the turn ran to its end. Older versions of the CLI write no `terminal_reason`.
fn is_completed(result: &Value) -> bool {
    result["is_error"] == false
        && match result["terminal_reason"].as_str() {
            Some(reason) => reason == "completed",
            None => result["subtype"] == "success",
        }
}

pub(super) fn is_aborted(result: &Value) -> bool {
    text(&result["terminal_reason"]).starts_with("aborted_")
}

/// The error text of a result. After a turn that ran to its end, the field `result` is left out,
/// since it is the agent's own prose even beside an error.
pub(super) fn error_message(result: &Value) -> String {
    let errors = list(&result["errors"]).iter().map(text);
    let is_error_text = result["is_error"] == true && result["terminal_reason"] != "completed";
    let said = result["result"].as_str().filter(|_| is_error_text);
    errors.chain(said).collect::<Vec<_>>().join(" ").replacen("API Error: ", "", 1)
}

/// The failure's kind and the start of its reason, from the first row that matches. `reply` is the
/// event in which the CLI reported the API error.
fn classify_api_error(result: &Value, reply: &Value, message: &str) -> (FailureKind, &'static str) {
    use FailureKind::{
        Billing, Budget, RateLimited, TurnAuth, TurnCeiling, TurnContentFilter, TurnError,
        TurnTemporary, UsageLimit,
    };
    let ended = |reason: &str| result["terminal_reason"] == reason;
    let subtype = |subtype: &str| result["subtype"] == subtype;
    let code = |code: &str| result["api_error"] == code;
    let class = |class: &str| reply["error"] == class;
    let says = |words: &str| message.contains(words);
    let status = result["api_error_status"].as_u64().unwrap_or_default();
    let is_full = ended("prompt_too_long") || reply["api_error_params"]["cut"] == "context_window";
    let is_overloaded = result["api_error_type"] == "overloaded_error";
    let is_spent = code("usage_limit_reached") || limits::is_usage_limit(message);
    // These arrive with the status of a rate limit, and no wait ends them.
    let lacks_credit = [
        "spend limit",
        "credits_required",
        "credits are required",
        "credits required",
        "specified api usage limits",
    ]
    .iter()
    .any(|words| {
        format!("{message} {} {}", result["api_error"], result["api_error_type"])
            .to_lowercase()
            .contains(words)
    }) && status == 429;
    let rows = [
        (ended("max_turns") || subtype("error_max_turns"), TurnCeiling, "It ran out of turns"),
        (ended("budget_exhausted"), Budget, "It spent its budget"),
        (ended("structured_output_retry_exhausted"), TurnError, "Its answer had the wrong form"),
        (is_full, TurnCeiling, "The context is full"),
        (code("request_too_large"), TurnError, "The API refused the request"),
        (result["stop_reason"] == "refusal", TurnContentFilter, "The model refused"),
        (says("content filtering policy"), TurnContentFilter, "A content filter stopped the reply"),
        (lacks_credit, Billing, "The account cannot pay"),
        (is_spent, UsageLimit, "The subscription's usage is spent"),
        (class("rate_limit") || status == 429, RateLimited, "The API is limiting requests"),
        (class("billing_error"), Billing, "The account cannot pay"),
        (says("specified API usage limits"), Billing, "The account's spend limit is reached"),
        (class("authentication_failed") || status == 401, TurnAuth, "Authentication failed"),
        (class("model_not_found"), TurnError, "The model is not available"),
        (code("max_output_tokens"), TurnError, "The reply was too long"),
        (is_overloaded, TurnTemporary, "The API stayed overloaded"),
        (code("connection_failed"), TurnTemporary, "The API could not be reached"),
        (code("request_timeout"), TurnTemporary, "The API did not answer"),
        (class("server_error") || status >= 500, TurnTemporary, "The API kept failing"),
    ];
    let row = rows.into_iter().find(|row| row.0);
    row.map_or((TurnError, "The turn ended in an error"), |(_, kind, lead)| (kind, lead))
}
