//! Small helpers for the sentences that people read.

/// "1 task", "3 tasks".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// At most this many characters, and then an ellipsis.
pub fn shortened(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.to_owned(),
    }
}

/// The first line that is not blank.
pub fn headline(text: &str, characters: usize) -> String {
    shortened(text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or(""), characters)
}
