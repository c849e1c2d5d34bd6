//! An attempt's transcript, read a page at a time from the files of its launches.

mod draft;
mod place;
mod recap;
mod shell;
mod stream;

use std::io;
use std::path::{Path, PathBuf};

use reprise_core::Exit;
use reprise_core::flow::Agent;
use reprise_core::transcript::{Cursor, DiffLine, EntryBody, Level, Page, ToolResult};

use crate::adapter::Adapter;
use crate::lines::Lines;
use crate::text::{Excerpt, plain};
use draft::{Draft, TEXT_BYTES};
use place::Place;
pub use recap::{Recap, recap};

/// An attempt is a list of these that only grows.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Notice {
        level: Level,
        text: String,
    },
    Prompt {
        agent: Agent,
        path: PathBuf,
        brief: bool,
    },
    Stream {
        agent: Agent,
        stdout: PathBuf,
        stderr: PathBuf,
        ended: bool,
    },
    /// While `exit` is `None`, the entry's result is the output so far, with no exit code.
    Shell {
        name: &'static str,
        command: String,
        stdout: PathBuf,
        stderr: PathBuf,
        exit: Option<Exit>,
    },
}

/// What an adapter finds in an event.
pub(crate) enum Item {
    Entry {
        parent: Option<String>,
        body: EntryBody,
    },
    /// Belongs to an earlier call. A `diff` that is not empty replaces the call's own.
    Result {
        parent: Option<String>,
        call_id: String,
        result: ToolResult,
        diff: Vec<DiffLine>,
    },
}

/// Reads about 200 entries or 1 MB. `live` says that the attempt is still at work.
pub fn read_page(parts: &[Part], from: Option<&Cursor>, live: bool) -> io::Result<Page> {
    let mut place = from.map_or(Ok(Place::default()), Place::parse)?;
    let mut page = Draft::default();
    while let Some(part) = parts.get(place.part) {
        if page.is_full() {
            return Ok(page.finish(&place, true, live));
        }
        let id = place.part.to_string();
        match part {
            Part::Notice { level, text } => {
                page.push(id, None, false, EntryBody::Notice { level: *level, text: text.clone() });
            }
            Part::Prompt { agent, path, brief } => {
                let Excerpt { text, cut } = prompt(*agent, path)?;
                if !text.trim().is_empty() {
                    let text = text.trim_end().to_owned();
                    page.push(id, None, cut, EntryBody::User { text, brief: *brief });
                } else if live && !parts[place.part..].iter().any(has_ended) {
                    // A launch is listed a moment before its folder is written.
                    page.unsettle(&place);
                }
            }
            Part::Shell { name, command, stdout, stderr, exit } => {
                if live && exit.is_none() {
                    page.unsettle(&place);
                }
                let (body, cut) =
                    shell::entry(&id, name, command, [stdout, stderr], exit.as_ref())?;
                page.push(id, None, cut, body);
            }
            Part::Stream { agent, stdout, stderr, ended } => {
                let ended = *ended || !live;
                let more = stream::read(*agent, stdout, ended, &mut place, &mut page)?;
                if more || (!ended && place.part + 1 == parts.len()) {
                    return Ok(page.finish(&place, more, live));
                }
                if ended {
                    let Excerpt { text, cut } = Excerpt::end_of(stderr, 8 << 10)?;
                    let text = plain(&text);
                    if !text.is_empty() {
                        let notice = EntryBody::Notice { level: Level::Warning, text };
                        page.push(format!("{id}.stderr"), None, cut, notice);
                    }
                } else {
                    page.unsettle(&place);
                }
            }
        }
        place = Place { part: place.part + 1, ..Place::default() };
    }
    Ok(page.finish(&place, false, live))
}

fn prompt(agent: Agent, stdin: &Path) -> io::Result<Excerpt> {
    if let Some(mut lines) = Lines::open(stdin, 0)?
        && let Some(line) = lines.next(true)?
        && let Some(text) = line.event().as_ref().and_then(Adapter::of(agent).prompt_in)
    {
        return Ok(Excerpt { text: text.to_owned(), cut: line.cut });
    }
    Excerpt::start_of(stdin, TEXT_BYTES)
}

fn has_ended(part: &Part) -> bool {
    matches!(part, Part::Stream { ended: true, .. })
}
