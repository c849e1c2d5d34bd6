//! How Markdown plans label their tasks, and how one task names others.

use std::collections::HashMap;

use crate::error::FileError;
use crate::import::plan::{MAX_NEEDS, Plan};

/// Spec Kit's template gives this id to every task of its last phase.
pub(super) const UNNUMBERED: &str = "TXXX";

const DECORATION: [char; 5] = ['*', '_', '`', '[', ']'];

/// Parses a Spec Kit id such as `T014` or `T011a`, and returns it with the text after it.
pub(super) fn task_id(text: &str) -> Option<(String, &str)> {
    let start = text.trim_start_matches(DECORATION);
    let (word, rest) =
        start.split_at(start.find(|c: char| !c.is_alphanumeric()).unwrap_or(start.len()));
    let id = if word.eq_ignore_ascii_case(UNNUMBERED) {
        UNNUMBERED.to_owned()
    } else {
        as_task_id(word)?
    };
    // `T011.2` is an id of its own.
    let dotted = rest
        .strip_prefix('.')
        .map_or(0, |after| after.bytes().take_while(u8::is_ascii_digit).count());
    let (part, rest) = rest.split_at(if dotted > 0 { dotted + 1 } else { 0 });
    Some((id + part, after_label(rest)))
}

fn as_task_id(word: &str) -> Option<String> {
    let number = word.strip_prefix(['T', 't'])?;
    let suffix = number.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_id = suffix.len() < number.len() && (suffix.len() <= 1 || suffix.starts_with('.'));
    is_id.then(|| format!("T{}", number.to_lowercase()))
}

/// Parses `2.`, `2)` or `2.1`, and returns it with the text after it. A bare number is no label,
/// since it may start a sentence.
pub(super) fn number(text: &str) -> Option<(String, &str)> {
    let start = text.trim_start_matches(['*', '_']);
    let end = start.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(start.len());
    let (label, rest) = start.split_at(end);
    let is_marked = label.contains('.') || rest.starts_with([')', ':']);
    let is_number = label.starts_with(|c: char| c.is_ascii_digit()) && is_marked;
    let is_whole = !rest.starts_with(char::is_alphanumeric);
    (is_number && is_whole).then(|| (label.trim_end_matches('.').to_owned(), after_label(rest)))
}

pub(super) fn after_label(rest: &str) -> &str {
    let rest = rest.trim_start_matches(['*', '_', '`', ']', ':', '.', ')']).trim_start();
    rest.strip_prefix(['-', '–', '—', ':'])
        .filter(|text| text.starts_with(' '))
        .unwrap_or(rest)
        .trim_start()
}

/// Returns the text without its `[P]` mark, or `None` if it has none.
pub(super) fn parallel(text: &str) -> Option<String> {
    let at = text.find("[P]").or_else(|| text.find("[p]"))?;
    let (before, after) = (&text[..at], &text[at + "[P]".len()..]);
    // In `pages/[p].vue` it is part of a name.
    let is_mark = !before.ends_with(|c: char| c.is_alphanumeric() || c == '/');
    let (before, after) = match (before.strip_suffix("**"), after.strip_prefix("**")) {
        (Some(before), Some(after)) => (before, after),
        _ => (before, after),
    };
    is_mark.then(|| format!("{} {}", before.trim_end(), after.trim_start()).trim().to_owned())
}

/// One task, or a range from `first` to `last`.
pub(super) struct Reference {
    first: String,
    last: Option<String>,
}

/// The tasks that `text` starts by listing, as in `Tasks 6-8, 10 and T012`, and the text after
/// them.
pub(super) fn references(mut text: &str) -> (Vec<Reference>, &str) {
    let (mut found, mut in_range) = (Vec::<Reference>::new(), false);
    while let Some((token, rest)) = token(text).filter(|_| found.len() <= MAX_NEEDS) {
        let is_number = token.chars().all(|c| c.is_ascii_digit() || c == '.') && token != ".";
        let id = as_task_id(token).or_else(|| is_number.then(|| token.to_owned()));
        text = match (id, token.to_lowercase().as_str(), found.last_mut()) {
            (_, "-" | "–" | "—" | ".." | "to" | "through", _) => {
                in_range = true;
                rest
            }
            (Some(id), _, Some(open)) if in_range => {
                (open.last, in_range) = (Some(id), false);
                rest
            }
            (Some(first), ..) => {
                found.push(Reference { first, last: None });
                in_range = false;
                rest
            }
            (_, "(", Some(_)) => rest.split_once(')').map_or("", |(_, after)| after),
            (
                _,
                "task" | "tasks" | "and" | "," | "&" | "+" | "/" | "#" | ":" | "*" | "_" | "`",
                _,
            ) => rest,
            _ => break,
        };
    }
    (found, text)
}

fn token(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    let first = text.chars().next()?;
    let goes_on = |at: usize, c: char| {
        c.is_alphanumeric()
            || (c == '.' && at > 0 && text[at + 1..].starts_with(|c: char| c.is_ascii_digit()))
    };
    let word =
        text.char_indices().find(|&(at, c)| !goes_on(at, c)).map_or(text.len(), |(at, _)| at);
    let sign = if text.starts_with("..") { 2 } else { first.len_utf8() };
    Some(text.split_at(if word > 0 { word } else { sign }))
}

/// The references that each task makes, by its index. The list stops just past the limit, to bound
/// memory.
#[derive(Default)]
pub(super) struct References(Vec<(usize, Reference)>);

impl References {
    pub(super) fn add(&mut self, index: usize, references: impl IntoIterator<Item = Reference>) {
        let room = MAX_NEEDS + 1 - self.0.len();
        self.0.extend(references.into_iter().take(room).map(|reference| (index, reference)));
    }
}

/// Links each task to those that it names, once all are known. A range is every task between its
/// ends in the file, so `T010-T012` includes `T011a`.
pub(super) fn link_all(plan: &mut Plan<'_>, named: References) -> Result<(), FileError> {
    let key = |id: &str| id.trim_start_matches('T').trim_start_matches('0').to_owned();
    let indices: HashMap<_, _> =
        (0..plan.len()).map(|index| (key(&plan.task(index).id), index)).collect();
    for (index, Reference { first, last }) in named.0 {
        let last = last.unwrap_or_else(|| first.clone());
        match (indices.get(&key(&first)), indices.get(&key(&last))) {
            (Some(&from), Some(&to)) => {
                let range = from.min(to)..=from.max(to);
                let others: Vec<_> = range.filter(|&at| at != index || from == to).collect();
                plan.link(index, &others)?;
            }
            _ if first == last => plan.need(index, first)?,
            _ => {
                let cause =
                    format!("The range {first} to {last} does not start and end at a task.");
                return Err(plan.error(index, cause, "Correct the range, or list its tasks."));
            }
        }
    }
    Ok(())
}
