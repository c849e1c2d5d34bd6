//! Plans with a heading for each task. The checkboxes under one are its steps or its criteria.

use super::labels::{self, Reference, References};
use super::lines::{Checkbox, Kind, Line};
use super::note_criteria;
use super::outline::{brief_text, plain_text};
use crate::error::{FileError, excerpt};
use crate::import::plan::{Item, Plan};
use std::collections::HashSet;

const DEPENDENCY_LABELS: [&str; 3] = ["dependencies", "depends on", "dependency"];
const DONE_SIGNS: [&str; 4] = ["✅", "✓", "[x]", "[X]"];

/// Which headings are tasks.
#[derive(Clone, Copy)]
pub(super) struct Headings {
    pub level: u8,
    /// The word before each number. Without one, a number or a Spec Kit id is enough.
    pub word: Option<&'static str>,
}

impl Headings {
    /// Headings that say that they are tasks, whatever checkboxes the plan has.
    pub(super) fn of_tasks(lines: &[Line<'_>]) -> Option<Self> {
        ["task", "iteration"].into_iter().find_map(|word| Self::with(Some(word), lines))
    }

    /// Headings that are tasks in a plan that has nothing finer, as agents' plan modes write them.
    pub(super) fn of_steps(lines: &[Line<'_>]) -> Option<Self> {
        ["step", "phase", "milestone", "stage"]
            .into_iter()
            .find_map(|word| Self::with(Some(word), lines))
    }

    /// The outermost level that has several. A lone one that is the title is no task.
    fn with(word: Option<&'static str>, lines: &[Line<'_>]) -> Option<Self> {
        let count = |it: &Self| {
            lines
                .iter()
                .filter_map(Line::heading)
                .filter(|(at, text)| it.label(*at, text).is_some())
                .count()
        };
        let levels = || (1..=6).map(|level| Self { level, word });
        levels().find(|it| count(it) > 1).or_else(|| levels().skip(1).find(|it| count(it) > 0))
    }

    fn label(self, at: u8, heading: &str) -> Option<(String, &str)> {
        let Some(word) = self.word else { return label(heading).filter(|_| at == self.level) };
        let text = heading
            .trim_start_matches("[x]")
            .trim_start_matches("[X]")
            .trim_start_matches(|c: char| !c.is_alphanumeric());
        let (first, rest) = text.split_at_checked(word.len()).filter(|_| at == self.level)?;
        let rest = rest.trim_start_matches([' ', '#', '-']);
        let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '.').unwrap_or(rest.len());
        let is_numbered =
            first.eq_ignore_ascii_case(word) && rest.starts_with(|c: char| c.is_ascii_digit());
        let title = Some(labels::after_label(&rest[end..]).trim_end_matches('*'))
            .filter(|it| !it.is_empty());
        is_numbered.then(|| (rest[..end].trim_end_matches('.').to_owned(), title.unwrap_or(text)))
    }
}

/// Returns the level of the headings that are tasks in Spec Kit's dialect. A number alone is not
/// enough, since a checklist's sections may be numbered too.
pub(super) fn spec_kit_level(lines: &[Line<'_>]) -> Option<u8> {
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
    headings: Headings,
) -> Result<(), FileError> {
    let level = headings.level;
    let ids = Vec::from_iter(
        lines
            .iter()
            .filter_map(Line::heading)
            .filter_map(|(at, text)| Some(headings.label(at, text)?.0)),
    );
    let starts_anew = headings.word.is_some() && HashSet::<_>::from_iter(&ids).len() < ids.len();
    if starts_anew {
        plan.assumed
            .add_general("Some tasks have the same number, so all are numbered by their place");
    }
    let (mut phase, mut named, mut without_dependencies) =
        (None, References::default(), Vec::new());
    let mut rest = lines;
    while let Some(first) = rest.first() {
        let (at, heading) = first.heading().unwrap_or((0, ""));
        let task = headings.label(at, heading);
        let ends =
            |line: &Line<'_>| line.heading().is_some_and(|(at, _)| task.is_none() || at <= level);
        let length = 1 + rest[1..].iter().take_while(|line| !ends(line)).count();
        let body = &rest[usize::from(at > 0)..length];
        rest = &rest[length..];
        let Some((id, text)) = task else {
            if at < level {
                phase = (at > 1).then(|| plain_text(heading));
            }
            note_criteria(plan, body);
            continue;
        };
        let id = if starts_anew { (plan.len() + 1).to_string() } else { id };
        match dependencies(plan, body)?.filter(|_| !starts_anew) {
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
