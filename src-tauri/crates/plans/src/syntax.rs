//! Accepts TOML keys in any letter case, and explains syntax errors to someone who rarely writes
//! TOML.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::{FileError, excerpt};

pub(crate) fn error(text: &str, error: &toml::de::Error) -> FileError {
    let offset = text.floor_char_boundary(error.span().map_or(0, |span| span.start));
    // An unclosed string or list is noticed at the very end, which is no line of its own.
    let offset = offset.min(text.trim_end().len());
    let start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[start..].lines().next().unwrap_or_default().trim();
    let cause = format!("Invalid TOML at `{}`: {}.", excerpt(line), error.message());
    FileError::new(cause, fix(line, error.message())).at(text, offset)
}

pub(crate) fn with_lower_case_keys<'a>(
    text: &str,
    table: DeTable<'a>,
) -> Result<DeTable<'a>, FileError> {
    let mut lowered = DeTable::new();
    for (key, mut value) in table {
        lower_keys_in(text, value.get_mut())?;
        let (span, name) = (key.span(), key.get_ref().to_lowercase());
        let cause =
            format!("The key `{}` is given twice, in different letter case.", excerpt(&name));
        if let Some(other) = lowered.insert(Spanned::new(span.clone(), name.into()), value) {
            let later = span.start.max(other.span().start);
            return Err(FileError::new(cause, "Write it in one way throughout.").at(text, later));
        }
    }
    Ok(lowered)
}

fn lower_keys_in(text: &str, value: &mut DeValue<'_>) -> Result<(), FileError> {
    match value {
        DeValue::Table(table) => *table = with_lower_case_keys(text, std::mem::take(table))?,
        DeValue::Array(items) => {
            items.iter_mut().try_for_each(|item| lower_keys_in(text, item.get_mut()))?;
        }
        _ => {}
    }
    Ok(())
}

fn fix(line: &str, message: &str) -> &'static str {
    let key = line.split('=').next().unwrap_or_default();
    if message.contains("duplicate") && line.contains("task]") {
        "Start every task with `[[task]]`, in double brackets."
    } else if message.contains("duplicate") {
        "Keep one of the two. If a new task starts here, put `[[task]]` above it."
    } else if line.contains(['“', '”', '‘', '’']) && !line.contains('"') {
        "Replace the curly quotes with straight ones."
    } else if line.starts_with("```") {
        "Remove the Markdown code fence from around the text."
    } else if line.contains('\u{a0}') {
        "Replace the non-breaking spaces with plain ones."
    } else if message.contains("escape") || message.contains("unicode") {
        "Double each backslash, or put the text in single quotes."
    } else if line.starts_with(['{', '-']) || key.contains(':') {
        "A piece file is TOML, not JSON or YAML: write `key = \"value\"`."
    } else if message.contains("string") {
        "Put text between double quotes, and text of several lines between triple ones."
    } else {
        "Write `key = \"value\"`, `[flow]` or `[[task]]` on each line."
    }
}
