//! The piece file and other tools' plans: text in, a checked [`PieceSpec`] out, and back again.
//!
//! This crate knows each file's syntax and where things stand in it. What makes a piece valid is
//! decided by [`PieceSpec::checked`].

mod error;
mod export;
mod field;
mod import;
mod limits;
mod piece;
mod spec_file;
mod syntax;
mod text;

use std::path::Path;

use error::FileError;
pub use export::export;
pub use import::{Format, Imported, Note};
use reprise_core::Refusal;
use reprise_core::spec::PieceSpec;
pub use spec_file::read_spec_file;

/// Accepts a piece file whole, or refuses it with the line and the cause.
pub fn read(path: &Path) -> Result<PieceSpec, Refusal> {
    with_file(path, |text| {
        piece::parse(text, path).map_err(|error| match import::recognise(text) {
            Some(format) => FileError::new(
                format!("This is a {}, not a piece file.", format.label()),
                "Turn it into a draft with `reprise import FILE`, and start that.",
            ),
            None => error,
        })
    })
}

/// Like [`read`], for text that is already in memory. `name` stands for the file.
pub fn parse(text: &str, name: &str) -> Result<PieceSpec, Refusal> {
    text::check_size(text.len() as u64)
        .and_then(|()| piece::parse(&text::normalise(text), name.as_ref()))
        .map_err(|error| error.in_file(name))
}

/// Reads a plan of any known format, or a piece file. `path` may be a plan's folder. `tag` chooses one of Task Master's tags.
pub fn import(path: &Path, tag: Option<&str>) -> Result<Imported, Refusal> {
    let file = if path.is_dir() { path.join("tasks.md") } else { path.to_owned() };
    match path.is_dir() && !file.is_file() {
        true => import::read_folder(path),
        false => with_file(&file, |text| import::parse(text, &file, tag)),
    }
}

/// Makes a piece with a task for each issue.
pub fn import_issues(issues: &[reprise_core::Issue]) -> Result<Imported, Refusal> {
    import::import_issues(issues).map_err(|error| error.in_file("The issues"))
}

fn with_file<T>(
    path: &Path,
    read: impl FnOnce(&str) -> Result<T, FileError>,
) -> Result<T, Refusal> {
    let text = text::load(path).map(|text| text::normalise(&text));
    text.and_then(|text| read(&text)).map_err(|error| error.in_file(&path.to_string_lossy()))
}
