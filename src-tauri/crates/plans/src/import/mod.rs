//! Other tools' plans, recognised by their content and turned into a piece.

mod json;
mod markdown;
mod notes;
mod order;
mod plan;

use std::path::Path;

use reprise_core::spec::PieceSpec;
use serde::Serialize;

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
        read(&text.replace('\u{a0}', " "), tag)?.finish(name_of(path))?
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
    match json::find_start(text).filter(|_| !markdown::has_checkbox(text)) {
        Some(json) => json::read(file, json, tag),
        None => markdown::read(file, text),
    }
}

fn unrecognised() -> FileError {
    FileError::new(
        "This is no plan that Reprise knows: it has no tasks.",
        "Reprise imports Spec Kit, Task Master, beads, Kiro, Ralph and Markdown checklists of \
         `- [ ]` items. To have an agent plan from a document, give it as the spec file of a goal.",
    )
}

/// Returns the piece's default name. Spec Kit and Kiro call every plan `tasks.md` and keep it in
/// `specs/NAME`, so there the folder's name is used.
fn name_of(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default();
    let whole = std::path::absolute(path).unwrap_or_default();
    let feature = whole.parent().filter(|folder| {
        stem.eq_ignore_ascii_case("tasks")
            && folder.parent().is_some_and(|up| up.ends_with("specs"))
    });
    feature.and_then(Path::file_name).unwrap_or(stem).to_string_lossy().into_owned()
}
