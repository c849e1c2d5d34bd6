//! What each event of the stream shows in a transcript.

use std::time::Duration;

use reprise_core::Span;
use reprise_core::transcript::{EntryBody, Level};
use serde_json::Value;

use super::steering::Mark;
use super::{ending, is_synthetic, list, text, tools};
use crate::text::{explained, one_line};
use crate::transcript::Item;

/// Types of event that say nothing which other events do not.
const ROUTINE: [&str; 8] = [
    "stream_event",
    "tool_progress",
    "tool_use_summary",
    "command_lifecycle",
    "control_request",
    "control_response",
    "control_cancel_request",
    "keep_alive",
];

pub(super) fn of(event: &Value, folder: &str) -> Option<Vec<Item>> {
    let parent = event["parent_tool_use_id"].as_str();
    let entry = |body| Item::Entry { parent: parent.map(str::to_owned), body };
    let content = &event["message"]["content"];
    let notice = match text(&event["type"]) {
        "assistant" if is_synthetic(event) => {
            let is_error = event["is_api_error_message"] == true || event["error"].is_string();
            Some((if is_error { Level::Error } else { Level::Info }, tools::content(content)))
        }
        "assistant" => {
            let blocks = content.as_array()?.iter();
            return Some(blocks.filter_map(|block| reply(block, folder)).map(entry).collect());
        }
        // The prompt is shown from the launch's stdin, even if the CLI never read it.
        "user" if Mark::received_in(event).is_some_and(|mark| mark.is_prompt) => None,
        "user" if event["isSynthetic"] == true => {
            let added = one_line(&tools::content(content), 300);
            Some((Level::Info, format!("The CLI told the agent: {added}")))
        }
        "user" if content.is_string() => return Some(vec![entry(said(text(content)))]),
        "user" => {
            let details = &event["tool_use_result"];
            let item = |block: &Value| match text(&block["type"]) {
                "tool_result" => Item::Result {
                    parent: parent.map(str::to_owned),
                    call_id: text(&block["tool_use_id"]).to_owned(),
                    result: tools::result(block, details),
                    diff: tools::patch(details),
                },
                "text" => entry(said(text(&block["text"]))),
                other => entry(said(&format!("[{other}]"))),
            };
            return Some(content.as_array()?.iter().map(item).collect());
        }
        "system" => system(event),
        "result" => result(event),
        "rate_limit_event" => (event["rate_limit_info"]["status"] == "allowed_warning")
            .then(|| (Level::Warning, "The subscription is close to its usage limit.".into())),
        routine if ROUTINE.contains(&routine) => None,
        _ => return None,
    };
    Some(notice.map(|(level, text)| entry(EntryBody::Notice { level, text })).into_iter().collect())
}

fn reply(block: &Value, folder: &str) -> Option<EntryBody> {
    let filled = |field: &str| block[field].as_str().filter(|text| !text.trim().is_empty());
    Some(match text(&block["type"]) {
        "text" => EntryBody::Assistant { text: filled("text")?.to_owned() },
        "thinking" | "redacted_thinking" => {
            EntryBody::Thinking { text: filled("thinking")?.to_owned() }
        }
        "tool_use" => EntryBody::Tool { call: tools::call(block, folder), result: None },
        _ => EntryBody::Unknown { text: block.to_string() },
    })
}

fn said(text: &str) -> EntryBody {
    // The CLI writes this itself, in the user's name, after any SIGINT.
    if text.starts_with("[Request interrupted by user") {
        EntryBody::Notice { level: Level::Warning, text: "The turn was interrupted.".into() }
    } else {
        EntryBody::User { text: text.to_owned(), brief: false }
    }
}

fn system(event: &Value) -> Option<(Level, String)> {
    let content = text(&event["content"]).to_owned();
    Some(match text(&event["subtype"]) {
        "api_retry" => (Level::Warning, retry(event)),
        "compact_boundary" => (Level::Info, "The conversation was compacted.".into()),
        "status" if event["compact_result"] == "failed" => {
            (Level::Warning, explained("Compaction failed", text(&event["compact_error"])))
        }
        "permission_denied" => {
            let lead = format!("A call of {} was denied", text(&event["tool_name"]));
            (Level::Warning, explained(&lead, text(&event["message"])))
        }
        "task_notification" if matches!(text(&event["status"]), "stopped" | "failed") => {
            let lead = format!("Background work {}", text(&event["status"]));
            (Level::Warning, explained(&lead, text(&event["summary"])))
        }
        "model_refusal_no_fallback" => (Level::Warning, "The model refused to go on.".into()),
        "model_fallback" if !content.is_empty() => (Level::Warning, content),
        "informational" if !content.is_empty() => match text(&event["level"]) {
            "warning" => (Level::Warning, content),
            "error" => (Level::Error, content),
            _ => (Level::Info, content),
        },
        "init" => {
            let servers = list(&event["mcp_servers"]).iter();
            let broken = servers.filter(|server| server["status"] == "failed");
            let names: Vec<_> = broken.map(|server| text(&server["name"])).collect();
            if names.is_empty() {
                return None;
            }
            (Level::Warning, explained("These MCP servers did not start", &names.join(", ")))
        }
        _ => return None,
    })
}

fn retry(event: &Value) -> String {
    let cause = match text(&event["error"]) {
        "overloaded" => "API overloaded",
        "rate_limit" => "Rate limited",
        "authentication_failed" => "Authentication failed",
        _ if event["error_status"].is_null() => "No answer from the API",
        _ => "API error",
    };
    let mut text = cause.to_owned();
    if let Some(status) = event["error_status"].as_u64() {
        text += &format!(" ({status})");
    }
    if let (Some(retry), Some(most)) = (event["attempt"].as_u64(), event["max_retries"].as_u64()) {
        text += &format!(" · retry {retry} of {most}");
    }
    if let Some(delay_ms) = event["retry_delay_ms"].as_f64() {
        text += &format!(" in {}", Span(Duration::from_millis(delay_ms as u64)).in_words());
    }
    text
}

/// An API error or an interrupt has shown already, in an event of its own.
fn result(event: &Value) -> Option<(Level, String)> {
    let is_news = !list(&event["errors"]).is_empty() && !ending::is_aborted(event);
    is_news.then(|| (Level::Error, ending::error_message(event)))
}
