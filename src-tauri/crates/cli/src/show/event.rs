//! An event on one line.

use console::style;
use reprise_api::EventView;

use super::{date_and_time, dim, local, mark_and_style, wrapped};
use crate::safe_text;

/// Formats an event with its date, for a log that may be read days later.
pub fn record(event: &EventView, with_piece: bool) -> String {
    line(event, &date_and_time(event.at), with_piece)
}

pub fn live(event: &EventView) -> String {
    let time = local(event.at, "%H:%M:%S");
    wrapped(&line(event, &time, false), &" ".repeat(time.len() + 3)).join("\n")
}

fn line(event: &EventView, time: &str, with_piece: bool) -> String {
    let subject = match &event.task {
        Some(task) if with_piece => &format!("{}/{task}", event.piece),
        Some(task) => task,
        None => &event.piece,
    };
    let (mark, text_style) = mark_and_style(event.level);
    let subject = style(safe_text::line(subject)).bold();
    format!(
        "{} {} {subject}: {}",
        dim(time),
        text_style.apply_to(mark),
        safe_text::line(&event.text)
    )
}
