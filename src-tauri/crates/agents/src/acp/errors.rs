//! Classifies an agent's error. The protocol has a code only for a missing login, so the evidence is
//! an HTTP status where the agent passes one on, and otherwise the words of the model's provider.

use std::sync::LazyLock;

use agent_client_protocol_schema::v1::{Error, ErrorCode};
use regex::Regex;
use reprise_core::{Failure, FailureKind};
use serde_json::Value;

use crate::text::failure_with;

/// A status counts only where a message introduces it as one.
static STATUS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(?:^|http |status:? |status code:? |error: )([45]\d\d)\b")
        .expect("the pattern is valid")
});

/// The error's text, without the JSON in which some agents wrap the provider's.
pub(super) fn message(error: &Error) -> String {
    let data = error
        .data
        .as_ref()
        .map(|data| data["details"].as_str().or(data["message"].as_str()).or(data.as_str()));
    let said = match error.message.strip_prefix("Internal error") {
        Some(rest) => rest.strip_prefix(": ").or(data.flatten()).unwrap_or(&error.message),
        None => &error.message,
    };
    let body: Value = serde_json::from_str(said).unwrap_or_default();
    body["error"]["message"].as_str().unwrap_or(said).to_owned()
}

/// `None` if there is no evidence of a cause.
pub(super) fn failure(error: &Error) -> Option<Failure> {
    use FailureKind::{
        Billing, RateLimited, TurnAuth, TurnCeiling, TurnContentFilter, TurnTemporary, UsageLimit,
    };
    let message = message(error);
    let named = || STATUS.captures(&message)?[1].parse().ok();
    let status = Some(i32::from(error.code))
        .filter(|code| (400..600).contains(code))
        .or_else(named)
        .unwrap_or(0);
    let words = format!("{} {message}", error.message).to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    let rows = [
        (
            says(&["context length", "context_length", "context window", "prompt is too long"]),
            TurnCeiling,
            "The context is full",
        ),
        (
            says(&["usage limit", "exhausted your daily quota", "exhausted your capacity"]),
            UsageLimit,
            "The account's usage is spent",
        ),
        (
            status == 402
                || says(&[
                    "insufficient_quota",
                    "credit balance",
                    "insufficient balance",
                    "insufficient credits",
                ]),
            Billing,
            "The account cannot pay",
        ),
        (
            error.code == ErrorCode::AuthRequired
                || status == 401
                || says(&[
                    "invalid api key",
                    "incorrect api key",
                    "api key not valid",
                    "api key is missing",
                    "invalid x-api-key",
                    "authentication failed",
                    "unauthorized",
                ]),
            TurnAuth,
            "Authentication failed",
        ),
        (
            status == 429 || says(&["rate limit", "rate_limit", "too many requests"]),
            RateLimited,
            "The API is limiting requests",
        ),
        (
            says(&["content filter", "content_filter"]),
            TurnContentFilter,
            "A content filter stopped the reply",
        ),
        (says(&["overloaded"]), TurnTemporary, "The API stayed overloaded"),
        (
            says(&[
                "fetch failed",
                "econnrefused",
                "econnreset",
                "unable to connect",
                "cannot connect",
            ]),
            TurnTemporary,
            "The API could not be reached",
        ),
        (
            status >= 500 || says(&["internal server error", "service unavailable", "bad gateway"]),
            TurnTemporary,
            "The API kept failing",
        ),
    ];
    let (_, kind, lead) = rows.into_iter().find(|row| row.0)?;
    let limited_model =
        (kind == UsageLimit && says(&["on this model"])).then(|| "this model".to_owned());
    Some(failure_with(Some(kind), lead, &message).of_model(limited_model))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_evidence_gives_an_error_a_kind() {
        use FailureKind::{Billing, RateLimited, TurnAuth, TurnTemporary, UsageLimit};
        for (code, text, kind) in [
            (-32000, "Authentication required", Some(TurnAuth)),
            (401, r#"{"error":{"code":401,"message":"no"}}"#, Some(TurnAuth)),
            (-32603, "Internal error: Incorrect API key provided", Some(TurnAuth)),
            (-32603, "Authentication failed with provider (HTTP 401).", Some(TurnAuth)),
            (
                -32603,
                "Failed to get response; retried 5 times Last error: 429 slow down",
                Some(RateLimited),
            ),
            (429, "You have exhausted your daily quota on this model.", Some(UsageLimit)),
            (-32603, "402 You have no quota", Some(Billing)),
            (-32603, "503 try later", Some(TurnTemporary)),
            (-32603, "Internal error: slow down", None),
            (-32603, "Line 429 of the file has 500 columns", None),
            (400, "bad thing", None),
        ] {
            assert_eq!(failure(&Error::new(code, text)).and_then(|it| it.kind), kind, "{text}");
        }
    }
}
