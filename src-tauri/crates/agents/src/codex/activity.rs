//! Translates the CLI's items for the loop detector and the task's card.

use reprise_core::loops::{Call, Purpose, digest};
use serde_json::Value;

use crate::shell;
use crate::text::{file_name, one_line};
use crate::{json, script};

/// An item that is a tool call.
pub(super) struct ToolUse {
    pub call: Call,
    pub stage: String,
}

impl ToolUse {
    /// `has_background` says that an earlier command is still running.
    pub fn of(item: &Value, has_background: bool) -> Option<Self> {
        let text = |field: &str| json::text(&item[field]);
        let (name, stage, key, purpose) = match text("type") {
            "command_execution" => {
                let command = shell::script(&item["command"]);
                let purpose = script::purpose(&command, has_background);
                (named_command(&command), format!("Running {command}"), digest(&command), purpose)
            }
            "file_change" => {
                let file = file_name(json::text(&item["changes"][0]["path"]));
                // The item lacks the patch, so a repeat can be recognised only among failed edits.
                let (key, purpose) = match text("status") {
                    "failed" => (digest(item["changes"].to_string()), Purpose::Other),
                    _ => (digest(text("id")), Purpose::Write),
                };
                (format!("Edit `{}`", one_line(file, 70)), format!("Editing {file}"), key, purpose)
            }
            "mcp_tool_call" => {
                let tool = one_line(&format!("{} {}", text("server"), text("tool")), 60);
                let key = digest((&tool, item["arguments"].to_string()));
                (tool.clone(), format!("Using {tool}"), key, Purpose::Other)
            }
            "web_search" => {
                let query = one_line(text("query"), 70);
                let stage = format!("Searching for {query}");
                // The item lacks the findings, so the detector cannot treat it as a search.
                (format!("Web search `{query}`"), stage, digest(text("id")), Purpose::Read)
            }
            "collab_tool_call" => {
                let stage = "Working with subagents".to_owned();
                ("Subagent".to_owned(), stage, digest(text("id")), Purpose::Wait)
            }
            _ => return None,
        };
        let may_write = item["type"] != "web_search";
        let call = Call { name, key, purpose, may_write, delegated: false };
        Some(Self { call, stage: one_line(&stage, 60) })
    }
}

pub(super) fn output_of(item: &Value) -> String {
    match item["aggregated_output"].as_str() {
        Some(output) => output.to_owned(),
        None => format!("{}{}", item["result"], item["error"]),
    }
}

pub(super) fn named_command(command: &str) -> String {
    format!("Shell `{}`", one_line(command, 70))
}
