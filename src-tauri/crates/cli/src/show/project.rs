//! A project's pieces.

use console::style;
use reprise_api::{PieceSummary, PieceView, ProjectView};
use reprise_core::Trigger;

use super::{paragraphs, piece, table};
use crate::safe_text;

pub fn pieces(project: &ProjectView) -> Vec<String> {
    if project.pieces.is_empty() {
        return vec![
            format!("There are no pieces in {} yet.", safe_text::line(&project.path)),
            "`reprise run FILE` starts one, and `reprise demo` plays a sample.".to_owned(),
        ];
    }
    table(project.pieces.iter().map(row))
}

pub fn frontiers(unfinished: &[PieceView]) -> Vec<String> {
    if unfinished.is_empty() {
        return vec!["No piece has an unfinished task.".to_owned()];
    }
    paragraphs(unfinished.iter().map(piece::frontier))
}

fn row(summary: &PieceSummary) -> [String; 4] {
    // The count includes an open checkpoint, which is not a task.
    let needs_you = match summary.needs_you - u32::from(summary.checkpoint.is_some()) {
        0 => summary
            .checkpoint
            .map(Trigger::title)
            .or(summary.pull_request_need.as_deref())
            .unwrap_or_default()
            .to_owned(),
        1 => "1 task needs you".to_owned(),
        count => format!("{count} tasks need you"),
    };
    let needs_you =
        if needs_you.is_empty() { needs_you } else { style(needs_you).yellow().to_string() };
    [
        style(safe_text::line(&summary.name)).bold().to_string(),
        piece::state(summary.state),
        format!("{} of {} done", summary.done, summary.total),
        needs_you,
    ]
}
