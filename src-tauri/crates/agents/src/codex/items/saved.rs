//! What each record of a saved conversation shows.
//!
//! Most things are saved twice: as the model saw them, and as an event for the CLI's own screen.
//! Every version saves the first form, so an event is shown only for what that form lacks.

use reprise_core::transcript::{EntryBody, Form, Level, ToolCall, ToolResult};
use serde_json::Value;

use super::tools;
use crate::json::{list, text};
use crate::text::explained;
use crate::transcript::{Item, answer, calls};

const BOOKKEEPING: [&str; 5] = [
    "session_meta",
    "turn_context",
    "world_state",
    "token_usage_record",
    "inter_agent_communication_metadata",
];

/// The first versions wrote no `payload`, and began with a record that has no type.
fn is_early_bookkeeping(record: &Value) -> bool {
    record["record_type"] == "state"
        || ["id", "timestamp", "instructions"].iter().all(|field| record.get(field).is_some())
}

pub(super) fn recognises(record: &Value) -> bool {
    let is_ours = matches!(text(&record["type"]), "session_meta" | "response_item" | "event_msg");
    (is_ours && record["payload"].is_object()) || record["record_type"] == "state"
}

pub(super) fn record(record: &Value, folder: &str) -> Option<Vec<Item>> {
    let payload = &record["payload"];
    match text(&record["type"]) {
        "response_item" => response(payload, folder),
        "event_msg" => Some(Vec::from_iter(event(payload, folder))),
        "compacted" => {
            let summary = non_blank(text(&payload["message"]).to_owned());
            let summary = summary.map(|text| context("Summary of the conversation so far", text));
            let notice = Item::notice(Level::Info, "The conversation was compacted.");
            Some([notice].into_iter().chain(summary).collect())
        }
        kind if BOOKKEEPING.contains(&kind) || is_early_bookkeeping(record) => Some(Vec::new()),
        _ => response(record, folder),
    }
}

fn non_blank(text: String) -> Option<String> {
    (!text.trim().is_empty()).then_some(text)
}

fn context(title: &str, text: String) -> Item {
    EntryBody::Context { title: title.into(), text }.into()
}

fn response(item: &Value, folder: &str) -> Option<Vec<Item>> {
    let id = item["call_id"].as_str().unwrap_or(text(&item["id"]));
    let done = || ToolResult { is_error: item["status"] == "failed", ..ToolResult::default() };
    let shown = match text(&item["type"]) {
        "message" => return Some(message(item)),
        "agent_message" => Some(context("From another agent", calls::content(&item["content"]))),
        "reasoning" => {
            let blocks = list(&item["summary"]).iter().chain(list(&item["content"]));
            let thoughts = blocks.map(|block| text(&block["text"])).collect::<Vec<_>>();
            non_blank(thoughts.join("\n\n")).map(|text| EntryBody::Thinking { text }.into())
        }
        "function_call" | "custom_tool_call" => Some(Item::call(call(id, item, folder))),
        "local_shell_call" => Some(Item::call(tools::command(id, &item["action"]["command"]))),
        "tool_search_call" => {
            Some(Item::call(calls::any(id, "Tool search", &item["arguments"], folder)))
        }
        "function_call_output" | "custom_tool_call_output" => {
            Some(Item::result(calls::placeholder(id), tools::model_result(&item["output"])))
        }
        "tool_search_output" => {
            let names: Vec<_> =
                list(&item["tools"]).iter().map(|tool| text(&tool["name"])).collect();
            Some(Item::result(
                calls::placeholder(id),
                ToolResult { output: names.join("\n"), ..done() },
            ))
        }
        "web_search_call" => Some(Item::complete(tools::web_search(id, item), done())),
        "image_generation_call" => {
            Some(Item::complete(calls::any(id, "Image", &item["revised_prompt"], folder), done()))
        }
        "ghost_snapshot" | "compaction" | "compaction_summary" => None,
        _ => return None,
    };
    Some(Vec::from_iter(shown))
}

fn message(message: &Value) -> Vec<Item> {
    let blocks = list(&message["content"]).iter().map(calls::content).filter_map(non_blank);
    let is_added = |text: &String| {
        let is_tagged = text.starts_with('<') && text.trim_end().ends_with('>');
        message["role"] != "user" || is_tagged || text.starts_with("# AGENTS.md instructions")
    };
    if message["role"] == "assistant" {
        let words = non_blank(blocks.collect::<Vec<_>>().join("\n\n"));
        let said = words.map(|words| EntryBody::Assistant { text: answer::or_text(&words) }.into());
        return Vec::from_iter(said);
    }
    let (added, typed): (Vec<_>, Vec<_>) = blocks.partition(is_added);
    let added = non_blank(added.join("\n\n")).map(|text| context("Added by the CLI", text));
    let typed =
        non_blank(typed.join("\n\n")).map(|text| EntryBody::User { text, brief: false }.into());
    added.into_iter().chain(typed).collect()
}

fn call(id: &str, item: &Value, folder: &str) -> ToolCall {
    let given = item.get("arguments").unwrap_or(&item["input"]);
    let parsed = serde_json::from_str(text(given)).ok().filter(Value::is_object);
    let (name, input) = (text(&item["name"]), parsed.as_ref().unwrap_or(given));
    let command = input.get("cmd").or(input.get("command"));
    match (name, command) {
        ("shell", Some(words)) if words[0] == "apply_patch" => {
            tools::patch(id, text(&words[1]), folder)
        }
        ("shell" | "shell_command" | "exec_command" | "container.exec", Some(command)) => {
            tools::command(id, command)
        }
        ("apply_patch", _) => {
            tools::patch(id, input.as_str().unwrap_or(text(&input["input"])), folder)
        }
        ("update_plan", _) => calls::plan(id, list(&input["plan"]), "step"),
        ("spawn_agent", _) if input["message"].is_string() => ToolCall {
            form: Form::Subagent,
            ..calls::any(id, "Subagent", &input["message"], folder)
        },
        _ => calls::any(id, name, input, folder),
    }
}

/// What an event shows. Events are needed because a call that the model makes from a script is
/// saved in no other form.
fn event(event: &Value, folder: &str) -> Option<Item> {
    let event = if event["type"] == "item_completed" { &event["item"] } else { event };
    let id = event["call_id"].as_str().unwrap_or(text(&event["id"]));
    let call = match text(&event["type"]) {
        "error" => return Some(Item::notice(Level::Error, text(&event["message"]))),
        "warning" | "stream_error" => {
            return Some(Item::notice(Level::Warning, text(&event["message"])));
        }
        "task_complete" => {
            return Some(Item::notice(Level::Error, event["error"]["message"].as_str()?));
        }
        "turn_aborted" => {
            let told = explained("The turn was ended", text(&event["reason"]));
            return Some(Item::notice(Level::Warning, told));
        }
        "exited_review_mode" => {
            let review = Some(&event["review_output"]).filter(|review| review.is_object())?;
            return Some(EntryBody::Assistant { text: answer::as_markdown(review) }.into());
        }
        "exec_command_end" | "CommandExecution" => tools::command(id, &event["command"]),
        "patch_apply_end" | "FileChange" => tools::file_change(id, &event["changes"], folder),
        "mcp_tool_call_end" => tools::mcp(id, &event["invocation"], folder),
        "McpToolCall" => tools::mcp(id, event, folder),
        "dynamic_tool_call_response" | "DynamicToolCall" => {
            calls::any(id, text(&event["tool"]), &event["arguments"], folder)
        }
        "view_image_tool_call" => calls::any(id, "View image", &event["path"], folder),
        // The provider's own search has a record of its own, after this one.
        "web_search_end" | "WebSearch" if !id.starts_with("ws_") => tools::web_search(id, event),
        "Extension" => calls::any(id, text(&event["kind"]), &event["query"], folder),
        _ => return None,
    };
    Some(Item::repeat(call, tools::item_result(event)))
}
