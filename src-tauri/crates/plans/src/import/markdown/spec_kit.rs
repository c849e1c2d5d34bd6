//! Spec Kit's `tasks.md`: `- [ ] T014 [P] [US1] text`, in phases.

use super::labels::{self, Reference, References, UNNUMBERED};
use super::lines::Line;
use super::outline::{Entry, Part, brief_text, by_indent, parts, plain_text};
use super::{drop_checkbox, note_criteria};
use crate::error::FileError;
use crate::import::plan::{Item, MAX_NEEDS, Plan};

const DEPENDENCY_WORDS: [&str; 7] =
    ["depends on", "depends:", "dependencies", "blocked by", "(depends", "(after", "(requires"];

pub(super) fn read<'a>(plan: &mut Plan<'a>, lines: &[Line<'a>]) -> Result<(), FileError> {
    plan.assumed
        .add_general("Phases run in order, and so do their tasks, but for each run of `[P]` tasks");
    let (mut heading, mut phase) = ("", None);
    let (mut steps, mut named) = (Vec::<Vec<usize>>::new(), References::default());
    let (mut in_parallel_run, mut unnumbered) = (false, 0);
    // A phase's text above its first task applies to all of its tasks.
    let (mut introduction, mut context) = (Vec::new(), None);
    for part in parts(lines, by_indent) {
        let entry = match part {
            Part::Heading { level, text } => {
                heading = text;
                if level <= 2 || text.to_lowercase().starts_with("phase") {
                    introduction.clear();
                    (phase, context, in_parallel_run) =
                        ((level > 1).then(|| plain_text(text)), None, false);
                }
                continue;
            }
            Part::Prose(lines) => {
                note_criteria(plan, lines);
                introduction.extend((phase.is_some() && context.is_none()).then_some(lines));
                continue;
            }
            Part::Entry(entry) => entry,
        };
        let label = labels::task_id(entry.checkbox.text).filter(|_| !entry.is_legend(heading));
        let Some((mut id, text)) = label else {
            drop_checkbox(plan, entry.source);
            continue;
        };
        if id == UNNUMBERED {
            unnumbered += 1;
            id = format!("{UNNUMBERED}-{unnumbered}");
            plan.assumed.add("Tasks with the template's id are numbered", &id);
        }
        if let (Some(phase), None) = (&phase, &context) {
            let prose: Vec<_> = introduction.drain(..).map(brief_text).collect();
            context = Some(plan.context(phase, &prose.join("\n")));
        }
        let parallel = labels::parallel(text);
        match steps.last_mut() {
            Some(run) if in_parallel_run && parallel.is_some() => run.push(plan.len()),
            _ => steps.push(vec![plan.len()]),
        }
        in_parallel_run = parallel.is_some();
        named.add(plan.len(), dependencies(entry));
        let mut item = item(plan, entry, id, parallel.as_deref().unwrap_or(text))?;
        item.brief.extend(context.clone());
        plan.push(Item { area: phase.clone(), ..item })?;
    }

    plan.order_in_steps(steps)?;
    labels::link_all(plan, named)
}

fn item<'a>(
    plan: &mut Plan<'a>,
    entry: Entry<'_, 'a>,
    id: String,
    text: &str,
) -> Result<Item<'a>, FileError> {
    let subtasks = entry.body.iter().filter_map(|line| labels::task_id(line.checkbox()?.text));
    for (subtask, _) in subtasks {
        plan.redirect(entry.source, &subtask, vec![id.clone()])?;
    }
    let story = text.split_once(']').filter(|(label, _)| label.to_lowercase().starts_with("[us"));
    let title = plain_text(story.map_or(text, |(_, rest)| rest.trim_start()));
    Ok(Item { title, ..entry.item(plan, id, text)? })
}

fn dependencies(entry: Entry<'_, '_>) -> impl Iterator<Item = Reference> {
    let lines = [entry.source].into_iter().chain(entry.body.iter().map(|line| line.text));
    lines.map(str::to_lowercase).flat_map(|line| {
        let lists = DEPENDENCY_WORDS.iter().flat_map(|words| line.split(words).skip(1));
        // A bare number after these words is rarely a task: "(after 3 retries)".
        let of_tasks = lists
            .filter(|list| list.trim_start_matches([' ', ':', '*', '_', '`']).starts_with('t'));
        of_tasks.flat_map(|list| labels::references(list).0).take(MAX_NEEDS + 1).collect::<Vec<_>>()
    })
}
