//! The CLI's tool calls and their results, as people read them.

use reprise_core::transcript::{DiffLine, LineChange, ToolCall, ToolResult};
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use super::{list, text};
use crate::text::one_line;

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

fn is_subagent(name: &str) -> bool {
    matches!(name, "Agent" | "Task")
}

fn summary(input: &Value, folder: &str, chars: usize) -> String {
    let known = SUBJECTS.iter().find_map(|field| input[field].as_str());
    let subject = known.or_else(|| input.as_object()?.values().find_map(Value::as_str));
    let subject = subject.unwrap_or_default();
    let inside = subject.strip_prefix(folder).and_then(|path| path.strip_prefix(['/', '\\']));
    one_line(inside.filter(|_| !folder.is_empty()).unwrap_or(subject), chars)
}

/// "Bash `git push`"
pub(super) fn named_call(name: &str, input: &Value, folder: &str) -> String {
    match (one_line(name, 60), summary(input, folder, 70)) {
        (name, summary) if summary.is_empty() => name,
        (name, summary) => format!("{name} `{summary}`"),
    }
}

pub(super) fn stage(name: &str, input: &Value) -> String {
    let file = text(&input["file_path"]).rsplit(['/', '\\']).next().unwrap_or_default();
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
    let whole = match name {
        "Bash" => input["command"].as_str(),
        _ if is_subagent(name) => input["prompt"].as_str(),
        _ => None,
    };
    let edit = |edit: &Value| changes(text(&edit["old_string"]), text(&edit["new_string"]));
    ToolCall {
        call_id: text(&block["id"]).to_owned(),
        name: if is_subagent(name) { "Subagent".into() } else { one_line(name, 200) },
        summary: summary(input, folder, 200),
        input: whole.map_or_else(|| readable(input), str::to_owned),
        diff: match name {
            "Write" => (1..).zip(text(&input["content"]).lines()).map(added).collect(),
            "Edit" => edit(input),
            "MultiEdit" => list(&input["edits"]).iter().flat_map(edit).collect(),
            _ => Vec::new(),
        },
    }
}

/// One field a line, with text as it is rather than as JSON.
fn readable(input: &Value) -> String {
    let field = |(name, value): (&String, &Value)| match value.as_str() {
        Some(text) if text.contains('\n') => format!("{name}:\n{}", text.trim_end()),
        Some(text) => format!("{name}: {text}"),
        None => format!("{name}: {value:#}"),
    };
    input.as_object().into_iter().flatten().map(field).collect::<Vec<_>>().join("\n")
}

fn added((number, line): (u32, &str)) -> DiffLine {
    DiffLine { change: LineChange::Added, number: Some(number), text: line.to_owned() }
}

/// An edit as it was asked for. Only its result knows the line numbers.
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

/// An edit as it was made. `details` is the event's `tool_use_result`.
pub(super) fn patch(details: &Value) -> Vec<DiffLine> {
    let mut diff = Vec::new();
    for hunk in list(&details["structuredPatch"]) {
        let start = |field: &str| hunk[field].as_u64().and_then(|line| u32::try_from(line).ok());
        let (mut old, mut new) = (start("oldStart"), start("newStart"));
        let step =
            |line: &mut Option<u32>| std::mem::replace(line, line.map(|n| n.saturating_add(1)));
        for (sign, rest) in list(&hunk["lines"]).iter().filter_map(|l| text(l).split_at_checked(1))
        {
            let (change, number) = match sign {
                "-" => (LineChange::Removed, step(&mut old)),
                "+" => (LineChange::Added, step(&mut new)),
                " " => (LineChange::Same, step(&mut old).and(step(&mut new))),
                _ => continue,
            };
            diff.push(DiffLine { change, number, text: rest.to_owned() });
        }
    }
    diff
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
    match failure {
        Some((code, output)) => ToolResult { output, is_error, exit_code: Some(code) },
        None => {
            ToolResult { output, is_error, exit_code: (ran_to_its_end && !is_error).then_some(0) }
        }
    }
}

/// Content is a string or a list of blocks. A block that is no text shows as its type: `[image]`.
pub(super) fn content(content: &Value) -> String {
    let show = |block: &Value| match block["text"].as_str() {
        Some(text) => text.to_owned(),
        None => format!("[{}]", text(&block["type"])),
    };
    match content {
        Value::Array(blocks) => blocks.iter().map(show).collect::<Vec<_>>().join("\n"),
        other => text(other).to_owned(),
    }
}
