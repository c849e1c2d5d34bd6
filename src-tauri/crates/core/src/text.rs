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

/// Whether the character could move a terminal's cursor, or reorder the text around it.
pub fn steers_a_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with each such character escaped.
pub fn escaped(text: &str, spell: impl Fn(char) -> String) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if steers_a_terminal(c) {
            escaped += &spell(c);
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// The first line that is not blank.
pub fn headline(text: &str, characters: usize) -> String {
    shortened(text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or(""), characters)
}

/// A stranger's text as a Markdown quotation of at most about this many characters. Every line is
/// marked, so that none can pass for a heading or an instruction of the prompt around it.
pub fn quoted(text: &str, characters: usize) -> String {
    let spell = |c: char| if c == '\t' { c.into() } else { c.escape_unicode().to_string() };
    let line = |line| format!("> {}", escaped(line, spell)).trim_end().to_owned();
    shortened(
        &Vec::from_iter(text.trim_matches(['\n', '\r']).lines().map(line)).join("\n"),
        characters,
    )
}

/// Two small digits or letters for each byte.
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
