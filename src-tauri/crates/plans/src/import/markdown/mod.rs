//! Imports the Markdown formats, which are told apart by how their tasks are labelled.

mod checklist;
mod headed;
mod kiro;
mod labels;
mod lines;
mod outline;
mod spec_kit;

use self::lines::Line;
pub(super) use self::lines::{has_checkbox, strip_fences};
use self::outline::{Part, by_indent, parts, plain_text};
use super::plan::Plan;
use super::{Format, unrecognised};
use crate::error::FileError;

pub(super) fn read<'a>(file: &'a str, text: &'a str) -> Result<Plan<'a>, FileError> {
    let lines = lines::scan(file, text)?;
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
    } else if 2 * numbered > all {
        plan.format = Format::Kiro;
        kiro::read(&mut plan, &lines)?;
    } else if let Some(level) = headed::task_level(&lines) {
        headed::read(&mut plan, &lines, level)?;
    } else if all > 0 {
        plan.format = Format::Checklist;
        checklist::read(&mut plan, &lines)?;
    } else {
        return Err(unrecognised());
    }
    plan.goal = goal(&lines);
    Ok(plan)
}

/// Reads the goal from the heading in which Spec Kit and Kiro name the feature. Other titles are
/// not used, since they may be about anything.
fn goal(lines: &[Line<'_>]) -> Option<String> {
    lines.iter().filter_map(Line::heading).find_map(|(level, text)| {
        let (label, feature) = text.split_once(':').filter(|_| level == 1)?;
        let labels = ["tasks", "implementation tasks", "implementation plan"];
        let is_feature = labels.iter().any(|known| label.trim().eq_ignore_ascii_case(known));
        Some(plain_text(feature.trim())).filter(|goal| is_feature && !goal.is_empty())
    })
}

fn drop_prose(plan: &mut Plan<'_>, heading: &str) {
    if heading.is_empty() {
        plan.dropped.add_general("Text at the top, outside any task");
    } else {
        plan.dropped.add("Text outside any task, under these headings", plain_text(heading));
    }
}

fn drop_checkbox(plan: &mut Plan<'_>, source: &str) {
    plan.dropped.add("Checkboxes that are no tasks", source.trim_start_matches(|c| c != '['));
}
