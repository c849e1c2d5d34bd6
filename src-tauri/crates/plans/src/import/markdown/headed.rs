//! The Spec Kit dialect with a heading for each task, whose checkboxes are its criteria.

use super::labels::{self, Reference, References};
use super::lines::{Checkbox, Kind, Line};
use super::outline::{brief_text, plain_text};
use super::{drop_checkbox, drop_prose};
use crate::error::{FileError, excerpt};
use crate::import::plan::{Item, Plan};

const DEPENDENCY_LABELS: [&str; 3] = ["dependencies", "depends on", "dependency"];
const DONE_SIGNS: [&str; 4] = ["✅", "✓", "[x]", "[X]"];

/// Returns the level of the headings that are tasks. A number alone is not enough, since a
/// checklist's sections may be numbered too.
pub(super) fn task_level(lines: &[Line<'_>]) -> Option<u8> {
    let mut level = None;
    for line in lines {
        if let Some((at, text)) = line.heading() {
            level = label(text).map(|_| at).or(level.filter(|&level| at > level));
            if label(text).is_some_and(|(id, _)| id.starts_with('T')) {
                return level;
            }
        } else if level.is_some() && dependency_field(line).is_some() {
            return level;
        }
    }
    None
}

pub(super) fn read<'a>(
    plan: &mut Plan<'a>,
    lines: &[Line<'a>],
    level: u8,
) -> Result<(), FileError> {
    let (mut phase, mut named, mut without_dependencies) =
        (None, References::default(), Vec::new());
    let mut rest = lines;
    while let Some(first) = rest.first() {
        let (at, heading) = first.heading().unwrap_or((0, ""));
        let task = label(heading).filter(|_| at == level);
        let ends =
            |line: &Line<'_>| line.heading().is_some_and(|(at, _)| task.is_none() || at <= level);
        let length = 1 + rest[1..].iter().take_while(|line| !ends(line)).count();
        let body = &rest[usize::from(at > 0)..length];
        rest = &rest[length..];
        let Some((id, text)) = task else {
            if at < level {
                phase = (at > 1).then(|| plain_text(heading));
            }
            for line in body {
                match line.kind {
                    Kind::Checkbox(_) => drop_checkbox(plan, line.text),
                    _ => drop_prose(plan, heading),
                }
            }
            continue;
        };
        match dependencies(plan, body)? {
            Some(references) => named.add(plan.len(), references),
            None => without_dependencies.push(plan.len()),
        }
        let criteria = || body.iter().filter_map(Line::checkbox);
        let is_met = criteria().next().is_some() && criteria().all(Checkbox::is_done);
        if is_met {
            plan.assumed.add("Tasks whose criteria are all ticked are done", &id);
        }
        let done = is_met || DONE_SIGNS.iter().any(|sign| heading.contains(sign));
        let text = labels::parallel(text).unwrap_or_else(|| text.to_owned());
        let (title, brief) = (plain_text(&text), vec![text, brief_text(body)]);
        let area = phase.clone();
        plan.push(Item { source: first.text, id, title, brief, area, done, needs: Vec::new() })?;
    }
    if without_dependencies.len() == plan.len() {
        plan.assumed.add_general("The tasks run one after another, in the order of the file");
        return plan.chain();
    }
    for index in without_dependencies.into_iter().filter(|&index| index > 0) {
        let id = plan.task(index).id.clone();
        plan.assumed.add("Tasks that name no dependencies wait for the task above them", id);
        plan.link(index, &[index - 1])?;
    }
    labels::link_all(plan, named)
}

fn label(heading: &str) -> Option<(String, &str)> {
    let text = DONE_SIGNS.iter().chain(&["[ ]"]).find_map(|sign| heading.strip_prefix(sign));
    let text = text.unwrap_or(heading).trim_start();
    let after_word =
        text.split_at_checked("task ".len()).filter(|(word, _)| word.eq_ignore_ascii_case("task "));
    let text = after_word.map_or(text, |(_, rest)| rest);
    labels::task_id(text).or_else(|| labels::number(text))
}

/// The value of `**Dependencies**: …`, alone on its line or among fields between bars.
fn dependency_field<'a>(line: &Line<'a>) -> Option<&'a str> {
    let text = match line.kind {
        Kind::Text => line.text,
        Kind::Bullet(text) => text,
        _ => return None,
    };
    text.split('|').find_map(|field| {
        let (label, value) = field.split_once(':')?;
        let label = label.trim_matches([' ', '*', '_']);
        let is_it = DEPENDENCY_LABELS.iter().any(|known| label.eq_ignore_ascii_case(known));
        is_it.then(|| value.trim_matches([' ', '*', '_']))
    })
}

fn dependencies(plan: &Plan<'_>, body: &[Line<'_>]) -> Result<Option<Vec<Reference>>, FileError> {
    let Some(value) = body.iter().find_map(dependency_field) else { return Ok(None) };
    let (references, rest) = labels::references(value);
    let word = rest.split([' ', '.', ',']).find(|word| !word.is_empty()).unwrap_or_default();
    let is_clear = if references.is_empty() {
        !value.is_empty() && ["none", "n/a", "nothing", ""].contains(&word.to_lowercase().as_str())
    } else {
        !rest.contains(|c: char| c.is_ascii_digit())
    };
    if is_clear {
        return Ok(Some(references));
    }
    let cause = format!("The dependencies `{}` do not say which tasks are meant.", excerpt(value));
    Err(FileError::new(cause, "List them on this line, like `Tasks 1, 3-5`, or write `None`.")
        .on(plan.file, value))
}
