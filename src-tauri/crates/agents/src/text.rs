//! Makes a program's output fit for a card: plain and short.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use reprise_core::{Failure, FailureKind, Quote};

use crate::lines::open_if_present;

pub(crate) use reprise_core::text::shortened;

/// The text as a terminal would show it: without escapes, and without control characters other than
/// newlines and tabs.
pub fn as_displayed(text: &str) -> String {
    // A progress bar redraws its line after each carriage return.
    let last_drawn = |line: &str| {
        let drawn = line.trim_end_matches('\r').rsplit('\r').next().unwrap_or_default();
        anstream::adapter::strip_str(drawn).collect::<String>()
    };
    let mut drawn = text.lines().map(last_drawn).collect::<Vec<_>>().join("\n");
    drawn.retain(|c| !c.is_control() || matches!(c, '\n' | '\t'));
    drawn
}

/// The text as a terminal would show it, trimmed.
pub(crate) fn plain(text: &str) -> String {
    as_displayed(text).trim().to_owned()
}

/// The last part of a Unix or Windows path.
pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

pub(crate) fn one_line(text: &str, chars: usize) -> String {
    shortened(&plain(text).split_whitespace().collect::<Vec<_>>().join(" "), chars)
}

/// A title as the subject of a commit, which `git log` prints to a terminal as it is.
pub fn as_subject(title: &str) -> String {
    let mut subject = one_line(title, usize::MAX);
    subject.retain(|c| !reprise_core::text::steers_a_terminal(c));
    if subject.is_empty() { "Untitled task".to_owned() } else { subject }
}

/// A failure that starts with `lead`, and quotes the first sentences of a program's message.
pub(crate) fn failure_with(kind: Option<FailureKind>, lead: &str, message: &str) -> Failure {
    let message = one_line(message, 280);
    let ends = message.match_indices(". ").map(|(at, _)| at + 1).chain([message.len()]);
    let end = ends.reduce(|kept, longer| if longer <= 150 { longer } else { kept });
    let quoted = match &message[..end.unwrap_or_default()] {
        "" => None,
        told if told.ends_with(['.', '!', '?', '…']) => Some(told.to_owned()),
        told => Some(format!("{told}.")),
    };
    Failure::quoting(kind, lead, quoted.map(Quote::Message))
}

/// The same sentence, for something that is not a task's failure.
pub(crate) fn explained(lead: &str, message: &str) -> String {
    failure_with(None, lead, message).reason()
}

/// Some of a file's text.
#[derive(Default)]
pub(crate) struct Excerpt {
    pub text: String,
    pub cut: bool,
}

impl Excerpt {
    pub fn start_of(path: &Path, bytes: usize) -> io::Result<Self> {
        let Some(file) = open_if_present(path)? else { return Ok(Self::default()) };
        let cut = file.metadata()?.len() > bytes as u64;
        Ok(Self { text: lossy(file.take(bytes as u64))?, cut })
    }

    pub fn end_of(path: &Path, bytes: usize) -> io::Result<Self> {
        let Some(mut file) = open_if_present(path)? else { return Ok(Self::default()) };
        let skipped = file.metadata()?.len().saturating_sub(bytes as u64);
        file.seek(SeekFrom::Start(skipped))?;
        let mut text = lossy(file.take(bytes as u64))?;
        // The first line is incomplete, and may start inside a character or an escape.
        if let Some(newline) = text.trim_end().find('\n').filter(|at| skipped > 0 && *at < 1000) {
            text.drain(..=newline);
        }
        Ok(Self { text, cut: skipped > 0 })
    }
}

fn lossy(mut reader: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{FEFF}').to_owned())
}

/// The last lines of a file that are not blank. Empty if it cannot be read.
pub(crate) fn last_lines(path: &Path, count: usize, chars: usize) -> String {
    let end = plain(&Excerpt::end_of(path, 16 << 10).unwrap_or_default().text);
    let lines: Vec<_> = end.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    last_chars(&lines[lines.len().saturating_sub(count)..].join("\n"), chars)
}

pub(crate) fn last_chars(text: &str, chars: usize) -> String {
    match text.char_indices().rev().nth(chars) {
        Some((at, dropped)) => format!("…{}", &text[at + dropped.len_utf8()..]),
        None => text.to_owned(),
    }
}
