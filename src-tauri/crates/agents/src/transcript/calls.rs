//! Tool calls of any CLI, as people read them.

use reprise_core::transcript::{Form, ToolCall};
use serde_json::Value;

use crate::json::text;
use crate::text::one_line;

pub(crate) const SUMMARY_CHARS: usize = 200;

/// The fields that say best what a call is about, the most telling first.
const SUBJECTS: [&str; 10] = [
    "command",
    "file_path",
    "notebook_path",
    "pattern",
    "url",
    "query",
    "description",
    "subject",
    "skill",
    "path",
];

/// A call of a tool that has no form of its own.
pub(crate) fn any(id: &str, name: &str, input: &Value, folder: &str) -> ToolCall {
    ToolCall {
        call_id: id.to_owned(),
        name: one_line(name, SUMMARY_CHARS),
        summary: summary(input, folder, SUMMARY_CHARS),
        input: readable(input),
        ..ToolCall::default()
    }
}

/// A placeholder for the call of a result whose real call was not found.
pub(crate) fn placeholder(id: &str) -> ToolCall {
    let (name, summary) = ("Result".into(), "Of an earlier call".into());
    ToolCall { call_id: id.to_owned(), name, summary, input: id.to_owned(), ..ToolCall::default() }
}

/// A call that updates the agent's plan. `words` names the field that holds a step's text.
pub(crate) fn plan(id: &str, steps: &[Value], words: &str) -> ToolCall {
    let is_done = |step: &Value| step["status"] == "completed" || step["completed"] == true;
    let words = |step: &Value| one_line(text(&step[words]), SUMMARY_CHARS);
    let line = |step| format!("- [{}] {}", if is_done(step) { 'x' } else { ' ' }, words(step));
    let done = steps.iter().filter(|step| is_done(step)).count();
    let current = steps.iter().find(|step| step["status"] == "in_progress");
    let current = current.map(|step| format!(" · {}", words(step))).unwrap_or_default();
    ToolCall {
        call_id: id.to_owned(),
        name: "Plan".into(),
        form: Form::Plan,
        summary: format!("{done} of {} done{current}", steps.len()),
        input: steps.iter().map(line).collect::<Vec<_>>().join("\n"),
        diff: Vec::new(),
    }
}

pub(crate) fn summary(input: &Value, folder: &str, chars: usize) -> String {
    let known = input.as_str().or_else(|| SUBJECTS.iter().find_map(|field| input[field].as_str()));
    let subject = known.or_else(|| input.as_object()?.values().find_map(Value::as_str));
    one_line(relative(subject.unwrap_or_default(), folder), chars)
}

pub(crate) fn relative<'a>(path: &'a str, folder: &str) -> &'a str {
    let inside = path.strip_prefix(folder).and_then(|path| path.strip_prefix(['/', '\\']));
    inside.filter(|_| !folder.is_empty()).unwrap_or(path)
}

/// A call's input with one field on each line, and with text as it is rather than as JSON.
fn readable(input: &Value) -> String {
    let field = |(name, value): (&String, &Value)| match value.as_str() {
        Some(text) if text.contains('\n') => format!("{name}:\n{}", text.trim_end()),
        Some(text) => format!("{name}: {text}"),
        None => format!("{name}: {value:#}"),
    };
    match input {
        Value::Object(fields) => fields.iter().map(field).collect::<Vec<_>>().join("\n"),
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// Content is a string, a block or a list of them. A block with no text shows as `[image]`.
pub(crate) fn content(value: &Value) -> String {
    match value {
        Value::Array(blocks) => blocks.iter().map(content).collect::<Vec<_>>().join("\n"),
        Value::Object(_) => match (value["text"].as_str(), value["type"].as_str()) {
            (Some(text), _) => text.to_owned(),
            (None, Some(kind)) => format!("[{}]", kind.trim_start_matches("input_")),
            (None, None) => readable(value),
        },
        other => readable(other),
    }
}
