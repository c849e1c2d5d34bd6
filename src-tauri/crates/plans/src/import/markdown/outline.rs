//! A plan's top-level checkboxes, each with the lines that belong to it.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::lines::{Checkbox, Kind, Line};
use crate::error::FileError;
use crate::import::plan::{Item, Plan};

/// This is enough for any title, and bounds the work on a very long line.
const TITLE_BYTES: usize = 1_000;

#[derive(Clone, Copy)]
pub(super) struct Entry<'l, 'a> {
    pub source: &'a str,
    pub checkbox: Checkbox<'a>,
    pub body: &'l [Line<'a>],
}

pub(super) enum Part<'l, 'a> {
    Heading { level: u8, text: &'a str },
    Entry(Entry<'l, 'a>),
    Prose(&'l [Line<'a>]),
}

/// Splits the lines into parts. `adopts` says whether a line belongs to a checkbox although it is
/// not indented under it.
pub(super) fn parts<'l, 'a>(
    mut lines: &'l [Line<'a>],
    adopts: fn(Checkbox<'_>, &Line<'_>) -> bool,
) -> impl Iterator<Item = Part<'l, 'a>> {
    std::iter::from_fn(move || {
        let (all, (first, rest)) = (lines, lines.split_first()?);
        let mut take = |belongs: &dyn Fn(&Line<'_>) -> bool| {
            let length = rest.iter().take_while(|line| belongs(line)).count();
            lines = &rest[length..];
            length
        };
        Some(match first.kind {
            Kind::Heading { level, text } => {
                take(&|_| false);
                Part::Heading { level, text }
            }
            Kind::Checkbox(checkbox) if !first.is_criterion => {
                let length = take(&|line| is_under(first, line) || adopts(checkbox, line));
                Part::Entry(Entry { source: first.text, checkbox, body: &rest[..length] })
            }
            _ => Part::Prose(
                &all[..=take(&|line| {
                    line.heading().is_none() && (line.checkbox().is_none() || line.is_criterion)
                })],
            ),
        })
    })
}

pub(super) fn by_indent(_: Checkbox<'_>, _: &Line<'_>) -> bool {
    false
}

fn is_under(head: &Line<'_>, line: &Line<'_>) -> bool {
    match line.kind {
        // One stray space does not make a subtask.
        _ if line.indent > head.indent + 1 => true,
        Kind::Code => true,
        Kind::Text | Kind::Fence => !line.follows_blank,
        _ => false,
    }
}

impl<'a> Entry<'_, 'a> {
    /// Whether the entry only explains the marks, like `- [x] = done`, or is an empty checkbox.
    pub(super) fn is_legend(self, heading: &str) -> bool {
        let heading = heading.to_lowercase();
        let name = heading.trim_matches(|c: char| !c.is_alphanumeric());
        (self.checkbox.text.is_empty() && self.body.is_empty())
            || self.checkbox.text.starts_with('=')
            || heading.contains("[id]")
            || matches!(name, "task format" | "legend" | "status legend")
    }

    /// Turns the entry into a task, with `text` as its first line.
    pub(super) fn item(
        self,
        plan: &mut Plan<'a>,
        id: String,
        text: &str,
    ) -> Result<Item<'a>, FileError> {
        let done = self.checkbox.is_done();
        match self.checkbox.mark {
            '-' | '~' | '/' => plan.assumed.add("Tasks marked as begun are unfinished", &id),
            mark if mark != ' ' && !done => {
                let cause = format!("The mark `[{mark}]` does not say whether the task is done.");
                let fix = "Write `[x]` if it is, and `[ ]` if it is not.";
                return Err(FileError::new(cause, fix).on(plan.file, self.source));
            }
            _ => {}
        }
        if self.checkbox.is_optional && !done {
            plan.assumed.add("Optional tasks run like the others", &id);
        }
        let subtasks = || self.body.iter().filter_map(Line::checkbox);
        if done && subtasks().any(|subtask| !subtask.is_done()) {
            plan.assumed.add("Tasks marked done are done, although a subtask is open", &id);
        } else if !done && subtasks().next().is_some() && subtasks().all(Checkbox::is_done) {
            plan.assumed.add("Unmarked tasks are unfinished, although every subtask is done", &id);
        }
        let brief = vec![format!("{text}\n{}", brief_text(self.body)).trim().to_owned()];
        Ok(Item {
            source: self.source,
            id,
            title: plain_text(text),
            brief,
            done,
            ..Item::default()
        })
    }
}

/// Formats lines for a brief, with one style of bullet and mark however the file spelled them.
pub(super) fn brief_text(lines: &[Line<'_>]) -> String {
    let mut depths: Vec<usize> = Vec::new();
    let write = |line: &Line<'_>| {
        if matches!(line.kind, Kind::Code) {
            let inner = line.indent.saturating_sub(depths.last().copied().unwrap_or(0));
            let margin = 2 * depths.len().saturating_sub(1) + inner;
            return format!("{}{}", " ".repeat(margin), line.text).trim_end().to_owned();
        }
        depths.truncate(depths.partition_point(|&indent| indent < line.indent));
        let margin = "  ".repeat(depths.len());
        depths.push(line.indent);
        match line.kind {
            Kind::Checkbox(checkbox) => {
                let mark = if checkbox.is_done() { 'x' } else { ' ' };
                let optional = if checkbox.is_optional { " (optional)" } else { "" };
                format!("{margin}- [{mark}] {}{optional}", checkbox.text)
            }
            Kind::Bullet(text) => format!("{margin}- {text}"),
            _ => format!("{margin}{}", line.text),
        }
    };
    lines.iter().map(write).collect::<Vec<_>>().join("\n")
}

/// Strips links, backticks and stars. Underscores stay, for names such as `__init__.py`.
pub(super) fn plain_text(markdown: &str) -> String {
    // The prefix keeps a title such as `1. Set up` from being read as a list.
    let source = format!("¶ {}", &markdown[..markdown.floor_char_boundary(TITLE_BYTES)]);
    let mut text = String::new();
    for (event, span) in Parser::new(&source).into_offset_iter() {
        let is_underscored = source[span].starts_with('_');
        match event {
            Event::Text(part) | Event::Code(part) | Event::InlineHtml(part) => text += &part,
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) if is_underscored => {
                text += "__"
            }
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) if is_underscored => {
                text += "_"
            }
            _ => {}
        }
    }
    text.trim_start_matches('¶').trim().to_owned()
}
