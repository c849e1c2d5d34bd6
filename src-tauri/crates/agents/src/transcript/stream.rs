//! Reads an agent's output into a page, joining each tool call with its result.

use std::io;
use std::path::Path;

use reprise_core::flow::Agent;
use reprise_core::transcript::{EntryBody, ToolCall};

use super::Item;
use super::draft::Draft;
use super::place::{OpenCall, Place};
use crate::adapter::Adapter;
use crate::lines::{Line, Lines};

/// Ends a page that finds only events with nothing to show.
const SCAN_BYTES: u64 = 16 << 20;
const UNKNOWN_BYTES: usize = 4 << 10;

/// A call on this page that has no result yet.
struct Waiting {
    call: OpenCall,
    entry: usize,
    /// The start of the call's line.
    place: Place,
}

struct Reader<'a> {
    adapter: Option<&'static Adapter>,
    folder: String,
    page: &'a mut Draft,
    waiting: Vec<Waiting>,
}

/// Moves `place` past what went into the page. Returns whether more is written after it.
pub(super) fn read(
    agent: Agent,
    stdout: &Path,
    ended: bool,
    place: &mut Place,
    page: &mut Draft,
) -> io::Result<bool> {
    let Some(mut lines) = Lines::open(stdout, place.offset)? else { return Ok(false) };
    let adapter = Some(Adapter::of(agent));
    let mut reader =
        Reader { adapter, folder: folder(adapter, stdout)?, page, waiting: Vec::new() };
    let scan_end = place.offset.saturating_add(SCAN_BYTES);
    // Set once the page is full. Reading then goes on only for the results that it lacks.
    let mut ahead: Option<Place> = None;
    while let Some(line) = lines.next(ended)? {
        let is_full = reader.page.is_full_with(reader.waiting.len()) || place.offset > scan_end;
        if ahead.is_none() && is_full {
            ahead = Some(place.clone());
        }
        match &mut ahead {
            Some(_) if reader.waiting.is_empty() => break,
            Some(ahead) => reader.take(&line, ahead, false),
            None => reader.take(&line, place, true),
        }
    }
    if let Some(first) = reader.waiting.first().filter(|_| !ended) {
        reader.page.unsettle(&first.place);
    }
    Ok(ahead.is_some())
}

/// Paths are shown relative to the agent's folder, which one of its first events names.
fn folder(adapter: Option<&Adapter>, stdout: &Path) -> io::Result<String> {
    if let (Some(adapter), Some(mut lines)) = (adapter, Lines::open(stdout, 0)?) {
        for _ in 0..20 {
            let Some(line) = lines.next_finished()?.filter(|line| line.end < 1 << 20) else {
                break;
            };
            if let Some(folder) = line.event().as_ref().and_then(adapter.folder) {
                return Ok(folder.to_owned());
            }
        }
    }
    Ok(String::new())
}

impl Reader<'_> {
    /// Keeps track of calls in the same way whether or not the line is `shown` on this page.
    fn take(&mut self, line: &Line, place: &mut Place, shown: bool) {
        let before = place.clone();
        let (items, cut) = self.items(line);
        for (index, item) in items.into_iter().enumerate() {
            let id = format!("{}.{}.{index}", place.part, line.start);
            match item {
                Item::Entry { parent, body } => {
                    let call = match &body {
                        EntryBody::Tool { call, result: None } => {
                            Some(place.open_call(&call.call_id, line.end))
                        }
                        _ => None,
                    };
                    if shown {
                        let entry = self.page.push(id, parent, cut, body);
                        self.waiting.extend(call.map(|call| Waiting {
                            call,
                            entry,
                            place: before.clone(),
                        }));
                    }
                }
                Item::Result { parent, call_id, result, diff } => {
                    match place.close_call(&call_id) {
                        Some(call) => {
                            if let Some(at) =
                                self.waiting.iter().rposition(|held| held.call == call)
                            {
                                self.page.join(self.waiting.remove(at).entry, result, diff);
                            }
                        }
                        None if shown => {
                            let call = ToolCall {
                                call_id: format!("{call_id}.result"),
                                name: "Result".into(),
                                summary: "Of an earlier call".into(),
                                input: call_id,
                                diff,
                            };
                            self.page.push(
                                id,
                                parent,
                                cut,
                                EntryBody::Tool { call, result: Some(result) },
                            );
                        }
                        None => {}
                    }
                }
            }
        }
        place.advance_to(line.end);
        self.waiting.retain(|waiting| place.open.contains(&waiting.call));
    }

    /// Also tells whether their text is shortened.
    fn items(&self, line: &Line) -> (Vec<Item>, bool) {
        let known = || (self.adapter?.items)(&line.event()?, &self.folder);
        match known() {
            Some(items) => (items, line.cut),
            None if line.text.is_empty() => (Vec::new(), false),
            None => {
                let text = line.text[..line.text.floor_char_boundary(UNKNOWN_BYTES)].to_owned();
                let cut = line.cut || text.len() < line.text.len();
                (vec![Item::Entry { parent: None, body: EntryBody::Unknown { text } }], cut)
            }
        }
    }
}
