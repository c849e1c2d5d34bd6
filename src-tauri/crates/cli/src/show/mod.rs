//! Formats views as lines of text. Every line that this module returns is safe for a terminal.

pub mod breaker;
pub mod browsers;
pub mod card;
pub mod checkpoint;
pub mod confirmation;
pub mod disk;
pub mod event;
pub mod forge;
mod gate;
pub mod health;
pub mod limits;
pub mod models;
pub mod morning;
pub mod piece;
pub mod project;
pub mod review;
pub mod settings;
pub mod task;
pub mod timeline;
pub mod transcript;

use std::time::Duration;

use console::{Style, Term, measure_text_width, style};
use jiff::tz::TimeZone;
pub use reprise_core::counted;
use reprise_core::transcript::Level;
use reprise_core::{Span, Time};
use textwrap::{Options, WordSplitter};

use crate::safe_text;

/// A wider cell shifts the rest of its own row, and does not widen the whole column.
const MAX_COLUMN_WIDTH: usize = 36;
const MAX_NAMES: usize = 20;

pub fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> Vec<String> {
    let rows: Vec<_> = rows.into_iter().collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        let widths = rows.iter().map(|row| measure_text_width(&row[column]));
        widths.filter(|width| *width <= MAX_COLUMN_WIDTH).max().unwrap_or_default()
    });
    let pad = |(cell, width): (&String, usize)| {
        format!("{cell}{}", " ".repeat(width.saturating_sub(measure_text_width(cell)) + 2))
    };
    let line = |row: &[String; N]| row.iter().zip(widths).map(pad).collect::<String>();
    rows.iter().map(|row| line(row).trim_end().to_owned()).collect()
}

pub fn names<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let more = names.len().saturating_sub(MAX_NAMES);
    let quoted = names.take(MAX_NAMES).map(|name| format!("`{}`", safe_text::line(name)));
    let listed = quoted.collect::<Vec<_>>().join(", ");
    if more == 0 { listed } else { format!("{listed} and {more} more") }
}

pub fn sentence(text: &str) -> Vec<String> {
    wrapped(&safe_text::line(text), "")
}

/// Wraps each line of `text`, and indents its continuation lines.
pub fn hanging_indent(text: &str) -> impl Iterator<Item = String> {
    safe_text::lines(text).flat_map(|line| wrapped(&line, "  "))
}

/// Puts a sentence, which says what was done, above `lines`.
pub fn with_heading(text: &str, lines: Vec<String>) -> Vec<String> {
    paragraphs([sentence(text), lines])
}

fn paragraphs(paragraphs: impl IntoIterator<Item = Vec<String>>) -> Vec<String> {
    let non_empty = paragraphs.into_iter().filter(|paragraph| !paragraph.is_empty());
    non_empty.collect::<Vec<_>>().join(&String::new())
}

/// A list item with a task's id and a text about that task.
fn task_item(id: &str, text: &str) -> Vec<String> {
    let id = style(safe_text::line(id)).bold();
    wrapped(&format!("  {id}: {}", safe_text::line(text)), "    ")
}

fn warning(title: &str, text: &str) -> Vec<String> {
    let title = format!("{} {}", style("!").yellow(), style(safe_text::line(title)).bold());
    [title].into_iter().chain(prose(text)).collect()
}

/// The time of day, and the day too unless it is today.
fn time_of_day(time: Time, now: Time) -> String {
    let is_today = local(time, "%F") == local(now, "%F");
    local(time, if is_today { "%H:%M" } else { "%H:%M on %a %-d %b" })
}

pub fn date_and_time(time: Time) -> String {
    local(time, "%Y-%m-%d %H:%M:%S")
}

fn local(time: Time, format: &str) -> String {
    time.0.to_zoned_datetime(TimeZone::system()).strftime(format).to_string()
}

fn duration(duration: Duration) -> String {
    Span(Duration::from_secs(duration.as_secs().max(1))).in_words()
}

fn dim(text: &str) -> String {
    if text.is_empty() { String::new() } else { style(safe_text::line(text)).dim().to_string() }
}

/// On a terminal, wraps a line between words and starts each continuation with `indent`. Text in
/// backticks is never broken, so that a command can be copied.
fn wrapped(line: &str, indent: &str) -> Vec<String> {
    let Some((_, width)) = Term::stdout().size_checked() else {
        return vec![line.to_owned()];
    };
    let options = Options::new(width.into())
        .subsequent_indent(indent)
        .word_splitter(WordSplitter::NoHyphenation)
        .break_words(false);
    // To keep them from breaking, spaces between backticks are swapped for a character that safe
    // text never contains.
    let spans = line.split('`').enumerate();
    let glue = |(index, span): (usize, &str)| match index % 2 {
        0 => span.to_owned(),
        _ => span.replace(' ', "\u{2028}"),
    };
    let glued = spans.map(glue).collect::<Vec<_>>().join("`");
    textwrap::wrap(&glued, options).iter().map(|part| part.replace('\u{2028}', " ")).collect()
}

fn prose(text: &str) -> impl Iterator<Item = String> {
    indented("  ", text).flat_map(|line| wrapped(&line, "  "))
}

fn indented(indent: &str, text: &str) -> impl Iterator<Item = String> {
    safe_text::lines(text).map(move |line| format!("{indent}{line}").trim_end().to_owned())
}

/// A table of commands to type, each after its label.
fn command_list<'a>(
    indent: &str,
    command_list: impl IntoIterator<Item = (&'a str, String)>,
) -> Vec<String> {
    let row = |(label, command)| [format!("{indent}{label}:"), style(command).cyan().to_string()];
    table(command_list.into_iter().map(row))
}

/// Each level has a mark as well as a colour, so that colour is never the only sign.
fn mark_and_style(level: Level) -> (&'static str, Style) {
    match level {
        Level::Info => ("·", Style::new()),
        Level::Success => ("✓", Style::new().green()),
        Level::Warning => ("!", Style::new().yellow()),
        Level::Error => ("✗", Style::new().red()),
    }
}
