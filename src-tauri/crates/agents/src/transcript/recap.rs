//! The end of a transcript as plain text, for another agent to read.

use std::collections::VecDeque;
use std::io;

use reprise_core::transcript::{Entry, EntryBody};

use super::{Part, read_page};
use crate::text::{ending_of, plain, shortened};

const RECAP_BYTES: usize = 12 << 10;
const ENTRY_CHARS: usize = 1200;

#[derive(Debug, Default)]
pub struct Recap {
    pub text: String,
    /// What the agent said last.
    pub last_words: Option<String>,
}

pub fn recap(parts: &[Part]) -> io::Result<Recap> {
    let (mut kept, mut bytes, mut last_words, mut from) = (VecDeque::new(), 0, None, None);
    loop {
        let page = read_page(parts, from.as_ref(), false)?;
        let own = page.entries.iter().filter(|entry| entry.parent.is_none() && !entry.reviewer);
        for Entry { body, .. } in own {
            if let EntryBody::Assistant { text } = body {
                last_words = Some(shortened(&plain(text), ENTRY_CHARS));
            }
            kept.extend(told(body).inspect(|text| bytes += text.len()));
            while bytes > RECAP_BYTES {
                bytes -= kept.pop_front().map_or(bytes, |text| text.len());
            }
        }
        if !page.more {
            return Ok(Recap { text: Vec::from(kept).join("\n"), last_words });
        }
        from = Some(page.next);
    }
}

fn told(body: &EntryBody) -> Option<String> {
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
            let output = ending_of(&plain(output), ENTRY_CHARS);
            Some(format!("[{}] {}{outcome}\n{output}", call.name, call.summary).trim_end().into())
        }
    }
}
