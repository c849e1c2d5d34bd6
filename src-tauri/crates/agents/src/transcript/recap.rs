//! The end of a transcript as plain text, for another agent to read.

use std::io;

use reprise_core::transcript::{Entry, EntryBody, Seek};

use super::Part;
use super::fit::Length;
use super::walk::Walk;
use crate::text::{last_chars, plain, shortened};

const RECAP_BYTES: usize = 12 << 10;
const ENTRY_CHARS: usize = 1200;

#[derive(Debug, Default)]
pub struct Recap {
    pub text: String,
    /// What the agent said last.
    pub last_words: Option<String>,
}

/// Makes the recap. It reads backwards, and no further than it must.
pub fn recap(parts: &[Part]) -> io::Result<Recap> {
    let mut walk = Walk::new(parts, &Seek::End, false, Length::Short)?;
    let (mut kept, mut bytes, mut last_words) = (Vec::new(), 0, None);
    while (bytes <= RECAP_BYTES || last_words.is_none())
        && let Some(entries) = walk.next_entries()?
    {
        let own = entries.iter().filter(|entry| entry.parent.is_none() && !entry.reviewer);
        for Entry { body, .. } in own.rev() {
            if let EntryBody::Assistant { text } = body {
                last_words.get_or_insert_with(|| shortened(&plain(text), ENTRY_CHARS));
            }
            if let Some(text) = (bytes <= RECAP_BYTES).then(|| as_text(body)).flatten() {
                bytes += text.len();
                kept.extend((bytes <= RECAP_BYTES).then_some(text));
            }
        }
    }
    kept.reverse();
    Ok(Recap { text: kept.join("\n"), last_words })
}

fn as_text(body: &EntryBody) -> Option<String> {
    let said = |who, text: &str| Some(format!("[{who}] {}", shortened(&plain(text), ENTRY_CHARS)));
    match body {
        EntryBody::User { brief: true, .. } | EntryBody::Thinking { .. } => None,
        EntryBody::User { text, .. } | EntryBody::Context { text, .. } => said("told", text),
        EntryBody::Assistant { text } => said("agent", text),
        EntryBody::Notice { text, .. } | EntryBody::Unknown { text } => said("notice", text),
        EntryBody::Tool { call, result } => {
            let (outcome, output) = match result {
                Some(result) if result.is_error => (" (failed)", result.output.as_str()),
                Some(result) => ("", result.output.as_str()),
                None => (" (no result)", ""),
            };
            let output = last_chars(&plain(output), ENTRY_CHARS);
            Some(format!("[{}] {}{outcome}\n{output}", call.name, call.summary).trim_end().into())
        }
    }
}
