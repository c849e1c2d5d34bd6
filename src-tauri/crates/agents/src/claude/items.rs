//! What each event of the stream, or record of a saved conversation, shows in a transcript.

mod saved;

use std::time::Duration;

use reprise_core::Span;
use reprise_core::flow::Agent;
use reprise_core::transcript::{EntryBody, Level, ToolCall};
use serde_json::Value;

use super::stdin_messages::MessageTag;
use super::{SUMMARY_OPENING, config_folder, ending, is_synthetic, tools};
use crate::json::{list, text};
use crate::text::explained;
use crate::transcript::{Dialect, Item, calls};

pub(crate) const DIALECT: Dialect = Dialect {
    agent: Agent::CLAUDE,
    stream_command: "claude -p --output-format stream-json",
    recognises,
    items: of,
    folder: |event| event["cwd"].as_str(),
    parent: |event| {
        event["parent_tool_use_id"].as_str().or((event["isSidechain"] == true).then_some(""))
    },
    subagent_file: saved::subagent_file,
    error_pattern: r#"is_error": ?true|rrorMessage": ?true|error_message|"errors?""#,
    home: config_folder,
    saved_in: &[("projects", 1)],
};

fn recognises(event: &Value) -> bool {
    match text(&event["type"]) {
        "" => false,
        "user" | "assistant" => event["message"].is_object(),
        "system" | "result" => event["subtype"].is_string(),
        "summary" => event["leafUuid"].is_string(),
        _ => event["sessionId"].is_string(),
    }
}

/// Types of event that only repeat what other events show.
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

fn of(event: &Value, folder: &str) -> Option<Vec<Item>> {
    let content = &event["message"]["content"];
    let notice = match text(&event["type"]) {
        "assistant" if is_synthetic(event) || event["isApiErrorMessage"] == true => {
            let is_error = event["is_api_error_message"] == true
                || event["isApiErrorMessage"] == true
                || event["error"].is_string();
            Some((if is_error { Level::Error } else { Level::Info }, tools::content(content)))
        }
        "assistant" if content.is_string() => {
            return Some(vec![EntryBody::Assistant { text: text(content).into() }.into()]);
        }
        "assistant" => {
            return Some(content.as_array()?.iter().filter_map(|b| reply(b, folder)).collect());
        }
        // The prompt is shown from the launch's stdin, even if the CLI never read it.
        "user" if is_prompt_of_a_launch(event) => None,
        "user" if content.is_string() => {
            return Some(vec![user_entry(event, text(content)).into()]);
        }
        "user" => {
            let item = |block: &Value| match text(&block["type"]) {
                "tool_result" => tool_result(event, block),
                "text" => user_entry(event, text(&block["text"])).into(),
                other => user_entry(event, &format!("[{other}]")).into(),
            };
            return Some(content.as_array()?.iter().map(item).collect());
        }
        "system" => system(event).or_else(|| saved::system(event)),
        "result" => result(event),
        "rate_limit_event" => (event["rate_limit_info"]["status"] == "allowed_warning")
            .then(|| (Level::Warning, "The subscription is close to its usage limit.".into())),
        routine if ROUTINE.contains(&routine) => None,
        _ => return saved::record(event),
    };
    Some(notice.map(|(level, text)| Item::notice(level, text)).into_iter().collect())
}

/// Whether the event echoes a launch's prompt. A saved conversation, which spells its id
/// `sessionId`, never counts, since it has no stdin to show the prompt from.
fn is_prompt_of_a_launch(event: &Value) -> bool {
    event["sessionId"].is_null() && MessageTag::received_in(event).is_some_and(|tag| tag.is_prompt)
}

fn reply(block: &Value, folder: &str) -> Option<Item> {
    let non_blank = |field: &str| block[field].as_str().filter(|text| !text.trim().is_empty());
    Some(match text(&block["type"]) {
        "text" => EntryBody::Assistant { text: non_blank("text")?.to_owned() }.into(),
        "thinking" | "redacted_thinking" => {
            EntryBody::Thinking { text: non_blank("thinking")?.to_owned() }.into()
        }
        "tool_use" | "server_tool_use" | "mcp_tool_use" => Item::call(tools::call(block, folder)),
        "fallback" => {
            let model = text(&block["to"]["model"]);
            Item::notice(Level::Warning, explained("Another model took over", model))
        }
        other if other.ends_with("_tool_result") => tool_result(&Value::Null, block),
        _ => EntryBody::Unknown { text: block.to_string() }.into(),
    })
}

fn tool_result(event: &Value, block: &Value) -> Item {
    let details = event.get("tool_use_result").unwrap_or(&event["toolUseResult"]);
    let id = block["tool_use_id"].as_str().unwrap_or(text(&event["sourceToolUseID"]));
    let call = ToolCall { diff: tools::patch(details), ..calls::placeholder(id) };
    Item::result(call, tools::result(block, details))
}

fn user_entry(event: &Value, text: &str) -> EntryBody {
    let context = |title: &str| EntryBody::Context { title: title.into(), text: text.into() };
    // The CLI writes this itself, in the user's name, after any SIGINT.
    if text.starts_with("[Request interrupted by user") {
        EntryBody::Notice { level: Level::Warning, text: "The turn was interrupted.".into() }
    } else if event["isCompactSummary"] == true || text.starts_with(SUMMARY_OPENING) {
        context("Summary of the conversation so far")
    } else if event["isSynthetic"] == true || event["isMeta"] == true || saved::is_added(text) {
        context("Added by the CLI")
    } else {
        let text = saved::typed_command(text).unwrap_or_else(|| text.to_owned());
        EntryBody::User { text, brief: false }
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
        "model_refusal_no_fallback" | "api_refusal" => {
            (Level::Warning, "The model refused to go on.".into())
        }
        "model_fallback" | "model_refusal_fallback" if !content.is_empty() => {
            (Level::Warning, content)
        }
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

/// The notice for a result's errors. An API error or an interrupt gets none, since it has an event
/// of its own.
fn result(event: &Value) -> Option<(Level, String)> {
    let is_news = !list(&event["errors"]).is_empty() && !ending::is_aborted(event);
    is_news.then(|| (Level::Error, ending::error_message(event)))
}
