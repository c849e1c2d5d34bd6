//! The CLI's tool calls and their results, as people read them.

use reprise_core::transcript::{DiffLine, Form, LineChange, ToolCall, ToolResult};
use serde_json::Value;

use crate::json::{list, text};
use crate::shell;
use crate::text::one_line;
use crate::transcript::calls::{self, SUMMARY_CHARS, content};
use crate::transcript::diff;

pub(super) fn command(id: &str, command: &Value) -> ToolCall {
    let input = shell::script(command);
    let (call_id, summary) = (id.to_owned(), one_line(&input, SUMMARY_CHARS));
    ToolCall {
        call_id,
        name: "Shell".into(),
        form: Form::Command,
        summary,
        input,
        diff: Vec::new(),
    }
}

/// `changes` is a list in the stream, and a map by path in a saved conversation.
pub(super) fn file_change(id: &str, changes: &Value, folder: &str) -> ToolCall {
    let listed = list(changes).iter().map(|change| (text(&change["path"]), change));
    let mapped = changes.as_object().into_iter().flatten().map(|(path, change)| (&**path, change));
    let lines = |change: &Value| {
        let kinds = [&change["kind"]["type"], &change["kind"], &change["type"]];
        let fields = [&change["diff"], &change["unified_diff"], &change["content"]];
        let body = fields.into_iter().find_map(Value::as_str).unwrap_or_default();
        match kinds.into_iter().find_map(Value::as_str) {
            _ if body.starts_with("@@") => diff::unified(body),
            Some("add") => diff::whole_file(LineChange::Added, body),
            Some("delete") => diff::whole_file(LineChange::Removed, body),
            _ => diff::unified(body),
        }
    };
    edit(id, listed.chain(mapped).map(|(path, change)| (path, lines(change))).collect(), folder)
}

/// A patch in the CLI's own format, where `*** Update File: PATH` starts each file.
pub(super) fn patch(id: &str, patch: &str, folder: &str) -> ToolCall {
    let sections = patch.split("\n*** ").filter_map(|section| {
        let (heading, body) = section.split_once('\n').unwrap_or((section, ""));
        let (verb, path) = heading.split_once(": ")?;
        let mut lines = diff::unified(body);
        if verb == "Add File" {
            lines.iter_mut().zip(1..).for_each(|(line, number)| line.number = Some(number));
        }
        Some((path.trim(), lines))
    });
    ToolCall { input: patch.to_owned(), ..edit(id, sections.collect(), folder) }
}

fn edit(id: &str, files: Vec<(&str, Vec<DiffLine>)>, folder: &str) -> ToolCall {
    let paths: Vec<_> = files.iter().map(|(path, _)| calls::relative(path, folder)).collect();
    let is_named = files.len() > 1 && files.iter().any(|(_, lines)| !lines.is_empty());
    let named = |(path, (_, lines)): (&&str, (_, Vec<DiffLine>))| {
        is_named.then(|| diff::gap(path)).into_iter().chain(lines)
    };
    ToolCall {
        call_id: id.to_owned(),
        name: "Edit".into(),
        form: Form::Edit,
        summary: one_line(&paths.join(", "), SUMMARY_CHARS),
        input: paths.join("\n"),
        diff: paths.iter().zip(files).flat_map(named).collect(),
    }
}

pub(super) fn mcp(id: &str, call: &Value, folder: &str) -> ToolCall {
    let name = format!("{}.{}", text(&call["server"]), text(&call["tool"]));
    calls::any(id, &name, &call["arguments"], folder)
}

pub(super) fn web_search(id: &str, search: &Value) -> ToolCall {
    let query = Some(&search["query"]).filter(|query| !text(query).is_empty());
    calls::any(id, "Web search", query.unwrap_or(&search["action"]), "")
}

/// The result in an item or an event that holds both a call and how it ended.
pub(super) fn item_result(item: &Value) -> ToolResult {
    let exit_code = item["exit_code"].as_i64().and_then(|code| code.try_into().ok());
    let result = item["result"].get("Ok").unwrap_or(&item["result"]);
    let outputs = match &item["aggregated_output"] {
        Value::Null => vec![&item["stdout"], &item["stderr"], &result["content"], &result["Err"]],
        both => vec![both],
    };
    let outputs = outputs.into_iter().chain([&item["content_items"], &item["error"]["message"]]);
    let took = &item["duration"];
    let took = took["secs"].as_f64().zip(took["nanos"].as_f64());
    ToolResult {
        output: outputs.map(content).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n"),
        is_error: matches!(text(&item["status"]), "failed" | "declined")
            || exit_code.is_some_and(|code| code != 0)
            || item["success"] == false
            || result["isError"] == true
            || !result["Err"].is_null(),
        exit_code,
        duration_ms: took.map(|(seconds, nanos)| (seconds * 1e3 + nanos / 1e6) as u32),
        transcript: None,
    }
}

/// The result in the output that the model was given, which wraps a command's output in JSON or
/// puts headers before it.
pub(super) fn model_result(output: &Value) -> ToolResult {
    let mut output = content(output);
    let mut exit_code = None;
    if let Ok(wrapped @ Value::Object(_)) = serde_json::from_str(&output)
        && let (Some(inner), Some(about)) = (wrapped["output"].as_str(), wrapped.get("metadata"))
    {
        exit_code = about["exit_code"].as_i64().and_then(|code| code.try_into().ok());
        output = inner.to_owned();
    }
    let mut rest = output.as_str();
    while ["Chunk ID: ", "Exit code: ", "Wall time: "].iter().any(|first| rest.starts_with(first))
        && let Some((headers, after)) = rest.split_once("\nOutput:")
    {
        let code = |header: &str| {
            let code = header.strip_prefix("Process exited with code ");
            code.or(header.strip_prefix("Exit code: "))?.parse().ok()
        };
        exit_code = exit_code.or(headers.lines().find_map(code));
        rest = after.strip_prefix('\n').unwrap_or(after);
    }
    let is_error = exit_code.is_some_and(|code| code != 0)
        || rest.starts_with("apply_patch verification failed");
    ToolResult { output: rest.to_owned(), is_error, exit_code, ..ToolResult::default() }
}
