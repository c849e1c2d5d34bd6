//! What each event of the stream shows in a transcript.

mod saved;
mod tools;

use reprise_core::flow::Agent;
use reprise_core::transcript::{EntryBody, Form, Level, ToolCall, ToolResult};
use serde_json::Value;

use crate::json::{list, text};
use crate::transcript::{Dialect, Item, answer, calls};

pub(super) const DIALECT: Dialect = Dialect {
    agent: Agent::CODEX,
    stream_command: "codex exec --json",
    recognises: |event| {
        let kind = text(&event["type"]);
        matches!(kind, "thread.started" | "turn.started" | "turn.completed" | "turn.failed")
            || (kind.starts_with("item.") && event["item"].is_object())
            || saved::recognises(event)
    },
    items: of,
    folder: |event| event["payload"]["cwd"].as_str(),
    parent: |_| None,
    subagent_file: |_, _| None,
    error_pattern: concat!(
        r#"failed"|declined"|verification failed|[eE]rror"|"Err"|"success": ?false|"#,
        r#"exit_code\\?": ?[-1-9]|with code [-1-9]|Exit code: [-1-9]"#
    ),
    home: super::home::folder,
    saved_in: &[("sessions", 3), ("archived_sessions", 3)],
};

fn of(event: &Value, folder: &str) -> Option<Vec<Item>> {
    let item = match text(&event["type"]) {
        "thread.started" | "turn.started" | "turn.completed" => None,
        "turn.failed" => Some(Item::notice(Level::Error, text(&event["error"]["message"]))),
        // If it ends the turn, `turn.failed` follows.
        "error" => Some(Item::notice(Level::Warning, text(&event["message"]))),
        stage @ ("item.started" | "item.updated" | "item.completed") => {
            streamed(&event["item"], stage, folder)?
        }
        _ => return saved::record(event, folder),
    };
    Some(item.into_iter().collect())
}

/// What an item shows. Returns `None` for an unknown type, and `Some(None)` if there is nothing to
/// show.
fn streamed(item: &Value, stage: &str, folder: &str) -> Option<Option<Item>> {
    let (id, is_complete) = (text(&item["id"]), stage == "item.completed");
    let words = item["text"].as_str().filter(|words| is_complete && !words.trim().is_empty());
    Some(match item["type"].as_str().unwrap_or(text(&item["item_type"])) {
        "agent_message" | "assistant_message" => {
            words.map(|words| EntryBody::Assistant { text: answer::or_text(words) }.into())
        }
        "reasoning" => words.map(|words| EntryBody::Thinking { text: words.into() }.into()),
        "error" => Some(Item::notice(Level::Warning, text(&item["message"]))),
        // The list completes with the turn, and then only repeats its last update.
        "todo_list" => (!is_complete).then(|| {
            Item::complete(calls::plan(id, list(&item["items"]), "text"), ToolResult::default())
        }),
        kind => {
            let (call, result) = tool(kind, id, item, folder)?;
            match stage {
                "item.started" => Some(Item::call(call)),
                _ => is_complete.then(|| Item::result(call, result)),
            }
        }
    })
}

fn tool(kind: &str, id: &str, item: &Value, folder: &str) -> Option<(ToolCall, ToolResult)> {
    let call = match kind {
        "command_execution" => tools::command(id, &item["command"]),
        "file_change" => tools::file_change(id, &item["changes"], folder),
        "mcp_tool_call" => tools::mcp(id, item, folder),
        "web_search" => tools::web_search(id, item),
        "collab_tool_call" => ToolCall {
            form: Form::Subagent,
            ..calls::any(id, text(&item["tool"]), &item["prompt"], folder)
        },
        _ => return None,
    };
    Some((call, tools::item_result(item)))
}
