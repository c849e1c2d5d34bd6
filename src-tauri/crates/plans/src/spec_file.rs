//! The document that a piece is planned from: named by its path, or held in the piece file.

use std::path::Path;

use reprise_core::Refusal;
use reprise_core::spec::{PieceSpec, SpecFile};

use crate::error::FileError;
use crate::field::Field;
use crate::text;

const KEYS: &[&str] = &["name", "text"];

/// Reads a spec file in any ordinary encoding, and refuses one that no piece would accept.
pub fn read_spec_file(path: &Path) -> Result<SpecFile, Refusal> {
    let text = text::load(path).map_err(|error| error.in_file(&path.to_string_lossy()))?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let file = SpecFile { name, text: text::normalise(&text) };
    PieceSpec { name: "piece".to_owned(), spec_file: Some(file.clone()), ..PieceSpec::default() }
        .checked()?;
    Ok(file)
}

/// Reads the key `spec` of the piece file at `path`.
pub(crate) fn of_field<'a>(
    file: &'a str,
    field: Field<'a>,
    path: &Path,
) -> Result<SpecFile, FileError> {
    let Some(table) = field.value.get_ref().as_table() else {
        let beside = path.parent().unwrap_or(Path::new("")).join(field.text()?);
        return read_spec_file(&beside).map_err(|refusal| field.place(refusal));
    };
    let mut spec_file = SpecFile { name: "spec.md".to_owned(), text: String::new() };
    for field in Field::all(file, table) {
        match field.key {
            "name" => spec_file.name = field.text()?,
            "text" => spec_file.text = field.text()?,
            _ => return Err(field.unknown("in `[spec]`", KEYS)),
        }
    }
    Ok(spec_file)
}
