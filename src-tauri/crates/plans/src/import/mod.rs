//! Other tools' plans, recognised by their content and turned into a piece.

mod folder;
mod front_matter;
mod json;
mod markdown;
mod notes;
mod order;
mod plan;
mod source;

use std::path::Path;

use reprise_core::spec::PieceSpec;
use serde::Serialize;

pub(crate) use self::folder::read as read_folder;
pub(crate) use self::json::issues::import as import_issues;
pub use self::notes::Note;
use self::plan::Plan;
use crate::error::FileError;
use crate::piece;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    #[default]
    Piece,
    SpecKit,
    TaskMaster,
    Beads,
    Kiro,
    Ralph,
    Checklist,
    TaskHeadings,
    Backlog,
    Cursor,
    OpenSpec,
    Issues,
}

impl Format {
    pub fn label(self) -> &'static str {
        match self {
            Self::Piece => "piece file",
            Self::SpecKit => "Spec Kit plan",
            Self::TaskMaster => "Task Master plan",
            Self::Beads => "beads export",
            Self::Kiro => "Kiro plan",
            Self::Ralph => "Ralph PRD",
            Self::Checklist => "Markdown checklist",
            Self::TaskHeadings => "plan with a heading for each task",
            Self::Backlog => "Backlog.md task list",
            Self::Cursor => "Cursor plan",
            Self::OpenSpec => "change from OpenSpec",
            Self::Issues => "list of issues",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Imported {
    pub format: Format,
    pub spec: PieceSpec,
    /// What the file says and the piece does not, a note for each cause.
    pub dropped: Vec<Note>,
    /// What the piece says and the file does not.
    pub assumed: Vec<Note>,
    /// Task Master's tags that have tasks, the imported one first.
    pub tags: Vec<String>,
}

pub(crate) fn parse(text: &str, path: &Path, tag: Option<&str>) -> Result<Imported, FileError> {
    let imported = if piece::is_piece_file(text) {
        let spec = piece::parse(text, path)?;
        Imported { format: Format::Piece, spec, dropped: vec![], assumed: vec![], tags: vec![] }
    } else {
        // Text that was copied from a web page has no-break spaces.
        let text = text.replace('\u{a0}', " ");
        let mut plan = read(&text, tag)?;
        source::attach(&mut plan, path)?;
        plan.finish(source::name_of(path))?
    };
    if tag.is_some() && imported.tags.is_empty() {
        let cause = format!("This {} has no tags.", imported.format.label());
        return Err(FileError::new(cause, "Leave the tag out."));
    }
    Ok(imported)
}

/// Returns the format of another tool's plan, or `None` if the text is not one.
pub(crate) fn recognise(text: &str) -> Option<Format> {
    if piece::is_piece_file(text) { None } else { Some(read(text, None).ok()?.format) }
}

fn read<'a>(file: &'a str, tag: Option<&str>) -> Result<Plan<'a>, FileError> {
    if file.trim().is_empty() {
        return Err(FileError::new("The file is empty: it has no tasks.", "Choose another file."));
    }
    let text = markdown::strip_fences(file);
    if let Some(plan) = front_matter::read(file, text)? {
        return Ok(plan);
    }
    match json::find_start(text).filter(|_| !markdown::has_checkbox(text)) {
        Some(json) => json::read(file, json, tag),
        None => markdown::read(file, text),
    }
}

fn unrecognised() -> FileError {
    FileError::new(
        "This is no plan that Reprise knows: it has no tasks.",
        "Have an agent plan from it: `reprise plan --spec FILE`, or From a Goal in the window. Or give it \
         `Task 1` headings or `- [ ]` items. Spec Kit, Task Master, beads, Kiro, Ralph, OpenSpec, Backlog.md \
         and Cursor plans import as they are.",
    )
}
