//! A transcript's entries.

use console::{Style, style};
use indicatif::HumanBytes;
use jiff::tz::TimeZone;
use reprise_core::transcript::{
    Conversation, DiffLine, Entry, EntryBody, Form, Hit, LineChange, ToolCall, ToolResult,
};

use super::{dim, indented, mark_and_style, prose, wrapped};
use crate::safe_text;

/// Formats an entry, followed by an empty line. A subagent's entries are indented.
pub fn entry(entry: &Entry) -> Vec<String> {
    let mut lines = match &entry.body {
        EntryBody::User { text, brief: true } => message("Brief", text, Style::new()),
        EntryBody::User { text, brief: false } => message("User", text, Style::new()),
        EntryBody::Assistant { text } => message("Agent", text, Style::new()),
        EntryBody::Thinking { text } => message("Thinking", text, Style::new().dim()),
        EntryBody::Context { title, text } => {
            message(&safe_text::line(title), text, Style::new().dim())
        }
        EntryBody::Unknown { text } => message("Unreadable line", text, Style::new().dim()),
        EntryBody::Tool { call, result } => tool(call, result.as_ref()),
        EntryBody::Notice { level, text } => {
            let (mark, text_style) = mark_and_style(*level);
            let marks = [mark].into_iter().chain(std::iter::repeat(" "));
            let marked = |(mark, line)| wrapped(&format!("{mark} {line}"), "  ");
            let lines = marks.zip(safe_text::lines(text)).flat_map(marked);
            lines.map(|line| text_style.apply_to(line).to_string()).collect()
        }
    };
    if entry.cut {
        lines.push(dim("  (shortened)"));
    }
    if entry.parent.is_some() {
        lines.iter_mut().for_each(|line| line.insert_str(0, "    "));
    }
    if entry.reviewer {
        let mark = style("Reviewer │ ").magenta().to_string();
        lines.iter_mut().for_each(|line| line.insert_str(0, &mark));
    }
    lines.push(String::new());
    lines
}

pub fn hit(hit: &Hit) -> Vec<String> {
    let mut lines = entry(&hit.entry);
    if let Some(excerpt) = &hit.excerpt {
        let found = format!("  In the part left out: …{}…", safe_text::line(excerpt));
        lines.insert(lines.len() - 1, found);
    }
    lines
}

pub fn conversation(conversation: &Conversation) -> [String; 4] {
    let Conversation { path, agent_label, title, folder, modified_at, bytes } = conversation;
    let title = safe_text::line(title.as_deref().unwrap_or("(no message)"));
    let when =
        modified_at.0.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string();
    let facts = [agent_label.clone(), when, HumanBytes(*bytes).to_string()];
    let facts = facts.into_iter().chain(folder.as_deref().map(safe_text::line));
    [
        style(console::truncate_str(&title, 100, "…")).bold().to_string(),
        dim(&format!("  {}", facts.collect::<Vec<_>>().join(" · "))),
        format!("  {}", safe_text::line(path)),
        String::new(),
    ]
}

fn message(speaker: &str, text: &str, text_style: Style) -> Vec<String> {
    let heading = text_style.clone().bold().apply_to(speaker).to_string();
    let body = prose(text).map(|line| text_style.apply_to(line).to_string());
    [heading].into_iter().chain(body).collect()
}

fn tool(call: &ToolCall, result: Option<&ToolResult>) -> Vec<String> {
    let name = style(safe_text::line(&call.name)).cyan().bold();
    let mut lines = vec![format!("{name} {}", safe_text::line(&call.summary))];
    if call.diff.is_empty() && (call.input.trim().contains('\n') || call.form == Form::Answer) {
        lines.extend(indented("  ", &call.input));
    }
    lines.extend(call.diff.iter().map(diff_line));
    let Some(result) = result else {
        lines.push(dim("  (no result)"));
        return lines;
    };
    lines.extend(safe_text::lines(&result.output).map(|line| format!("  {} {line}", dim("│"))));
    if result.is_error {
        let how = result.exit_code.map(|code| format!(" with status {code}")).unwrap_or_default();
        lines.push(style(format!("  ✗ Failed{how}")).red().to_string());
    }
    lines
}

fn diff_line(line: &DiffLine) -> String {
    let (sign, text_style) = match line.change {
        LineChange::Same => (' ', Style::new()),
        LineChange::Added => ('+', Style::new().green()),
        LineChange::Removed => ('-', Style::new().red()),
        LineChange::Gap => ('⋮', Style::new().dim()),
    };
    let text: String = safe_text::lines(&line.text).collect();
    text_style.apply_to(format!("  {sign} {text}")).to_string()
}
