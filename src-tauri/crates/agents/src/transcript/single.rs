//! The parts that show as one entry.

use std::io;
use std::path::Path;

use reprise_core::flow::Agent;
use reprise_core::transcript::{Entry, EntryBody, Level};

use super::fit::Length;
use super::position::Position;
use super::{Part, shell};
use crate::adapter::Adapter;
use crate::lines::Lines;
use crate::text::{Excerpt, plain};

const STDERR_BYTES: usize = 8 << 10;

/// The entry of a part, or `None` if there is nothing to show. A stream's entry is its stderr.
pub(super) fn entry(part: &Part, index: usize, length: Length) -> io::Result<Option<Entry>> {
    let mut id = index.to_string();
    let (body, cut) = match part.inner() {
        Part::Notice { level, text } => {
            (EntryBody::Notice { level: *level, text: text.clone() }, false)
        }
        Part::Prompt { agent, path, brief } => {
            let Excerpt { text, cut } = prompt(*agent, path, length)?;
            (EntryBody::User { text: text.trim_end().to_owned(), brief: *brief }, cut)
        }
        Part::Shell { name, command, stdout, stderr, exit } => {
            shell::entry(&id, name, command, [stdout, stderr], exit.as_ref(), length.bytes())?
        }
        Part::Stream { stderr, .. } => {
            id = Position { part: index, offset: Position::STDERR }.cursor().0;
            let bytes = if length == Length::Short { STDERR_BYTES } else { length.bytes() };
            let Excerpt { text, cut } = Excerpt::end_of(stderr, bytes)?;
            (EntryBody::Notice { level: Level::Warning, text: plain(&text) }, cut)
        }
        Part::File { .. } | Part::Review(_) => return Ok(None),
    };
    let is_blank = matches!(&body, EntryBody::User { text, .. } | EntryBody::Notice { text, .. }
        if text.is_empty());
    let reviewer = matches!(part, Part::Review(_));
    Ok((!is_blank).then_some(Entry { id, parent: None, reviewer, at: None, cut, body }))
}

fn prompt(agent: Agent, stdin: &Path, length: Length) -> io::Result<Excerpt> {
    if let Some(prompt_in) = Adapter::of(agent).prompt_in
        && let Some(lines) = Lines::open(stdin)?
        && let Some(line) = lines.keeping(2 * length.bytes()).next(true)?
        && let Some(text) = line.event().as_ref().and_then(prompt_in)
    {
        return Ok(Excerpt { text: text.to_owned(), cut: line.cut });
    }
    Excerpt::start_of(stdin, length.bytes())
}
