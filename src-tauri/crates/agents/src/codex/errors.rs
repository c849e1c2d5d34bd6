//! Classifies a failed turn. The CLI gives no error code, so the words of its message decide.

use reprise_core::Failure;
use reprise_core::FailureKind::{
    self, Billing, RateLimited, TurnAuth, TurnCeiling, TurnContentFilter, TurnError, TurnTemporary,
    UsageLimit,
};
use serde_json::Value;

use crate::text::{failure_with, one_line};

/// Each row has a kind, the start of a reason, and phrases. The first row with a phrase in the
/// message applies.
const CAUSES: [(FailureKind, &str, &[&str]); 14] = [
    (TurnCeiling, "The context is full", &["ran out of room", "context_length_exceeded"]),
    (UsageLimit, "The subscription's usage is spent", &["hit your usage limit"]),
    (Billing, "The account's spend limit is reached", &["spend cap", "billing_hard_limit"]),
    (
        Billing,
        "The account cannot pay",
        &[
            "quota exceeded",
            "insufficient_quota",
            "out of credits",
            "upgrade to plus",
            "status 402",
        ],
    ),
    (
        TurnAuth,
        "Authentication failed",
        &[
            "status 401",
            "status 403",
            "missing environment variable",
            "could not be refreshed",
            "sign in again",
        ],
    ),
    (RateLimited, "The API is limiting requests", &["status 429", "rate limit"]),
    (
        TurnContentFilter,
        "A content filter stopped the reply",
        &["invalid prompt", "invalid_prompt", "flagged", "content_filter", "content management"],
    ),
    (TurnError, "The reply was too long", &["max_output_tokens"]),
    (TurnError, "The API refused the request", &["status 413"]),
    (
        TurnError,
        "The model is not available",
        &["model_not_found", "` does not exist", "model is not supported"],
    ),
    (TurnTemporary, "The API stayed overloaded", &["at capacity", "overloaded"]),
    (
        TurnTemporary,
        "The API could not be reached",
        &[
            "connection failed",
            "stream disconnected",
            "timed out",
            "error while reading the server",
        ],
    ),
    (TurnTemporary, "Its login changed in mid-request", &["network policy is unavailable"]),
    (TurnTemporary, "The API kept failing", &["high demand", "status 5", "status 408"]),
];

pub(super) fn failure(message: &str) -> Failure {
    let words = message.to_lowercase().replace("status: ", "status ");
    let cause =
        CAUSES.iter().find(|(.., phrases)| phrases.iter().any(|phrase| words.contains(phrase)));
    let (kind, lead) = cause.map_or((TurnError, "The turn ended in an error"), |it| (it.0, it.1));
    let failure = failure_with(Some(kind), lead, &for_people(message));
    match message.split_once("ry again at ") {
        // The quote may have been cut before the time.
        Some((_, when)) if !failure.reason().contains("ry again at ") => {
            failure.followed_by(&format!("It resets at {}", one_line(when, 60)))
        }
        _ => failure,
    }
}

/// The message without the JSON of a refused request, and without the URL, which may hold a secret.
fn for_people(message: &str) -> String {
    let body: Value = serde_json::from_str(message).unwrap_or_default();
    let said = body["error"]["message"].as_str().or(body["detail"].as_str()).unwrap_or(message);
    said.split(", url: ").next().unwrap_or(said).to_owned()
}
