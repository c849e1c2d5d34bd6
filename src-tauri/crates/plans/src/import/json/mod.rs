//! Imports the JSON formats, which are told apart by their keys.

mod beads;
pub(super) mod issues;
mod node;
mod ralph;
mod task_master;

use self::node::Node;
use super::plan::Plan;
use super::unrecognised;
use crate::error::{FileError, offset_in};

/// A title, a comment or a date may stand above the JSON.
const MAX_LINES_ABOVE: usize = 5;

/// Returns the text from the point where its JSON starts.
pub(super) fn find_start(text: &str) -> Option<&str> {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.take(MAX_LINES_ABOVE + 1).find_map(|line| {
        let rest = &text[offset_in(text, line)..];
        rest.strip_prefix('[').unwrap_or(rest).trim_start().starts_with('{').then_some(rest)
    })
}

pub(super) fn read<'a>(
    file: &'a str,
    json: &'a str,
    tag: Option<&str>,
) -> Result<Plan<'a>, FileError> {
    let mut values = Node::all(file, json)?;
    if let [only] = values[..]
        && only.is_list()
    {
        values = only.list("The file")?;
    }
    let first = values.first().ok_or_else(unrecognised)?.record("A plan")?;
    let plan = if first.has("userStories") {
        ralph::read(file, first)?
    } else if issues::is_issue(&first) {
        return issues::read(file, &values);
    } else if first.has("issue_type") || (first.has("id") && first.has("created_at")) {
        return beads::read(file, &values);
    } else if task_master::is_plan(&first) {
        task_master::read(file, first, tag)?
    } else if json.starts_with('{') && first.has("id") && first.has("title") {
        return beads::read(file, &values);
    } else {
        return Err(unrecognised());
    };
    match values.get(1) {
        Some(second) => Err(second.error("A second plan starts here.", "Keep one plan in a file.")),
        None => Ok(plan),
    }
}

/// Formats a labelled part of a brief. It is empty if `text` is.
fn section(label: &str, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{label}:\n{text}") }
}
