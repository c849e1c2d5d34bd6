//! The CLI's tool calls and their results, as people read them.

use reprise_core::transcript::{DiffLine, Form, LineChange, ToolCall, ToolResult};
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use crate::json::{list, text};
use crate::script;
use crate::text::{file_name, one_line};
pub(super) use crate::transcript::calls::content;
use crate::transcript::calls::{self, summary};
use crate::transcript::{answer, diff};

/// A call's name and subject, such as "Bash `git push`".
pub(super) fn named_call(name: &str, input: &Value, folder: &str) -> String {
    match (one_line(name, 60), summary(input, folder, 70)) {
        (name, summary) if summary.is_empty() => name,
        (name, summary) => format!("{name} `{summary}`"),
    }
}

/// The item of `allow` that would permit a call.
pub(super) fn allow_item(name: &str, input: &Value) -> Option<String> {
    match (input["command"].as_str().filter(|_| name == "Bash"), input["file_path"].as_str()) {
        (Some(command), _) => {
            let needs_rule = |it: &&str| script::may_write(it) && !script::runs(it, "git");
            script::allow_item(script::commands_of(command).into_iter().find(needs_rule)?)
        }
        (None, Some(file)) => Some(std::path::Path::new(file).parent()?.display().to_string()),
        (None, None) => Some(name.to_owned()),
    }
}

pub(super) fn stage(name: &str, input: &Value) -> String {
    let file = file_name(text(&input["file_path"]));
    let stage = match (name, text(&input["description"]).trim()) {
        ("Read", _) => format!("Reading {file}"),
        ("Write", _) => format!("Writing {file}"),
        ("Edit" | "MultiEdit", _) => format!("Editing {file}"),
        ("Bash", "") => format!("Running {}", text(&input["command"])),
        ("Grep" | "Glob" | "WebSearch", _) => format!("Searching for {}", summary(input, "", 60)),
        (_, "") => format!("Using {name}"),
        (_, description) => description.to_owned(),
    };
    one_line(&stage, 60)
}

pub(super) fn call(block: &Value, folder: &str) -> ToolCall {
    let (name, input) = (text(&block["name"]), &block["input"]);
    let call = calls::any(text(&block["id"]), name, input, folder);
    let field = |field: &str| input[field].as_str().map(str::to_owned);
    let edit = |edit: &Value| changes(text(&edit["old_string"]), text(&edit["new_string"]));
    let editing = |diff, call| ToolCall { form: Form::Edit, diff, ..call };
    match name {
        "Bash" | "PowerShell" => {
            ToolCall { form: Form::Command, input: field("command").unwrap_or(call.input), ..call }
        }
        "Agent" | "Task" => ToolCall {
            name: "Subagent".into(),
            form: Form::Subagent,
            input: field("prompt").unwrap_or(call.input),
            ..call
        },
        "Write" => editing(diff::whole_file(LineChange::Added, text(&input["content"])), call),
        "Edit" => editing(edit(input), call),
        "MultiEdit" => editing(diff::joined(list(&input["edits"]).iter().map(edit)), call),
        "NotebookEdit" => editing(Vec::new(), call),
        "TodoWrite" => calls::plan(&call.call_id, list(&input["todos"]), "content"),
        "StructuredOutput" => ToolCall {
            name: "Answer".into(),
            form: Form::Answer,
            summary: String::new(),
            input: answer::as_markdown(input),
            ..call
        },
        _ => call,
    }
}

/// The diff of an edit as it was requested. It has no line numbers, since only the result has
/// those.
fn changes(old: &str, new: &str) -> Vec<DiffLine> {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let line = |change, text: &str| DiffLine { change, number: None, text: text.to_owned() };
    // Comparing is quadratic at worst.
    if old.len() + new.len() > 2000 {
        let removed = old.iter().map(|text| line(LineChange::Removed, text));
        return removed.chain(new.iter().map(|text| line(LineChange::Added, text))).collect();
    }
    let kind = |tag| match tag {
        ChangeTag::Equal => LineChange::Same,
        ChangeTag::Delete => LineChange::Removed,
        ChangeTag::Insert => LineChange::Added,
    };
    let diff = TextDiff::from_slices(&old, &new);
    diff.iter_all_changes().map(|change| line(kind(change.tag()), change.value())).collect()
}

/// The diff of an edit as it was made. `details` is the event's `tool_use_result`.
pub(super) fn patch(details: &Value) -> Vec<DiffLine> {
    diff::joined(list(&details["structuredPatch"]).iter().map(|hunk| {
        let start = |field: &str| hunk[field].as_u64().and_then(|line| u32::try_from(line).ok());
        diff::hunk(start("oldStart"), start("newStart"), list(&hunk["lines"]).iter().map(text))
    }))
}

pub(super) fn result(block: &Value, details: &Value) -> ToolResult {
    let is_error = block["is_error"] == true;
    let output = match details["status"] == "async_launched" {
        true => "Started in the background.".to_owned(),
        false => content(&block["content"]),
    };
    let failure = output.strip_prefix("Exit code ").filter(|_| is_error).and_then(|rest| {
        let (code, output) = rest.split_once('\n').unwrap_or((rest, ""));
        Some((code.trim().parse().ok()?, output.to_owned()))
    });
    let ran_to_its_end = details["stdout"].is_string()
        && details["backgroundTaskId"].is_null()
        && details["returnCodeInterpretation"].is_null();
    let (exit_code, output) = match failure {
        Some((code, output)) => (Some(code), output),
        None => ((ran_to_its_end && !is_error).then_some(0), output),
    };
    let untagged = output.strip_prefix("<tool_use_error>");
    let untagged = untagged.and_then(|rest| rest.strip_suffix("</tool_use_error>"));
    let output = untagged.map(str::to_owned).unwrap_or(output);
    ToolResult { output, is_error, exit_code, ..ToolResult::default() }
}

/// Whether a call could change a file. An unknown tool, a subagent or an MCP server may do
/// anything.
pub(super) fn may_write(name: &str, input: &Value) -> bool {
    match name {
        "Bash" => input["command"].as_str().is_none_or(script::may_write),
        "Read" | "Grep" | "Glob" | "WebFetch" | "WebSearch" | "ToolSearch" | "TodoWrite"
        | "TaskCreate" | "TaskGet" | "TaskList" | "TaskUpdate" | "AskUserQuestion"
        | "StructuredOutput" => false,
        _ => true,
    }
}
