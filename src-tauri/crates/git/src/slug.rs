//! Turns any text into a name that git and every file system accept.

const MAX_BYTES: usize = 100;
const HASH_BYTES: usize = "-00000000".len();

/// Returns a safe, non-empty, bounded ref component and folder name. An ordinary name stays as it
/// is. Any other gets a hash of the text as a suffix, so that `a b` and `a/b` stay distinct.
pub fn slug(text: &str) -> String {
    if is_ordinary(text) {
        return text.to_owned();
    }
    let words: Vec<_> =
        text.split(|c| !is_safe(c) || c == '.' || c == '-').filter(|w| !w.is_empty()).collect();
    let stem = words.join("-");
    let stem = stem[..stem.floor_char_boundary(MAX_BYTES - HASH_BYTES)].trim_end_matches('-');
    format!("{}-{:08x}", if stem.is_empty() { "x" } else { stem }, fnv1a(text))
}

fn is_ordinary(text: &str) -> bool {
    (1..=MAX_BYTES).contains(&text.len())
        && text.chars().all(is_safe)
        && !text.starts_with(['.', '-'])
        && !text.ends_with('.')
        && !text.to_ascii_lowercase().ends_with(".lock")
        && !text.contains("..")
        && !is_windows_device(text)
}

fn is_safe(c: char) -> bool {
    let invisible = matches!(
        c,
        '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}'
    );
    if c.is_ascii() {
        c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.')
    } else {
        !(c.is_control() || c.is_whitespace() || invisible)
    }
}

fn is_windows_device(text: &str) -> bool {
    let stem = text.split('.').next().unwrap_or(text).to_ascii_lowercase();
    matches!(
        stem.as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    )
}

/// A fixed hash, since names outlive the program and the standard library's may change between
/// releases.
fn fnv1a(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
