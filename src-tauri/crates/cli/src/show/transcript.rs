//! A transcript's entries.

use console::{Style, style};
use reprise_core::transcript::{DiffLine, Entry, EntryBody, LineChange, ToolCall, ToolResult};

use super::{dim, indented, look_of, prose, wrapped};
use crate::safe_text;

/// Ends with an empty line. A subagent's entries are indented.
pub fn entry(entry: &Entry) -> Vec<String> {
    let mut lines = match &entry.body {
        EntryBody::User { text, brief: true } => message("Brief", text, Style::new()),
        EntryBody::User { text, brief: false } => message("User", text, Style::new()),
        EntryBody::Assistant { text } => message("Agent", text, Style::new()),
        EntryBody::Thinking { text } => message("Thinking", text, Style::new().dim()),
        EntryBody::Unknown { text } => message("Unreadable line", text, Style::new().dim()),
        EntryBody::Tool { call, result } => tool(call, result.as_ref()),
        EntryBody::Notice { level, text } => {
            let (mark, look) = look_of(*level);
            let marks = [mark].into_iter().chain(std::iter::repeat(" "));
            let marked = |(mark, line)| wrapped(&format!("{mark} {line}"), "  ");
            let lines = marks.zip(safe_text::lines(text)).flat_map(marked);
            lines.map(|line| look.apply_to(line).to_string()).collect()
        }
    };
    if entry.cut {
        lines.push(dim("  (shortened)"));
    }
    if entry.parent.is_some() {
        lines.iter_mut().for_each(|line| line.insert_str(0, "    "));
    }
    lines.push(String::new());
    lines
}

fn message(speaker: &str, text: &str, look: Style) -> Vec<String> {
    let heading = look.clone().bold().apply_to(speaker).to_string();
    let body = prose(text).map(|line| look.apply_to(line).to_string());
    [heading].into_iter().chain(body).collect()
}

fn tool(call: &ToolCall, result: Option<&ToolResult>) -> Vec<String> {
    let name = style(safe_text::line(&call.name)).cyan().bold();
    let mut lines = vec![format!("{name} {}", safe_text::line(&call.summary))];
    if call.diff.is_empty() && call.input.trim().contains('\n') {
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
    let (sign, look) = match line.change {
        LineChange::Same => (' ', Style::new()),
        LineChange::Added => ('+', Style::new().green()),
        LineChange::Removed => ('-', Style::new().red()),
    };
    let text: String = safe_text::lines(&line.text).collect();
    look.apply_to(format!("  {sign} {text}")).to_string()
}
