//! A transcript as a Markdown file.

use std::io::{self, Write};

use reprise_core::transcript::{Entry, EntryBody, Filter, Form, Level, Seek, ToolCall, ToolResult};

use super::fit::Length;
use super::markdown::{fenced, quoted, words};
use super::walk::Walk;
use super::{Part, diff};

/// Writes the transcript, with long entries whole, and returns how many entries there were.
pub fn export(parts: &[Part], title: &str, filter: Filter, to: &mut impl Write) -> io::Result<u32> {
    writeln!(to, "# {}", words(title))?;
    if filter != Filter::All {
        writeln!(to, "\n*This export is filtered. It has only the {}.*", <&str>::from(filter))?;
    }
    let (mut walk, mut count) = (Walk::new(parts, &Seek::Start, false, Length::Whole)?, 0u32);
    while let Some(entries) = walk.next_entries()? {
        for entry in entries.iter().filter(|entry| filter.admits(&entry.body)) {
            blocks(entry).iter().try_for_each(|block| writeln!(to, "\n{}", block.trim_end()))?;
            count = count.saturating_add(1);
        }
    }
    Ok(count)
}

fn blocks(entry: &Entry) -> Vec<String> {
    let (title, mut blocks) = match &entry.body {
        EntryBody::User { text, brief: true } => ("Brief".into(), vec![quoted(text)]),
        EntryBody::User { text, .. } => ("User".into(), vec![quoted(text)]),
        EntryBody::Assistant { text } => ("Agent".into(), vec![quoted(text)]),
        EntryBody::Thinking { text } => ("Thinking".into(), vec![quoted(text)]),
        EntryBody::Context { title, text } => (words(title), vec![fenced("text", text)]),
        EntryBody::Unknown { text } => ("Unreadable line".into(), vec![fenced("text", text)]),
        EntryBody::Notice { level: Level::Error, text } => ("Error".into(), vec![quoted(text)]),
        EntryBody::Notice { level: Level::Warning, text } => ("Warning".into(), vec![quoted(text)]),
        EntryBody::Notice { text, .. } => ("Notice".into(), vec![quoted(text)]),
        EntryBody::Tool { call, result } => {
            let title = format!("**{}** {}", words(&call.name), words(&call.summary));
            (title, tool(call, result.as_ref()))
        }
    };
    let level = if entry.parent.is_some() { "### Subagent ·" } else { "##" };
    let reviewer = if entry.reviewer { " Reviewer ·" } else { "" };
    blocks.insert(0, format!("{level}{reviewer} {title}"));
    blocks.extend(entry.cut.then(|| "*This entry is shortened.*".into()));
    blocks
}

fn tool(call: &ToolCall, result: Option<&ToolResult>) -> Vec<String> {
    let diff = diff::signed(&call.diff);
    let mut blocks = Vec::from_iter(match call.form {
        _ if !diff.is_empty() => Some(fenced("diff", &diff)),
        _ if call.input.trim().is_empty() => None,
        Form::Command => Some(fenced("sh", &call.input)),
        Form::Subagent | Form::Plan | Form::Answer => Some(quoted(&call.input)),
        Form::Edit | Form::Other => Some(fenced("text", &call.input)),
    });
    let Some(ToolResult { output, is_error, exit_code, .. }) = result else {
        blocks.push("*No result.*".into());
        return blocks;
    };
    if !output.trim().is_empty() {
        let is_prose = call.form == Form::Subagent;
        blocks.push(if is_prose { quoted(output) } else { fenced("text", output) });
    }
    if *is_error {
        let how = exit_code.map(|code| format!(" with status {code}")).unwrap_or_default();
        blocks.push(format!("**Failed{how}.**"));
    }
    blocks
}
