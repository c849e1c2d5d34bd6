//! Imports the Markdown formats, which are told apart by how their tasks are labelled.

mod checklist;
mod criteria;
mod headed;
mod kiro;
mod labels;
mod lines;
mod outline;
mod spec_kit;

use self::headed::Headings;
use self::lines::Kind;
use self::lines::Line;
pub(super) use self::lines::{has_checkbox, strip_fences};
use self::outline::{Part, by_indent, parts, plain_text};
use super::plan::Plan;
use super::{Format, unrecognised};
use crate::error::FileError;

pub(super) fn read<'a>(file: &'a str, text: &'a str) -> Result<Plan<'a>, FileError> {
    let mut lines = lines::scan(file, text)?;
    criteria::mark(&mut lines);
    let (mut all, mut with_ids, mut numbered) = (0, 0, 0);
    for part in parts(&lines, by_indent) {
        let Part::Entry(entry) = part else { continue };
        all += 1;
        with_ids += usize::from(labels::task_id(entry.checkbox.text).is_some());
        numbered += usize::from(labels::number(entry.checkbox.text).is_some());
    }
    let mut plan = Plan::new(file, Format::SpecKit);
    // Spec Kit's tasks may be outnumbered by the checklists around them.
    if with_ids >= 3 || (with_ids > 0 && 2 * with_ids >= all) {
        spec_kit::read(&mut plan, &lines)?;
    } else if let Some(level) = headed::spec_kit_level(&lines).filter(|_| 2 * numbered <= all) {
        headed::read(&mut plan, &lines, Headings { level, word: None })?;
    } else if let Some(headings) =
        Headings::of_tasks(&lines).or_else(|| Headings::of_steps(&lines).filter(|_| all == 0))
    {
        plan.format = Format::TaskHeadings;
        headed::read(&mut plan, &lines, headings)?;
    } else if 2 * numbered > all {
        plan.format = Format::Kiro;
        kiro::read(&mut plan, &lines)?;
    } else if all > 0 {
        plan.format = Format::Checklist;
        checklist::read(&mut plan, &lines)?;
    } else {
        return Err(unrecognised());
    }
    plan.goal = goal(&lines);
    Ok(plan)
}

pub(super) fn goal_of(document: &str) -> Option<String> {
    goal(&lines::scan(document, document).ok()?)
}

/// The goal is a line above the tasks that is labelled so, or else the title.
fn goal(lines: &[Line<'_>]) -> Option<String> {
    const LABELS: [&str; 7] = [
        "tasks",
        "implementation tasks",
        "implementation plan",
        "plan",
        "change",
        "proposal",
        "todo",
    ];
    let is_label = |text: &str| LABELS.iter().any(|known| text.trim().eq_ignore_ascii_case(known));
    let head = lines
        .iter()
        .take_while(|line| line.checkbox().is_none() && line.heading().is_none_or(|it| it.0 == 1));
    let labelled = head.filter(|line| matches!(line.kind, Kind::Text)).find_map(|line| {
        let (label, goal) = line.text.split_once(':')?;
        label
            .trim_matches([' ', '*', '_'])
            .eq_ignore_ascii_case("goal")
            .then(|| goal.trim_matches([' ', '*', '_']))
    });
    let titles = || lines.iter().filter_map(Line::heading).filter(|it| it.0 == 1).map(|it| it.1);
    let feature = || {
        titles().find_map(|title| title.split_once(':').filter(|it| is_label(it.0))).map(|it| it.1)
    };
    let goal =
        labelled.or_else(feature).or_else(|| titles().next().filter(|title| !is_label(title)))?;
    Some(plain_text(goal.trim())).filter(|goal| !goal.is_empty())
}

/// Notes the criteria among lines that belong to no task.
fn note_criteria(plan: &mut Plan<'_>, lines: &[Line<'_>]) {
    for criterion in lines.iter().filter_map(Line::checkbox) {
        plan.assumed.add("These are criteria, which the spec keeps, and not tasks", criterion.text);
    }
}

fn drop_checkbox(plan: &mut Plan<'_>, source: &str) {
    plan.dropped.add("Checkboxes that are no tasks", source.trim_start_matches(|c| c != '['));
}
