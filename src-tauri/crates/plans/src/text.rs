//! Decodes a file's bytes to text, whichever editor saved it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use crate::error::FileError;

pub(crate) const MAX_FILE_BYTES: u64 = 16 << 20;

pub(crate) fn load(path: &Path) -> Result<String, FileError> {
    let metadata = path.metadata().map_err(unreadable)?;
    if metadata.is_dir() {
        return Err(FileError::new("This is a folder, not a file.", "Name a file in it."));
    }
    check_size(metadata.len())?;
    // A pipe or a device reports no size, and may never end.
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    check_size(bytes.len() as u64)?;
    decode(&bytes)
}

pub(crate) fn check_size(bytes: u64) -> Result<(), FileError> {
    if bytes <= MAX_FILE_BYTES {
        return Ok(());
    }
    Err(FileError::new(
        "The file is larger than 16 MB.",
        "Split it into several pieces, or move long briefs into files of the repository.",
    ))
}

/// Drops a byte order mark and ends every line with LF, inside multi-line strings too.
/// TOML allows a carriage return nowhere else, so no meaning is lost.
pub(crate) fn normalise(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

fn unreadable(error: io::Error) -> FileError {
    match error.kind() {
        io::ErrorKind::NotFound => FileError::new("There is no such file.", "Check the path."),
        _ => FileError::new(
            format!("The file cannot be read: {error}."),
            "Check the path and the file's permissions.",
        ),
    }
}

fn decode(bytes: &[u8]) -> Result<String, FileError> {
    // `encoding_rs` recognises UTF-16 only by a byte order mark. A plan starts with an ASCII
    // character and holds no NUL, so without a mark the zero bytes show the encoding.
    let without_mark = match bytes {
        [_, _, 0, 0, ..] | [0, 0, ..] => return Err(misencoded("", "UTF-8 or UTF-16")),
        [_, 0, ..] => UTF_16LE,
        [0, _, ..] => UTF_16BE,
        _ => UTF_8,
    };
    let (text, encoding, is_malformed) = without_mark.decode(bytes);
    if !is_malformed {
        return Ok(text.into_owned());
    }
    let valid_start = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
    Err(misencoded(valid_start, if encoding == UTF_8 { "UTF-8" } else { "UTF-16" }))
}

fn misencoded(valid_start: &str, encoding: &str) -> FileError {
    let valid_start = normalise(valid_start);
    FileError::new(format!("The text is not valid {encoding}."), "Save the file as UTF-8.")
        .at(&valid_start, valid_start.len())
}
