//! Makes untrusted text safe to print to a terminal.

use anstream::adapter::strip_str;
use reprise_core::text::{escaped, steers_a_terminal};

/// The lines of `text`, without escape sequences. Tabs stay.
pub fn lines(text: &str) -> impl Iterator<Item = String> {
    // Escapes are stripped line by line, so that an unterminated sequence hides at most one line.
    text.trim_end().lines().flat_map(|line| line.trim_end_matches('\r').split('\r')).map(|line| {
        let mark = |c| if c != '\t' && steers_a_terminal(c) { '\u{fffd}' } else { c };
        strip_str(line).flat_map(str::chars).map(mark).collect()
    })
}

/// All of `text` on one line.
pub fn line(text: &str) -> String {
    let non_empty = lines(text).filter(|line| !line.trim().is_empty());
    non_empty.collect::<Vec<_>>().join(" ").replace('\t', " ")
}

/// Escapes DEL, C1 controls and bidirectional overrides, which JSON allows unescaped. No value
/// changes.
pub fn json(compact: &str) -> String {
    escaped(compact, |c| format!("\\u{:04x}", u32::from(c)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_go_and_the_words_stay() {
        for (text, shown) in [
            ("\x1b[31mred\x1b[0m", "red"),
            ("\x1b]0;title\x07after", "after"),
            ("\x1b]52;c;never ended\nnext", "next"),
            ("one\r\ntwo\rthree\tfour\n", "one two three four"),
            ("a\u{9b}2Jb\u{202e}c", "a\u{fffd}2Jb\u{fffd}c"),
            ("naïve 日本語 🎼", "naïve 日本語 🎼"),
        ] {
            assert_eq!(line(text), shown);
        }
    }

    #[test]
    fn no_control_character_passes_and_json_keeps_its_value() {
        let text: String = ('\0'..'\u{2100}').flat_map(|c| [c, 'x', '\n']).collect();
        assert!(!line(&text).contains(steers_a_terminal));
        let escaped = json(&serde_json::to_string(&text).unwrap());
        assert!(!escaped.contains(steers_a_terminal));
        assert_eq!(serde_json::from_str::<String>(&escaped).unwrap(), text);
    }
}
