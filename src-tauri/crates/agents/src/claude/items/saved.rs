//! The records that occur only in the CLI's saved conversations.

use std::path::{Path, PathBuf};

use reprise_core::transcript::{EntryBody, Level};
use serde_json::Value;

use crate::json::text;
use crate::text::explained;
use crate::transcript::{Item, calls};

/// Records that the CLI keeps for itself.
const BOOKKEEPING: [&str; 26] = [
    "agent-color",
    "agent-name",
    "agent-setting",
    "ai-title",
    "api-request",
    "api-request-blob",
    "api-request-route",
    "api-request-shape",
    "atis-latch",
    "bridge-session",
    "call-started",
    "cost-state",
    "custom-title",
    "file-history-delta",
    "file-history-snapshot",
    "frame-link",
    "last-prompt",
    "mode",
    "permission-mode",
    "progress",
    "queue-operation",
    "relocated",
    "started",
    "tag",
    "tools-used",
    "worktree-state",
];

pub(super) fn record(record: &Value) -> Option<Vec<Item>> {
    let info = |lead, field: &str| Item::notice(Level::Info, explained(lead, text(&record[field])));
    let item = match text(&record["type"]) {
        "attachment" => attachment(&record["attachment"]),
        "summary" => Some(info("Summary", "summary")),
        "pr-link" => Some(info("Pull request", "prUrl")),
        known if BOOKKEEPING.contains(&known) => None,
        _ => return None,
    };
    Some(item.into_iter().collect())
}

/// What an attachment shows. Most show nothing, since they are reminders that the model gets on
/// every turn.
fn attachment(attachment: &Value) -> Option<Item> {
    let hook = |what, message: &Value| {
        let lead = format!("The hook {} {what}", text(&attachment["hookName"]));
        Item::notice(Level::Warning, explained(&lead, text(message)))
    };
    Some(match text(&attachment["type"]) {
        "queued_command" => {
            let told = calls::content(&attachment["prompt"]);
            super::user_entry(&Value::Null, &told).into()
        }
        "hook_additional_context" => EntryBody::Context {
            title: "Added by a hook".into(),
            text: calls::content(&attachment["content"]),
        }
        .into(),
        "hook_blocking_error" => hook("objected", &attachment["blockingError"]["blockingError"]),
        "hook_non_blocking_error" => hook("failed", &attachment["stderr"]),
        _ => return None,
    })
}

pub(super) fn system(record: &Value) -> Option<(Level, String)> {
    let error = &record["error"];
    let message = error["formatted"].as_str().unwrap_or(text(&error["message"]));
    match text(&record["subtype"]) {
        "api_error" => Some((Level::Warning, explained("An API call failed", message))),
        "error" => Some((Level::Error, explained("The CLI reported an error", message))),
        _ => None,
    }
}

/// Whether the CLI wrote this text in the user's name.
pub(super) fn is_added(text: &str) -> bool {
    let tags =
        ["<system-reminder>", "<local-command-", "<task-notification>", "<bash-std", "<ide_"];
    tags.iter().any(|tag| text.starts_with(tag))
}

/// A slash command or a shell command as it was typed. It is saved in tags.
pub(super) fn typed_command(text: &str) -> Option<String> {
    let inside = |tag: &str| {
        let (_, rest) = text.split_once(&format!("<{tag}>"))?;
        Some(rest.split_once(&format!("</{tag}>"))?.0)
    };
    if text.starts_with("<bash-input>") {
        return Some(format!("! {}", inside("bash-input")?));
    }
    let name = inside("command-name").filter(|_| text.starts_with("<command-"))?;
    Some(format!("{name} {}", inside("command-args").unwrap_or_default()).trim_end().to_owned())
}

pub(super) fn subagent_file(record: &Value, file: &Path) -> Option<PathBuf> {
    let id = record["toolUseResult"]["agentId"].as_str().filter(|id| !id.contains(['/', '\\']))?;
    let name = format!("agent-{id}.jsonl");
    let places = [file.with_extension("").join("subagents").join(&name), file.with_file_name(name)];
    places.into_iter().find(|place| place.is_file())
}
